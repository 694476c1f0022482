package store

import "context"

// durability is what a commit waits for. With each, a crash or a power cut leaves the file sound.
type durability int

const (
	// durable commits are on the disk when they return, along with all before them.
	durable durability = iota
	// repeatable commits may be lost in a power cut, so they are for what the next poll or page would record again.
	// Nothing leaves the process on their word alone: a call or a message is first stored by a durable one.
	repeatable
	// bulk commits are repeatable, and let the write-ahead log grow to 64 MB in place of 4, so that a first read seldom stops for a checkpoint.
	bulk
)

func (d durability) pragmas() string {
	switch d {
	case repeatable:
		return `PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 1000`
	case bulk:
		return `PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 16000`
	default:
		return `PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 1000`
	}
}

// durabilityOf a first good reading is bulk, as the first reads of other projects end at about the same time.
func (s *Store) durabilityOf(reading Reading) durability {
	if reading.Error == nil && !s.everRead(reading.Place) {
		return bulk
	}
	return repeatable
}

// setDurability needs s.writing, and a file in WAL mode.
func (s *Store) setDurability(ctx context.Context, wanted durability) error {
	if s.durability == wanted || s.opts.Disposable {
		return nil
	}
	if _, err := s.writer.ExecContext(context.WithoutCancel(ctx), wanted.pragmas()); err != nil {
		return err
	}
	s.durability = wanted
	return nil
}
