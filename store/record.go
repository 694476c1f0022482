package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// hasSameFacts is checked as well as the digest, since another --api or another release reads the same document
// differently. It compares the facts as JSON, so that a newly added field reaches every row.
func (r *liveRow) hasSameFacts(item fleet.Observation) bool {
	stored, errStored := json.Marshal(r.Facts)
	fresh, errFresh := json.Marshal(item.Completed(r.Resource).Facts)
	return errStored == nil && errFresh == nil && bytes.Equal(stored, fresh)
}

// save writes one observation and the events that it implies. An unchanged one writes nothing.
func (t *tx) save(ctx context.Context, item fleet.Observation, began Mark) error {
	sum, old := digestOf(item), t.live(item.Name)
	if old != nil && old.written > int64(began) {
		return nil
	}
	var deleted *liveRow
	if !item.CreateTime.IsZero() && !t.unseenNames[item.Name] && (old == nil || !old.CreateTime.Equal(item.CreateTime)) {
		var err error
		deleted, err = findOne(ctx, t, scanRow, selectIncarnation, prefixOf(item.Name), item.Name.ID, at(item.CreateTime))
		if IgnoreNotFound(err) != nil {
			return err
		}
	}
	if old != nil && deleted == nil && item.Describes(old.Resource) {
		if same, err := t.unchanged(ctx, old, item, sum); err != nil || same {
			return err
		}
		return t.update(ctx, old, item, sum)
	}
	if old != nil {
		// It was gone by the time that its successor was made.
		gone := t.now
		if item.CreateTime.After(old.StateSince) && item.CreateTime.Before(gone) {
			gone = item.CreateTime
		}
		if err := t.markDeleted(ctx, old, gone); err != nil {
			return err
		}
	}
	if deleted != nil {
		return t.update(ctx, deleted, item, sum)
	}
	return t.add(ctx, item, sum)
}

// unchanged reports whether the reply equals what is stored. It ignores the order of keys,
// which Google does not keep from one reply to the next.
func (t *tx) unchanged(ctx context.Context, old *liveRow, item fleet.Observation, sum digest) (bool, error) {
	if !old.hasSameFacts(item) {
		return false, nil
	}
	if old.digest == sum || item.CreateTime.IsZero() && !old.CreateTime.IsZero() {
		return true, nil
	}
	return t.renewDigest(ctx, old, sum)
}

func (t *tx) add(ctx context.Context, item fleet.Observation, sum digest) error {
	r := &fleet.Resource{Name: item.Name, CreateTime: item.CreateTime, Facts: item.Facts}
	// One that is older than our last read was missed by that read, and so was the start of its state.
	r.StateSince, r.Witnessed = t.now, t.watching(r.Name) && t.recent(r.Name, r.CreateTime)
	if t.queuedSinceCreation(r) {
		r.StateSince, r.Witnessed = r.CreateTime, true
	}
	creator, err := t.creatorOf(ctx, r)
	if IgnoreNotFound(err) != nil {
		return err
	}
	if r.Lineage, err = t.lineageFor(ctx, r, creator); err != nil {
		return err
	}
	if err := t.insertResource(ctx, r, sum); err != nil {
		return err
	}
	if err := errors.Join(t.inheritCreator(ctx, r), t.recordCreator(ctx, r, creator)); err != nil {
		return err
	}
	r.Seal()
	t.rows[r.Name] = &liveRow{Resource: r, digest: sum, written: t.number, decoded: true}
	return t.finishSave(ctx, r, nil, item)
}

// insertResource gives the resource its key.
func (t *tx) insertResource(ctx context.Context, r *fleet.Resource, sum digest) error {
	place, err := t.placeKey(ctx, r.Name)
	if err != nil {
		return err
	}
	r.Key, err = t.insert(ctx, `
		INSERT INTO resource_rows (place, id, create_time, lineage, standalone, digest, state_since, witnessed, written) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		place, r.Name.ID, at(r.CreateTime), r.Lineage.Key, r.Standalone(), sum[:], at(r.StateSince), r.Witnessed, t.number)
	if err != nil {
		return err
	}
	return t.saveFacts(ctx, r)
}

func (t *tx) update(ctx context.Context, old *liveRow, item fleet.Observation, sum digest) error {
	item = item.Completed(old.Resource)
	r, before := *old.Resource, &old.Facts
	r.CreateTime, r.Facts = item.CreateTime, item.Facts
	if old.Deleted() {
		before, r.DeletedAt, r.Deleter = nil, time.Time{}, nil
	}
	t.dateState(old.Resource, &r)
	if err := errors.Join(t.leaveParent(ctx, old.Resource, &r), t.amendCause(ctx, old.Resource, &r)); err != nil {
		return err
	}
	if old.CreateTime.IsZero() && !r.CreateTime.IsZero() {
		if err := t.setCreateTime(ctx, old, r.CreateTime); err != nil {
			return err
		}
	}
	if item.Fuller != nil {
		if err := t.keepSpec(ctx, old.Resource, item); err != nil {
			return err
		}
	}
	if err := t.rewrite(ctx, old, &liveRow{Resource: &r, digest: sum, decoded: true}); err != nil {
		return err
	}
	return t.finishSave(ctx, &r, before, item)
}

// queuedSinceCreation is for a first sighting. A group that is older than our last read may have run before, unless it has
// only just been made.
func (t *tx) queuedSinceCreation(r *fleet.Resource) bool {
	return r.State.InQueue() && !r.CreateTime.IsZero() && (r.Name.Collection != fleet.Groups || t.recent(r.Name, r.CreateTime))
}

// dateState sets when the state began. Only a request cannot queue again.
func (t *tx) dateState(old, r *fleet.Resource) {
	stillFirstWait := r.Name.IsRequest() || r.Name.HasWorkers() && old.State.InQueue()
	switch {
	case r.State.InQueue() && !r.CreateTime.IsZero() && stillFirstWait:
		r.StateSince, r.Witnessed = r.CreateTime, true
	case old.State.MovedOn(r.State), r.EndedAgainSince(old.Facts):
		r.StateSince, r.Witnessed = t.now, t.watching(r.Name)
	}
	if r.Name.Collection == fleet.Groups && r.State.Stage != fleet.Up {
		r.ShortSince, r.Shortfall = time.Time{}, "" // its next run starts afresh
	}
}

// rewrite stores a row's new values. A resource whose label has only now been seen gets its creator.
func (t *tx) rewrite(ctx context.Context, old, row *liveRow) error {
	if row.Labels[fleet.ActionLabel] != old.Labels[fleet.ActionLabel] {
		if err := t.findCreator(ctx, row.Resource); err != nil {
			return err
		}
	}
	if err := t.reviewLabels(ctx, old.Resource, row.Resource); err != nil {
		return err
	}
	row.Seal()
	row.written, t.rows[row.Name] = t.number, row
	if err := t.saveFacts(ctx, row.Resource); err != nil {
		return err
	}
	return t.exec(ctx, `
		UPDATE resource_rows SET standalone = ?, digest = ?, state_since = ?, witnessed = ?, short_since = ?, shortfall = ?, written = ?, deleted_at = 0, deleter = `+unknownCaller+` WHERE key = ?`,
		row.Standalone(), row.digest[:], at(row.StateSince), row.Witnessed, at(row.ShortSince), row.Shortfall, t.number, row.Key)
}

// setCreateTime gives a createTime to a row that Google first sent without one, and to the actions and rules that refer to it.
func (t *tx) setCreateTime(ctx context.Context, row *liveRow, created time.Time) error {
	name := row.Name.String()
	return errors.Join(
		t.exec(ctx, `UPDATE resource_rows SET create_time = ? WHERE key = ?`, at(created), row.Key),
		t.exec(ctx, `UPDATE actions SET create_time = ? WHERE target = ? AND create_time = 0 AND verb != 'create'`, at(created), name),
		t.exec(ctx, `UPDATE rules SET rule = json_set(rule, '$.keepAlive.watching', ?) WHERE subject = ? AND rule ->> '$.keepAlive.watching' = ?`,
			text.GoogleTime(created), name, text.GoogleTime(time.Time{})))
}

func (t *tx) finishSave(ctx context.Context, r *fleet.Resource, before *fleet.Facts, item fleet.Observation) error {
	if err := t.saveDocument(ctx, r.Key, item.Document); err != nil {
		return err
	}
	return t.addChanges(ctx, r, before)
}

func (t *tx) addChanges(ctx context.Context, r *fleet.Resource, before *fleet.Facts) error {
	events := fleet.Changes(before, r.Facts)
	if resize, resized := fleet.ResizeEvent(before, r); resized {
		events = append(events, resize)
	}
	for _, event := range events {
		if event.Kind == fleet.Appeared && t.queuedSinceCreation(r) {
			event.Time = r.CreateTime
		}
		if err := t.addEvent(ctx, r, event); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) markDeleted(ctx context.Context, row *liveRow, gone time.Time) error {
	t.rows[row.Name] = nil
	// Google never gave its createTime, and the name's next incarnation may come without one too.
	// It gets a time by which it existed, made unique by its key in nanoseconds.
	if row.CreateTime.IsZero() {
		if err := t.setCreateTime(ctx, row, row.StateSince.Add(time.Duration(row.Key))); err != nil {
			return err
		}
	}
	if err := errors.Join(t.endRow(ctx, row.Key, gone), t.creditOwnDeletion(ctx, row.Resource)); err != nil {
		return err
	}
	if err := t.addEvent(ctx, row.Resource, fleet.Event{Kind: fleet.Disappeared, From: row.State.Word, FromStage: row.State.Stage, Time: gone}); err != nil {
		return err
	}
	if err := t.indexDeleted(ctx, row.Key); err != nil {
		return err
	}
	return t.compressEnded(ctx, row.Resource)
}

// watching reports whether the zone was read so lately that a change seen now has only just happened.
func (t *tx) watching(name fleet.Name) bool {
	return t.recent(name, t.feed(name.Place()).LastSuccess)
}

func (t *tx) recent(name fleet.Name, moment time.Time) bool {
	return t.now.Sub(moment) <= t.store.feedsOf(nil).FreshFor(t.feed(name.Place()))
}
