package store

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// ActivityFilter picks lines of the audit trail, among those that Reader may see.
type ActivityFilter struct {
	Reader       access.Person
	Projects     []string // some or all of the reader's
	Show         string   // "", "actions", "changes", "access" or "refused"
	Who, Text    string   // parts of an actor's name, and of a resource's
	Since, Until time.Time
	After        ActivityCursor
	Limit        int
}

// ActivityCursor is a line's place in the trail. The zero value is before the newest.
type ActivityCursor struct {
	time  int64
	table int
	key   int64
}

func (c ActivityCursor) String() string {
	if c == (ActivityCursor{}) {
		return ""
	}
	return fmt.Sprintf("%d.%d.%d", c.time, c.table, c.key)
}

func ParseActivityCursor(text string) (c ActivityCursor, err error) {
	if text != "" {
		_, err = fmt.Sscanf(text, "%d.%d.%d", &c.time, &c.table, &c.key)
	}
	return c, err
}

const (
	ofActions = iota
	ofEvents
	ofAuditEntries
)

// activityQuery merges three tables, each read backwards along its index of time.
var activityQuery = strings.Join([]string{
	activityPart(ofActions, "actions", "accepted_at", "key", "target", "actor", `:show IN ('', 'actions') OR :show = 'refused' AND step = ''`),
	activityPart(ofEvents, "events e JOIN resources r ON r.key = e.resource", "e.time", "e.key", "r.name", "''", `:show IN ('', 'changes')`) + ` AND NOT e.quiet`,
	activityPart(ofAuditEntries, "deeds", "time", "key", "subject", "actor", `:show IN ('', 'access') OR :show = 'refused' AND refusal != ''`),
}, " UNION ALL ") + ` ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT :limit`

func activityPart(table int, from, time, key, subject, actor, shown string) string {
	return fmt.Sprintf(`SELECT %[3]s, %[1]d, %[4]s FROM %[2]s
		WHERE (%[7]s) AND %[3]s BETWEEN :since AND :time AND (%[3]s, %[1]d, %[4]s) < (:time, :table, :key)
		AND instr(lower(%[5]s), :text) > 0 AND instr(%[6]s, :who) > 0
		AND (EXISTS (SELECT 1 FROM json_each(:prefixes) WHERE instr(%[5]s || '/', value) = 1) OR %[5]s = '' AND :placeless IN ('*', %[6]s))`,
		table, from, time, key, subject, actor, shown)
}

// Activity returns lines newest first, and the cursor of the next page if there is one.
func (s *Store) Activity(ctx context.Context, f ActivityFilter) (lines []fleet.Activity, next ActivityCursor, err error) {
	if f.After == next {
		f.After.time = math.MaxInt64
		if !f.Until.IsZero() {
			f.After.time = f.Until.UnixNano()
		}
	}
	// What belongs to no project, such as a token, is for its own actor and for unlimited admins.
	noProjectActor := f.Reader.Name
	if len(f.Projects) < len(f.Reader.Projects) {
		noProjectActor = "nobody"
	} else if f.Reader.Unlimited {
		noProjectActor = "*"
	}
	cursors, err := queryAll(ctx, s.reader, func(rows *sql.Rows) (c ActivityCursor, err error) {
		err = rows.Scan(&c.time, &c.table, &c.key)
		return c, err
	}, activityQuery,
		sql.Named("show", f.Show), sql.Named("since", at(f.Since)), sql.Named("text", strings.ToLower(f.Text)), sql.Named("who", strings.ToLower(f.Who)),
		sql.Named("time", f.After.time), sql.Named("table", f.After.table), sql.Named("key", f.After.key),
		sql.Named("prefixes", s.prefixesOf(f.Projects)), sql.Named("placeless", noProjectActor), sql.Named("limit", f.Limit+1))
	if err != nil {
		return nil, next, err
	}
	if len(cursors) > f.Limit {
		cursors, next = cursors[:f.Limit], cursors[f.Limit-1]
	}
	lines = make([]fleet.Activity, len(cursors))
	for i, cursor := range cursors {
		if lines[i], err = s.activityAt(ctx, cursor); err != nil {
			return nil, next, err
		}
	}
	return lines, next, nil
}

func (s *Store) activityAt(ctx context.Context, cursor ActivityCursor) (line fleet.Activity, err error) {
	switch cursor.table {
	case ofActions:
		line.Action, err = findOne(ctx, s.reader, scanAction, selectActions+`WHERE key = ?`, cursor.key)
	case ofAuditEntries:
		line.AuditEntry, err = findOne(ctx, s.reader, scanAuditEntry, selectAuditEntries+`WHERE key = ?`, cursor.key)
	default:
		line.Event = &fleet.Event{}
		*line.Event, err = queryValue(ctx, s.reader, scanEvent, selectEvents+`WHERE e.key = ?`, cursor.key)
	}
	return line, err
}
