package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// shownAbout makes the reads of history that open pages make.
func (f *fixture) shownAbout(name fleet.Name, away query.Absence) map[string]any {
	ctx, shown := f.t.Context(), map[string]any{}
	note := func(what string) func(any, error) {
		return func(value any, err error) {
			must(f.t, IgnoreNotFound(err))
			shown[what] = value
		}
	}
	lines, _, err := f.ActivityRows(ctx, ActivityFilter{Projects: historyProjects, Text: name.ID, Since: f.now.Add(-time.Minute), Limit: 10}, RowCursor{})
	note("activity")(lines, err)
	note("news")(f.News(ctx, Page{Projects: []string{name.Project}, Limit: 5}))
	note("actions")(f.ActionsShown(ctx, name, 5))
	note("endings")(f.Endings(ctx, []query.Absence{away}, historyProjects))
	entry, err := f.FindShown(ctx, name)
	note("entry")(entry, err)
	if err == nil {
		note("timeline")(f.Timeline(ctx, entry.Lineage, 20))
	}
	return shown
}

func (f *fixture) forgetKept() { f.history.kept.byKey, f.history.kept.bytes = nil, 0 }

func TestWhatIsKeptIsAlwaysWhatAFreshReadGives(t *testing.T) {
	f, luck, last := openForHistory(t), rand.New(rand.NewPCG(3, 4)), map[fleet.Name]fleet.Observation{}
	away := query.Absence{Began: f.now, Ended: f.now.Add(2 * time.Minute)}
	for step := range 200 {
		f.now = f.now.Add(time.Second)
		target := name.Sibling(pick(luck, fleet.Requests, fleet.Requests, fleet.Nodes), pick(luck, "run", "run", "other"))
		switch step % 25 {
		case 10:
			must(t, f.Prune(t.Context(), f.now.Add(-5*time.Second)))
		case 20:
			f.SetPolicy(&access.Policy{Owners: []access.OwnerRule{{Person: fmt.Sprint(step, "@example.org"), Pattern: "*"}}})
		default:
			f.randomStep(luck, target, last)
		}
		kept := f.shownAbout(name, away)
		f.forgetKept()
		for what, fresh := range f.shownAbout(name, away) {
			if !reflect.DeepEqual(kept[what], fresh) {
				t.Fatalf("step %d: the kept %s is out of date", step, what)
			}
		}
	}
}

func TestAnActionThatMovesOnShowsInWhatIsKept(t *testing.T) {
	f := openForHistory(t)
	action := &fleet.Action{ID: "a", Intent: fleet.Intent{Actor: "ann", Verb: fleet.Delete, Target: name, Batch: "b"}, Progress: fleet.Progress{Step: fleet.StepDelete}}
	status := func() string {
		lines, _, errLines := f.ActivityRows(t.Context(), ActivityFilter{Projects: historyProjects, Who: "ann", Limit: 5}, RowCursor{})
		batch, errBatch := f.Batch(t.Context(), "b", historyProjects)
		failed, errFailed := f.FailedActions(t.Context(), f.now.Add(-time.Hour), historyProjects)
		must(t, errors.Join(errLines, errBatch, errFailed))
		return fmt.Sprintf("%s %s %d", lines[0].Action.Status, batch[0].Status, len(failed))
	}
	must(t, f.AddAction(t.Context(), action))
	pending := status()
	must(t, f.FinishAction(t.Context(), "a", action.Plan, fleet.StatusFailed, fleet.Errorf(fleet.Invalid, "No.")))
	failed := status()
	f.now = f.now.Add(time.Hour)
	if later := status(); pending != "pending pending 0" || failed != "failed failed 1" || later != "failed failed 0" {
		t.Errorf("%q, then %q, then %q", pending, failed, later)
	}
}

func TestAResultOutdatedWhileItWasReadIsNotKept(t *testing.T) {
	f, reads := openForHistory(t), 0
	for range 3 {
		_, err := KeepAbout(t.Context(), f.Store, "test", []string{name.String()}, func() (int, error) {
			reads++
			return reads, f.SaveFound(t.Context(), seen(f.now, active, `{}`), f.Mark()) // a change only the first time
		})
		must(t, err)
	}
	if reads != 2 {
		t.Errorf("%d reads", reads)
	}
}

func TestKeptResultsAreBounded(t *testing.T) {
	f, large := openForHistory(t), strings.Repeat("x", keptBytes/8)
	for i := range 12 {
		_, err := KeepAbout(t.Context(), f.Store, fmt.Sprint(i), nil, func() (string, error) { return large, nil })
		must(t, err)
	}
	if kept := &f.history.kept; len(kept.byKey) != 7 || kept.bytes > keptBytes {
		t.Errorf("%d results in %d bytes", len(kept.byKey), kept.bytes)
	}
}

func TestAnExportMakesAFewQueriesABatchAndHoldsNoConnectionBetween(t *testing.T) {
	f := randomHistory(t, 5)
	before, batches := f.HistoryQueries(), 0
	for lines, err := range f.AllActivity(t.Context(), ActivityFilter{Projects: historyProjects, Limit: 100}) {
		must(t, err)
		batches++
		if queries, held := f.HistoryQueries()-before, f.history.searches.db.Stats().InUse+f.reader.Stats().InUse; queries > 6 || held > 0 {
			t.Errorf("%d queries for %d lines, and %d connections held", queries, len(lines), held)
		}
		before = f.HistoryQueries()
	}
	if batches < 3 {
		t.Errorf("only %d batches", batches)
	}
}

func TestEndlessSearchesDelayNoPageAndStopWithTheirClients(t *testing.T) {
	f := openForHistory(t)
	must(t, f.SaveFound(t.Context(), seen(f.now, active, `{}`), f.Mark()))
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	results := make(chan error)
	for range 12 {
		go func() {
			_, err := queryAll(ctx, f.history.searches, scanValue[int], `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n`)
			results <- err
		}()
	}
	for f.history.searches.db.Stats().WaitCount == 0 {
		time.Sleep(time.Millisecond)
	}
	_, errTimeline := f.Timeline(t.Context(), f.find().Lineage, 10)
	_, errFailed := f.FailedActions(t.Context(), f.now, historyProjects)
	_, errNews := f.News(t.Context(), Page{Projects: historyProjects, Limit: 5})
	must(t, errors.Join(errTimeline, errFailed, errNews))
	leave()
	for range 12 {
		if err := <-results; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

func TestARecapOfVeryManyEndingsReadsTheLatestAndSaysSo(t *testing.T) {
	f := openForHistory(t)
	must(t, f.SaveFound(t.Context(), seen(f.now, active, `{}`), f.Mark()))
	_, err := f.writer.Exec(`INSERT INTO event_words VALUES (1000, 'state', '', '', '', 'up', 'ended', '', 0, '');
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ?)
		INSERT INTO event_rows (resource, time, since_read, words, witnessed, quiet, ending)
		SELECT ?, ? + i, 0, 1000, true, false, true FROM n`, 2*query.MaxEndings, f.find().Key, at(f.now))
	must(t, err)
	absences := []query.Absence{{Began: f.now, Ended: f.now.Add(time.Hour)}}
	endings, err := f.Endings(t.Context(), absences, historyProjects)
	must(t, err)
	snapshot, err := f.Snapshot(t.Context())
	must(t, err)
	recap := snapshot.Recap("ann", absences, endings)
	if len(endings) != query.MaxEndings+1 || endings[0].Time.Sub(f.now) != query.MaxEndings || !recap.Partial || recap.Back[0].Times != query.MaxEndings {
		t.Errorf("%d endings, and %+v", len(endings), recap)
	}
}
