package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// activitySearch finds the places of the next lines: one more than the limit, if there are that many.
type activitySearch struct {
	ActivityFilter // from normal
	store          *Store
	// recent makes the reads that are sure to be short.
	recent querier
	// ahead is set for a page that may take many batches, so that it searches all of history only once.
	ahead *eventsAhead
}

// eventsAhead is what a search of all history has found beyond the batch that asked.
type eventsAhead struct {
	cursors  []ActivityCursor
	complete bool // there are no older ones
}

// batch returns the next events, if it knows them: one more than the limit, or all that are left.
func (e *eventsAhead) batch(after ActivityCursor, limit int) (cursors []ActivityCursor, known bool) {
	if e == nil {
		return nil, false
	}
	e.cursors = slices.DeleteFunc(e.cursors, func(c ActivityCursor) bool { return c.compare(after) >= 0 })
	return slices.Clone(e.cursors[:min(len(e.cursors), limit+1)]), e.complete || len(e.cursors) > limit
}

func (a activitySearch) cursors(ctx context.Context) (cursors []ActivityCursor, err error) {
	if a.showsEvents() {
		if cursors, err = a.events(ctx); err != nil {
			return nil, err
		}
	}
	if a.Show == "changes" || !a.wantsClass(fleet.ClassFailed) {
		return cursors, nil
	}
	if len(cursors) > a.Limit { // nothing older than these can be on the page
		a.Since = time.Unix(0, cursors[a.Limit].time)
	}
	query := actionLines + ` UNION ALL ` + entryLines
	if len(a.Classes) > 0 {
		query = actionLines + ` AND status IN ('failed', 'unknown')`
	}
	others, err := a.find(ctx, a.store.history.searches, query)
	cursors = append(cursors, others...)
	slices.SortFunc(cursors, func(x, y ActivityCursor) int { return y.compare(x) })
	return cursors, err
}

func (a activitySearch) events(ctx context.Context) ([]ActivityCursor, error) {
	if a.Who != "" {
		if known, err := knowsOutsideCaller(ctx, a.recent, a.Who); !known {
			return nil, err
		}
		return a.find(ctx, a.store.history.searches, eventsByCaller+a.ofClasses())
	}
	if cursors, known := a.ahead.batch(a.After, a.Limit); known {
		return cursors, nil
	}
	floor, err := queryAll(ctx, a.recent, scanValue[int64],
		`SELECT time FROM events WHERE NOT quiet AND time BETWEEN ? AND ? ORDER BY time DESC LIMIT 1 OFFSET ?`,
		at(a.Since), a.After.time, recentRows*a.Limit)
	if err != nil {
		return nil, err
	}
	window := a
	if len(floor) > 0 {
		window.Since = time.Unix(0, floor[0])
	}
	cursors, err := window.find(ctx, a.recent, eventsByTime+a.ofClasses())
	if err != nil || len(floor) == 0 || len(cursors) > a.Limit {
		return cursors, err
	}
	if a.ahead == nil {
		return a.olderEvents(ctx)
	}
	wide := a
	wide.Limit *= batchesPerPage
	a.ahead.cursors, err = wide.olderEvents(ctx)
	a.ahead.complete = len(a.ahead.cursors) <= wide.Limit
	cursors, _ = a.ahead.batch(a.After, a.Limit)
	return cursors, err
}

// olderEvents searches all of history, once the latest events have not filled a batch.
func (a activitySearch) olderEvents(ctx context.Context) ([]ActivityCursor, error) {
	places, err := deletedPlaces(ctx, a.recent, a.store.Scope(), a.Projects)
	if err != nil {
		return nil, err
	}
	patterns := sql.Named("patterns", idPatterns(places, a.Text))
	if len(a.Classes) > 0 {
		return a.olderOfClasses(ctx, patterns)
	}
	return a.find(ctx, a.store.history.searches, eventsByName, patterns, sql.Named("newest", a.After.time == math.MaxInt64))
}

func (a activitySearch) find(ctx context.Context, q querier, query string, args ...any) ([]ActivityCursor, error) {
	return queryAll(ctx, q, func(rows *sql.Rows) (c ActivityCursor, err error) {
		err = rows.Scan(&c.time, &c.table, &c.key)
		return c, err
	}, query+` ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT :limit`, slices.Concat(args, a.store.projectArgs(a.Projects), []any{
		sql.Named("show", a.Show), sql.Named("since", at(a.Since)), sql.Named("text", "%"+likeText(a.Text)+"%"), sql.Named("who", a.Who),
		sql.Named("time", a.After.time), sql.Named("table", a.After.table), sql.Named("key", a.After.key),
		sql.Named("placeless", a.noProjectActor()), sql.Named("limit", a.Limit+1),
	})...)
}

var (
	actionLines = linesOf(ofActions, "actions", "accepted_at", "key") + byActor("target", `:show IN ('', 'actions') OR :show = 'refused' AND step = ''`)
	entryLines  = linesOf(ofAuditEntries, "deeds", "time", "key") + byActor("subject", `:show IN ('', 'access') OR :show = 'refused' AND refusal != ''`)

	eventsByTime = linesOf(ofEvents, "events e CROSS JOIN resources r ON r.key = e.resource", "e.time", "e.key") +
		` AND NOT e.quiet AND r.name LIKE :text ESCAPE '\' AND ` + inProjects("r.name")

	// eventsByCaller leaves out what a requeue made, which has the creator of the original.
	eventsByCaller = eventsByTime + ` AND (e.kind = 'reset' AND instr(lower(e.detail), :who) > 0
		OR ` + callerOfEvent + ` IN (SELECT key FROM callers WHERE NOT here AND instr(lower(name), :who) > 0)
		AND NOT (e.kind = 'appeared' AND EXISTS (SELECT 1 FROM actions WHERE target = r.name AND made = r.key)))`

	// eventsByName reads the events of only those resources that can have a line on the page: the live ones, those with
	// news on both sides of the cursor, and a page's worth of those whose last news is the closest before it,
	// with any that tie with the last of these.
	eventsByName = `WITH ` + wantedIDs + `,
		closest AS MATERIALIZED (` + deletedWithNews(`deleted_at + last_news < :time`) + ` ORDER BY last DESC LIMIT :limit),
		candidates (resource) AS (
			SELECT key FROM resources WHERE deleted_at = 0 AND name LIKE :text ESCAPE '\' AND ` + inProjects("name") + `
			UNION ALL SELECT resource FROM (` + deletedWithNews(`NOT :newest AND :time - deleted_at BETWEEN first_news AND last_news`) + `)
			UNION ALL SELECT resource FROM closest
			UNION ALL SELECT r.key FROM events e CROSS JOIN resources r ON r.key = e.resource
				WHERE e.time = (SELECT min(last) FROM closest) AND NOT e.quiet AND r.name LIKE :text ESCAPE '\' AND ` + inProjects("r.name") + `)
		` + linesOf(ofEvents, "(SELECT DISTINCT resource FROM candidates) c CROSS JOIN events e ON e.resource = c.resource", "+e.time", "e.key") + ` AND NOT e.quiet`
)

// deletedWithNews tests the times first, as that is cheaper than matching an id.
func deletedWithNews(when string) string {
	return `SELECT resource, deleted_at + last_news AS last FROM wanted CROSS JOIN deleted_index n ON n.place = wanted.place
		WHERE ` + when + ` AND (pattern IS NULL OR id LIKE pattern ESCAPE '\')`
}

func linesOf(table int, from, time, key string) string {
	return fmt.Sprintf(`SELECT %[3]s, %[1]d, %[4]s FROM %[2]s WHERE %[3]s BETWEEN :since AND :time AND (%[3]s, %[1]d, %[4]s) < (:time, :table, :key)`,
		table, from, time, key)
}

func byActor(subject, shown string) string {
	return fmt.Sprintf(` AND (%[2]s) AND instr(actor, :who) > 0 AND %[1]s LIKE :text ESCAPE '\' AND (%[3]s OR %[1]s = '' AND :placeless IN ('*', actor))`,
		subject, shown, inProjects(subject))
}

// lines reads what is at the cursors, with one query for each table. A line that has just been pruned is left out.
func (a activitySearch) lines(ctx context.Context, cursors []ActivityCursor) ([]fleet.Activity, error) {
	actions, errActions := rowsAt(ctx, a.recent, cursors, ofActions, scanAction, selectActionsWithoutSpec+`WHERE key`)
	events, errEvents := rowsAt(ctx, a.recent, cursors, ofEvents, scanEvent, selectEvents+`WHERE e.key`)
	entries, errEntries := rowsAt(ctx, a.recent, cursors, ofAuditEntries, scanAuditEntry, selectAuditEntries+`WHERE key`)
	found := make(map[ActivityCursor]fleet.Activity, len(cursors))
	for _, action := range actions {
		found[ActivityCursor{table: ofActions, key: action.Key}] = fleet.Activity{Action: action}
	}
	for i := range events {
		found[ActivityCursor{table: ofEvents, key: events[i].Key}] = fleet.Activity{Event: &events[i]}
	}
	for _, entry := range entries {
		found[ActivityCursor{table: ofAuditEntries, key: entry.Key}] = fleet.Activity{AuditEntry: entry}
	}
	lines := make([]fleet.Activity, 0, len(cursors))
	for _, cursor := range cursors {
		if line, exists := found[ActivityCursor{table: cursor.table, key: cursor.key}]; exists {
			lines = append(lines, line)
		}
	}
	return lines, cmp.Or(errActions, errEvents, errEntries)
}

func rowsAt[T any](ctx context.Context, q querier, cursors []ActivityCursor, table int, scan func(*sql.Rows) (T, error), selectByKey string) (rows []T, err error) {
	var keys []int64
	for _, cursor := range cursors {
		if cursor.table == table {
			keys = append(keys, cursor.key)
		}
	}
	if len(keys) > 0 {
		rows, err = queryAll(ctx, q, scan, selectByKey+` IN (SELECT value FROM json_each(?))`, asJSON(&keys))
	}
	return rows, err
}
