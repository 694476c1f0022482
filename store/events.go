package store

import (
	"cmp"
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

// addEvent dates an event now, unless Google has given its time.
func (t *tx) addEvent(ctx context.Context, r *fleet.Resource, event fleet.Event) error {
	event.Witnessed = !event.Time.IsZero() && event.Kind != fleet.Disappeared
	if !event.Witnessed {
		event.Time, event.Witnessed = cmp.Or(event.Time, t.now), t.watching(r.Name) && (event.Kind != fleet.Appeared || r.Witnessed)
	}
	event.Name, event.LastRead = r.Name, t.feed(r.Name.Place()).LastSuccess
	quiet := false
	switch {
	case event.LastRead.IsZero(): // a first read finds only what was there already
		quiet = true
	case event.Kind == fleet.AddressesChanged:
		quiet = true
	case r.Emptied && event.Cause.IsGoogles() && event.Cause == event.FromCause: // emptying a preempted slice is no second preemption
		quiet = true
	case !r.Standalone() && r.InCompute():
		quiet = t.repeatsGroup(r, event)
	case !r.Standalone():
		quiet = event.Routine() || t.endedWithParent(r)
	}
	if !quiet {
		t.touched.news = append(t.touched.news, event)
		if err := t.announceEvent(ctx, r, event); err != nil {
			return err
		}
	}
	return t.insertEvent(ctx, r.Key, event, quiet)
}

func (t *tx) insertEvent(ctx context.Context, resource int64, e fleet.Event, quiet bool) error {
	words, err := t.wordsKey(ctx, e)
	if err != nil {
		return err
	}
	ending := !quiet && (e.Kind == fleet.ShortfallChanged || e.FromStage == fleet.Up)
	return t.exec(ctx, `INSERT INTO event_rows (resource, time, since_read, words, witnessed, quiet, ending) VALUES (?1, ?2, ?2 - ?3, ?4, ?5, ?6, ?7)`,
		resource, at(e.Time), at(e.LastRead), words, e.Witnessed, quiet, ending)
}

// endedWithParent reports a member that has ended along with its parent, whose own event already says so.
func (t *tx) endedWithParent(member *fleet.Resource) bool {
	parent := t.live(member.PartOf)
	return parent != nil && !member.State.CanWork() && (parent.State.Phase() == fleet.Dead || parent.Shortfall == fleet.NodesPreempted)
}

const eventColumns = `e.resource, e.time, e.last_read, e.kind, e.before, e.after, e.detail, e.witnessed, e.from_stage, e.stage, e.cause, e.level, e.label`

// eventFields are where Scan puts eventColumns.
func eventFields(e *fleet.Event) []any {
	return []any{
		&e.ResourceKey, nanos{&e.Time}, nanos{&e.LastRead}, &e.Kind, &e.From, &e.To, &e.Detail, &e.Witnessed,
		&e.FromStage, &e.Stage, &e.Cause, &e.Report.Level, &e.Report.Text,
	}
}

// causedEvent matches the actions that may have caused the event e of the resource r.
const causedEvent = `target = (` + selectLineageName + `WHERE l.key = r.lineage) AND verb != 'create' AND sent_at != 0
	AND create_time <= r.create_time AND accepted_at <= e.time AND (finished_at = 0 OR finished_at >= e.last_read)
	AND (status != 'failed' OR step = 'create')`

// callerOfEvent is the key of whoever made or deleted the resource r, if the event e is about that. A member has no entry of its own creation.
const callerOfEvent = `CASE e.kind WHEN 'appeared' THEN r.creator * r.standalone WHEN 'gone' THEN r.deleter END`

var selectEvents = `
	SELECT ` + eventColumns + `, e.key, r.name,
		EXISTS (SELECT 1 FROM actions WHERE target = r.name AND made = r.key),
		EXISTS (SELECT 1 FROM actions WHERE ` + causedEvent + `),
		(SELECT ` + callerText + ` FROM callers WHERE key = ` + callerOfEvent + `)
	FROM events e JOIN resources r ON r.key = e.resource `

func scanEvent(rows *sql.Rows) (e fleet.Event, err error) {
	var madeHere, actedOnHere bool
	var caller *fleet.Caller
	err = rows.Scan(append(eventFields(&e), &e.Key, fullName{&e.Name}, &madeHere, &actedOnHere, callerColumn{&caller})...)
	e.Attribute(madeHere, actedOnHere)
	e.NameCaller(caller)
	return e, err
}

// scanKeyedEvent reads eventColumns, and then the key.
func scanKeyedEvent(rows *sql.Rows) (e fleet.Event, err error) {
	err = rows.Scan(append(eventFields(&e), &e.Key)...)
	return e, err
}
