package store

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

// pagedLines turns every page, and returns, newest first, the listed lines that its rows stand for.
func (f *fixture) pagedLines(filter ActivityFilter, betweenPages func()) (cursors []ActivityCursor) {
	classless := filter
	classless.Classes = nil
	listed := f.plainActivity(classless)
	for from, more := (RowCursor{}), true; more; more = from != (RowCursor{}) {
		rows, next, err := f.ActivityRows(f.t.Context(), filter, from)
		must(f.t, err)
		for _, row := range rows {
			if row.Cycle == nil {
				cursors = append(cursors, cursorOf(row.Activity))
				continue
			}
			for _, step := range row.Cycle.Steps {
				if slices.Contains(listed, cursorOf(step)) && (step.Event == nil || filter.wantsEvent(*step.Event)) {
					cursors = append(cursors, cursorOf(step))
				}
			}
		}
		from, err = ParseRowCursor(next.String())
		must(f.t, err)
		betweenPages()
	}
	slices.SortFunc(cursors, func(x, y ActivityCursor) int { return y.compare(x) })
	return cursors
}

func TestAClassFindsTheSameEventsInSQLAsInGo(t *testing.T) {
	t.Parallel()
	f := randomHistory(t, 9)
	events, err := queryAll(t.Context(), f.reader, scanEvent, selectEvents+`WHERE NOT e.quiet ORDER BY e.time DESC, e.key DESC`)
	must(t, err)
	for _, class := range fleet.EventClasses() {
		var want []ActivityCursor
		for _, e := range events {
			if e.Is(class) {
				want = append(want, cursorOf(fleet.Activity{Event: &e}))
			}
		}
		filter := ActivityFilter{Projects: historyProjects, Show: "changes", Classes: []fleet.EventClass{class}, Limit: 7}
		if got := f.pagedLines(filter, func() {}); !slices.Equal(got, want) {
			t.Errorf("%s: %d events on pages, want %d", class, len(got), len(want))
		}
		search := activitySearch{ActivityFilter: filter.normal(), store: f.Store, recent: f.history.searches}
		scanned, err := search.find(t.Context(), f.reader, search.scanOfClasses())
		if err != nil || !slices.Equal(scanned, want[:min(len(want), 8)]) {
			t.Errorf("%s: a scan finds %v, %v", class, scanned, err)
		}
	}
}

func TestACycleThatMovesOnBetweenPagesIsListedOnce(t *testing.T) {
	t.Parallel()
	f, created := openForHistory(t), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	set := func(n int, state fleet.State) {
		f.now = f.now.Add(time.Second)
		item := fleet.Observation{Name: name.Sibling(fleet.Requests, fmt.Sprint("run-", n)), CreateTime: created, Document: []byte(`{}`)}
		item.Facts.State = state
		must(t, f.SaveFound(t.Context(), item, f.Mark()))
	}
	const count = 6
	for _, state := range []fleet.State{active, preempted, provisioning} {
		for n := range count {
			set(n, state)
		}
	}
	filter, back := ActivityFilter{Projects: historyProjects, Limit: 2}, 0
	want := f.plainActivity(filter)
	got := f.pagedLines(filter, func() {
		if back < count {
			set(back, active)
			back++
		}
	})
	if !slices.Equal(got, want) {
		t.Errorf("the pages have %v, want %v", got, want)
	}
	rows, _, err := f.ActivityRows(t.Context(), filter, RowCursor{})
	if err != nil || rows[0].Cycle == nil || !rows[0].Cycle.Back || len(rows[0].Cycle.Steps) != 3 {
		t.Errorf("the newest row is %+v, %v", rows[0], err)
	}
}

func TestEveryLineIsInOneRowWhateverThePageSize(t *testing.T) {
	t.Parallel()
	f := randomHistory(t, 4)
	for limit, text := range map[int]string{2: "sweep", 9: "", 100: ""} {
		filter := ActivityFilter{Projects: historyProjects, Text: text, Limit: limit}
		if got, want := f.pagedLines(filter, func() {}), f.plainActivity(filter); !slices.Equal(got, want) {
			t.Errorf("pages of %d have %d lines, want %d", limit, len(got), len(want))
		}
	}
}

func TestEndlessRetriesAreCutIntoRowsOfBoundedSize(t *testing.T) {
	t.Parallel()
	f := openForHistory(t)
	item := fleet.Observation{Name: name.Sibling(fleet.Requests, "retried"), Document: []byte(`{}`)}
	set := func(state fleet.State) {
		f.now, item.Facts.State = f.now.Add(time.Second), state
		must(t, f.SaveFound(t.Context(), item, f.Mark()))
	}
	item.CreateTime = f.now
	set(active)
	set(preempted)
	for range stepsPerPiece {
		item.CreateTime = f.now
		set(provisioning)
	}
	filter := ActivityFilter{Projects: historyProjects, Limit: 20}
	if got, want := f.pagedLines(filter, func() {}), f.plainActivity(filter); !slices.Equal(got, want) {
		t.Errorf("the pages have %d lines, want %d", len(got), len(want))
	}
	filter.Classes = []fleet.EventClass{fleet.ClassPreempted}
	rows, _, err := f.ActivityRows(t.Context(), filter, RowCursor{})
	if err != nil || len(rows) != 1 || !rows[0].Cycle.Continued || len(rows[0].Cycle.Steps) != stepsPerPiece {
		t.Errorf("the preemption's rows are %+v, %v", rows, err)
	}
}
