package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
)

// RowCursor is where a page of rows begins. It also has where the first page began: a cycle stands at its newest step
// before that, so one that moves on while someone pages is neither lost nor repeated.
type RowCursor struct{ after, top ActivityCursor }

func (c RowCursor) String() string {
	if c.top == (ActivityCursor{}) {
		return c.after.String()
	}
	return c.after.String() + "_" + c.top.String()
}

func ParseRowCursor(text string) (c RowCursor, err error) {
	after, top, _ := strings.Cut(text, "_")
	if c.after, err = ParseActivityCursor(after); err == nil {
		c.top, err = ParseActivityCursor(top)
	}
	return c, err
}

type rowsPage struct {
	Rows   []fleet.ActivityRow
	next   RowCursor // zero on the last page
	beyond time.Time // of the first line after the page
}

// ActivityRows returns the trail newest first, with each cycle's lines as one row, and the cursor of the next page if there is one.
// The rows are shared, and their actions have no specs.
func (s *Store) ActivityRows(ctx context.Context, f ActivityFilter, from RowCursor) (rows []fleet.ActivityRow, next RowCursor, err error) {
	// Since may move on with the clock, so it is applied to what is kept.
	since := f.Since
	f.Since, f.After = time.Time{}, from.after
	search := activitySearch{ActivityFilter: f.normal(), store: s, recent: s.history.searches}
	page, err := keep(ctx, s, fmt.Sprint("rows ", search.key(), from.top), func() (answer[rowsPage], error) {
		page, err := search.rows(ctx, from.top)
		return answer[rowsPage]{page, search.rowsChangedBy(page.Rows)}, err
	})
	if !page.beyond.Before(since) {
		next = page.next
	}
	return slices.DeleteFunc(slices.Clone(page.Rows), func(row fleet.ActivityRow) bool { return row.Time().Before(since) }), next, err
}

// folds is false for a filter that asks for single steps, such as one person's actions.
func (f ActivityFilter) folds() bool {
	return f.Who == "" && f.showsEvents() && f.wantsClass(fleet.ClassPreempted)
}

// batchesPerPage ends a page early where nearly every line belongs to a cycle that an earlier page had, as after a storm.
const batchesPerPage = 12

func (a activitySearch) rows(ctx context.Context, top ActivityCursor) (page rowsPage, err error) {
	if a.folds() {
		a.ahead = &eventsAhead{}
	}
	cycles := newCycleFinder(a, top)
	for batch := 1; ; batch++ {
		found, err := a.page(ctx)
		if err != nil || len(found.Lines) == 0 {
			return page, err
		}
		if top == (ActivityCursor{}) {
			top = cursorOf(found.Lines[0])
			cycles.top = top
		}
		if err := cycles.find(ctx, found.Lines); err != nil {
			return page, err
		}
		for _, line := range found.Lines {
			cursor := cursorOf(line)
			if placed := cycles.placed[cursor]; placed.cycle == nil || placed.at == cursor {
				if len(page.Rows) == a.Limit {
					page.next, page.beyond = RowCursor{a.After, top}, line.Time()
					return page, nil
				}
				page.Rows = append(page.Rows, fleet.ActivityRow{Activity: line, Cycle: placed.cycle})
			}
			a.After = cursor
		}
		if found.next == (ActivityCursor{}) {
			return page, nil
		}
		if len(page.Rows) == a.Limit && !a.folds() || len(page.Rows) > 0 && batch >= batchesPerPage {
			page.next, page.beyond = RowCursor{a.After, top}, time.Unix(0, found.beyond.time)
			return page, nil
		}
	}
}

// rowsChangedBy adds to changedBy that a cycle shows its later steps too, which the filter may leave out.
func (f ActivityFilter) rowsChangedBy(rows []fleet.ActivityRow) func(*touches) bool {
	var lines []fleet.Activity
	var unfinished []string
	inCycle := map[fleet.Name]bool{}
	for _, row := range rows {
		if row.Cycle == nil {
			lines = append(lines, row.Activity)
			continue
		}
		name := row.Name()
		lines, inCycle[name] = append(lines, row.Cycle.Steps...), true
		if !row.Cycle.Over() {
			unfinished = append(unfinished, name.String())
		}
	}
	return func(t *touches) bool {
		return f.changedBy(t, lines) || touching(unfinished...)(t) ||
			slices.ContainsFunc(t.actions, func(a touchedAction) bool { return inCycle[a.target] }) ||
			slices.ContainsFunc(t.credited, func(e fleet.Event) bool { return inCycle[e.Name] })
	}
}
