package store

import (
	"context"
	"errors"
	"regexp"

	"tpuboard/internal/fleet"
)

// eventWords is a row of event_words: what an event says, apart from when and about what.
type eventWords struct {
	kind             fleet.EventKind
	from, to, detail string
	fromStage, stage fleet.Stage
	cause            fleet.Cause
	report           fleet.HealthReport
}

const (
	wordColumns = `(kind, before, after, detail, from_stage, stage, cause, level, label)`
	wordValues  = `(+?, +?, +?, +?, +?, +?, +?, +?, +?)`
)

func (w eventWords) values() []any {
	return []any{w.kind, w.from, w.to, w.detail, w.fromStage, w.stage, w.cause, w.report.Level, w.report.Text}
}

var enumWord = regexp.MustCompile(`^[A-Za-z_-]*$`)

// shared reports words that all come from short lists, such as Google's enums. Those are few, and are never pruned.
func (w eventWords) shared() bool {
	return w.kind != fleet.AddressesChanged && w.kind != fleet.Resized && w.kind != fleet.ResetOutside && enumWord.MatchString(w.detail)
}

// wordsKey finds or stores the words of an event.
func (t *tx) wordsKey(ctx context.Context, e fleet.Event) (int64, error) {
	words := eventWords{e.Kind, e.From, e.To, e.Detail, e.FromStage, e.Stage, e.Cause, e.Report}
	if !words.shared() {
		return t.insertWords(ctx, `(SELECT coalesce(min(key), 0) - 1 FROM event_words WHERE key < 0)`, words)
	}
	if key, met := t.words[words]; met {
		return key, nil
	}
	key, err := findOne(ctx, t, scanValue[int64], `SELECT key FROM event_words WHERE key > 0 AND `+wordColumns+` = `+wordValues, words.values()...)
	if errors.Is(err, ErrNotFound) {
		key, err = t.insertWords(ctx, `(SELECT coalesce(max(key), 0) + 1 FROM event_words WHERE key > 0)`, words)
	}
	if err == nil {
		t.words[words] = key
	}
	return key, err
}

func (t *tx) insertWords(ctx context.Context, nextKey string, words eventWords) (int64, error) {
	return t.insert(ctx, `INSERT INTO event_words SELECT `+nextKey+`, * FROM (VALUES `+wordValues+`)`, words.values()...)
}
