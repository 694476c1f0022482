package store

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// ActivityFilter picks lines of the audit trail, among those that Reader may see.
type ActivityFilter struct {
	Reader       access.Person
	Projects     []string           // some or all of the reader's
	Show         string             // "", "actions", "changes", "access" or "refused"
	Who, Text    string             // parts of an actor's name, and of a resource's
	Classes      []fleet.EventClass // any of these; none for every line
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

func (c ActivityCursor) compare(other ActivityCursor) int {
	return cmp.Or(cmp.Compare(c.time, other.time), cmp.Compare(c.table, other.table), cmp.Compare(c.key, other.key))
}

func cursorOf(line fleet.Activity) ActivityCursor {
	switch time := line.Time().UnixNano(); {
	case line.Action != nil:
		return ActivityCursor{time, ofActions, line.Action.Key}
	case line.AuditEntry != nil:
		return ActivityCursor{time, ofAuditEntries, line.AuditEntry.Key}
	default:
		return ActivityCursor{time, ofEvents, line.Event.Key}
	}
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

// normal is the filter as searches take it: in lower case, and with Until as a cursor.
func (f ActivityFilter) normal() ActivityFilter {
	f.Who, f.Text = strings.ToLower(f.Who), strings.ToLower(f.Text)
	if f.After == (ActivityCursor{}) {
		f.After.time = math.MaxInt64
		if !f.Until.IsZero() {
			f.After.time = f.Until.UnixNano()
		}
	}
	return f
}

// noProjectActor is whose lines about no project, such as a token, are shown: the reader's own, or for an unlimited admin everyone's.
func (f ActivityFilter) noProjectActor() string {
	switch {
	case len(f.Projects) < len(f.Reader.Projects):
		return "nobody"
	case f.Reader.Unlimited:
		return "*"
	}
	return f.Reader.Name
}

func (f ActivityFilter) showsEvents() bool {
	return f.Show == "" || f.Show == "changes"
}

// mayShow errs towards yes.
func (f ActivityFilter) mayShow(moment time.Time, subject, actor string) bool {
	inProject := func(project string) bool { return strings.HasPrefix(subject, fleet.Location(project, "")) }
	return moment.UnixNano() <= f.After.time && strings.Contains(actor, f.Who) && strings.Contains(strings.ToLower(subject), f.Text) &&
		(subject == "" || slices.ContainsFunc(f.Projects, inProject))
}

// changedBy reports whether a commit may have added a line to a page, or changed one of its lines.
func (f ActivityFilter) changedBy(t *touches, lines []fleet.Activity) bool {
	event := func(e fleet.Event) bool { return f.wantsEvent(e) && f.mayShow(e.Time, e.Name.String(), "") }
	credited := func(e fleet.Event) bool { return f.showsEvents() && f.mayShow(e.Time, e.Name.String(), f.Who) }
	action := func(a touchedAction) bool {
		return f.wantsAction(a.status) && f.mayShow(a.accepted, a.target.String(), a.actor)
	}
	entry := func(e fleet.AuditEntry) bool {
		return len(f.Classes) == 0 && f.Show != "changes" && f.Show != "actions" && f.mayShow(e.Time, e.Subject, e.Actor)
	}
	explained := func(line fleet.Activity) bool { return line.Event != nil && t.mayExplain(line.Event) }
	return slices.ContainsFunc(t.news, event) || slices.ContainsFunc(t.actions, action) || slices.ContainsFunc(t.entries, entry) ||
		slices.ContainsFunc(lines, explained) || slices.ContainsFunc(t.credited, credited)
}

type activityPage struct {
	Lines []fleet.Activity
	// beyond is the first line of the next page, and next that page's cursor. Both are zero on the last page.
	beyond, next ActivityCursor
}

func (a activitySearch) page(ctx context.Context) (page activityPage, err error) {
	cursors, err := a.cursors(ctx)
	if err != nil {
		return page, err
	}
	if len(cursors) > a.Limit {
		cursors, page.next, page.beyond = cursors[:a.Limit], cursors[a.Limit-1], cursors[a.Limit]
	}
	page.Lines, err = a.lines(ctx, cursors)
	return page, err
}

// key tells apart the filters whose results are kept.
func (f ActivityFilter) key() string {
	return fmt.Sprintf("%q %q %q %q %q %q %s %d ", f.Projects, f.noProjectActor(), f.Show, f.Classes, f.Who, f.Text, f.After, f.Limit)
}

func (a activitySearch) keptPage(ctx context.Context) (activityPage, error) {
	return keep(ctx, a.store, "activity "+a.key(), func() (answer[activityPage], error) {
		page, err := a.page(ctx)
		return answer[activityPage]{page, func(t *touches) bool { return a.changedBy(t, page.Lines) }}, err
	})
}

// AllActivity yields every line, newest first, in batches of f.Limit. It holds no connection while the caller has a batch.
func (s *Store) AllActivity(ctx context.Context, f ActivityFilter) iter.Seq2[[]fleet.Activity, error] {
	return func(yield func([]fleet.Activity, error) bool) {
		search := activitySearch{ActivityFilter: f.normal(), store: s, recent: s.history.searches}
		for {
			page, err := search.page(ctx)
			if !yield(page.Lines, err) || err != nil || page.next == (ActivityCursor{}) {
				return
			}
			search.After = page.next
		}
	}
}

// News returns the latest events worth telling, newest first.
func (s *Store) News(ctx context.Context, page Page) ([]fleet.Event, error) {
	filter := ActivityFilter{Projects: page.Projects, Show: "changes", Limit: page.Limit}
	found, err := activitySearch{ActivityFilter: filter.normal(), store: s, recent: s.history.lookups}.keptPage(ctx)
	var events []fleet.Event
	for _, line := range found.Lines {
		events = append(events, *line.Event)
	}
	return events, err
}
