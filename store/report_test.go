package store

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

var queued = fleet.State{Word: "WAITING_FOR_RESOURCES", Stage: fleet.Queued}

// randomLab polls a few resources that start, end and change hands at random, and notes what ran between each two polls.
type randomLab struct {
	*fixture
	luck   *rand.Rand
	start  time.Time
	slots  [4]labSlot
	ran    []fleet.Tenure
	rollUp bool
}

type labSlot struct {
	item  fleet.Observation
	owner string
}

func newRandomLab(t *testing.T, rollUp bool) *randomLab {
	l := &randomLab{fixture: &fixture{t: t, now: time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)}, luck: rand.New(rand.NewPCG(1, 2)), rollUp: rollUp}
	l.start = l.now
	l.reopen(filepath.Join(t.TempDir(), "lab.db"))
	t.Cleanup(func() { l.Close() })
	must(t, l.SaveReading(t.Context(), Reading{Place: everywhere, Began: l.now}))
	for range 250 {
		l.poll()
	}
	return l
}

func (l *randomLab) reopen(path string) {
	var err error
	l.Store, err = Open(l.t.Context(), Options{
		Path: path, Scope: fleet.Scope{Projects: []string{"lab"}}, Interval: 8 * time.Hour, Now: func() time.Time { return l.now }, Disposable: true,
	})
	must(l.t, err)
}

func (l *randomLab) poll() {
	last, isGap := l.now, l.luck.IntN(25) == 0
	l.now = l.now.Add(time.Duration(1+l.luck.IntN(24*3600)) * time.Second)
	if isGap {
		l.now = l.now.Add(2 * text.Day)
	}
	for i := range l.slots {
		slot := &l.slots[i]
		wasRunning, owner := slot.item.Facts.State == active, slot.owner
		if l.luck.IntN(2+8*i*i) == 0 { // the later slots have long runs
			l.step(i)
		}
		ranThrough := slot.item.Facts.State == active && !slot.item.Name.HasWorkers()
		if wasRunning && (!isGap || ranThrough) {
			l.ran = append(l.ran, fleet.Tenure{Period: fleet.Period{Start: last, End: l.now}, Owner: owner})
		}
		if slot.item.Facts.State != gone && l.luck.IntN(20) == 0 {
			l.assign(slot)
		}
	}
	must(l.t, l.SaveReading(l.t.Context(), Reading{Place: everywhere, Began: l.now}))
	if l.luck.IntN(8) == 0 && l.rollUp {
		must(l.t, l.RollUp(l.t.Context()))
	}
}

func (l *randomLab) step(i int) {
	slot := &l.slots[i]
	next := map[fleet.State][]fleet.State{gone: {queued}, queued: {active, active, gone}, active: {preempted, stopped, gone}, stopped: {active}, preempted: {gone}}[slot.item.Facts.State]
	if slot.item.Facts.State == gone {
		id := name.Sibling(fleet.Collections()[i%2], fmt.Sprint("run-", i, "-", l.now.Unix()))
		*slot = labSlot{item: fleet.Observation{Name: id, CreateTime: l.now, Facts: fleet.Facts{Shape: fleet.ShapeOfType("v6e-8"), Tier: fleet.Spot}, Document: []byte(`{}`)}}
	}
	slot.item.Facts.State = next[l.luck.IntN(len(next))]
	if slot.item.Facts.State == gone {
		must(l.t, l.SaveAbsent(l.t.Context(), slot.item.Name, l.Mark()))
	} else {
		must(l.t, l.SaveFound(l.t.Context(), slot.item, l.Mark()))
	}
}

func (l *randomLab) assign(slot *labSlot) {
	slot.owner = fmt.Sprint("person-", l.luck.IntN(3))
	entry, err := l.Find(l.t.Context(), slot.item.Name)
	must(l.t, err)
	must(l.t, l.EditLineage(l.t.Context(), entry.Lineage.Key, func(lineage *fleet.Lineage) []fleet.AuditEntry {
		lineage.Owner = slot.owner
		return nil
	}))
}

func (f *fixture) report(read func(*Report) error) {
	f.t.Helper()
	must(f.t, f.ReadReport(f.t.Context(), []string{"lab"}, read))
}

// expectHours compares random periods, some of them open to the present, with what ran since a time.
func (l *randomLab) expectHours(since time.Time) {
	l.t.Helper()
	moment := func() time.Time {
		return l.start.Add(time.Duration(l.luck.Int64N(int64(l.now.Sub(l.start))))).Truncate(time.Second)
	}
	l.report(func(r *Report) error {
		for i := range 60 {
			p := fleet.Period{Start: moment(), End: l.now}
			if i%3 > 0 {
				p.End = p.Start.Add(moment().Sub(l.start) >> (i % 10)).Truncate(time.Second)
			}
			off := map[string]float64{}
			for _, tenure := range l.ran {
				off[tenure.Owner] -= tenure.Within(p).Within(fleet.Period{Start: since, End: l.now}).Length().Hours()
			}
			hours, err := r.runHours(l.t, p)
			must(l.t, err)
			for group, ran := range hours {
				off[group.Owner] += ran
			}
			for owner, by := range off {
				if math.Abs(by) > 1e-6 {
					l.t.Fatalf("the hours of %q in %v are off by %v", owner, p, by)
				}
			}
		}
		return nil
	})
}

func TestRunHoursAreExactForAnyPeriod(t *testing.T) {
	l := newRandomLab(t, true)
	l.expectHours(l.start)

	must(t, l.Close())
	l.reopen(l.opts.Path)
	l.expectHours(l.start)
	l.report(func(r *Report) error {
		if len(r.lives) > len(l.slots) {
			t.Errorf("a report holds %d lives", len(r.lives))
		}
		return nil
	})

	cut := l.start.Add(70*text.Day + 5*time.Hour)
	must(t, l.Prune(t.Context(), cut))
	l.ran = slices.DeleteFunc(l.ran, func(tenure fleet.Tenure) bool { return tenure.End.Before(cut) })
	l.expectHours(cut)

	must(t, l.Prune(t.Context(), l.now.Add(200*text.Day)))
	left, err := queryValue(t.Context(), l.reader, scanValue[int], `
		SELECT (SELECT count(*) FROM spans) + (SELECT count(*) FROM span_sums)
			+ (SELECT count(*) FROM timings) + (SELECT count(*) FROM report_groups)`)
	if err != nil || left != 0 {
		t.Errorf("%d rows outlived a prune of everything: %v", left, err)
	}
}

// figures are the columns of charts, and the timings.
func (l *randomLab) figures() (lines []string) {
	l.report(func(r *Report) error {
		for _, width := range []time.Duration{7 * time.Hour, text.Day, 20 * text.Day} {
			var columns []fleet.Period
			for from := l.start; from.Before(l.now); from = from.Add(width) {
				columns = append(columns, fleet.Period{Start: from, End: from.Add(width)})
			}
			sums, err := r.Sums(l.t.Context(), columns...)
			must(l.t, err)
			for group, byColumn := range sums {
				lines = append(lines, fmt.Sprint(width, group, byColumn))
			}
		}
		return r.EachTiming(l.t.Context(), func(g *fleet.Group, timing fleet.Timing) {
			lines = append(lines, fmt.Sprint(g.Place, g.Shape, g.Tier, timing))
		})
	})
	slices.Sort(lines)
	return lines
}

func TestRollingUpChangesNoChartAndNoTiming(t *testing.T) {
	fromEvents, fromSums := newRandomLab(t, false), newRandomLab(t, true)
	want := fromEvents.figures()
	if got := fromSums.figures(); !slices.Equal(got, want) || !strings.Contains(strings.Join(want, "\n"), "true 1}") {
		t.Errorf("got\n%s\nwant, with a preemption,\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestANewRuleCoversWhatIsRolledUpUnlessItTakesItFromSomeone(t *testing.T) {
	w := watch(t, name)
	w.poll(provisioning, active, active, gone, gone)
	owners := func(rules ...access.OwnerRule) (all []string) {
		must(t, w.AdoptPolicy(t.Context(), &access.Policy{Owners: rules}, ""))
		must(t, w.RollUp(t.Context()))
		w.report(func(r *Report) error {
			hours, err := r.runHours(t, fleet.Period{Start: w.start, End: w.now})
			for group, ran := range hours {
				all = append(all, fmt.Sprintf("%s %.0fs", cmp.Or(group.Owner, "nobody"), ran*3600))
			}
			return err
		})
		return all
	}
	got := slices.Concat(owners(), owners(access.OwnerRule{Person: "first", Pattern: "r*"}), owners(access.OwnerRule{Person: "second", Pattern: "r*"}))
	if want := []string{"nobody 2s", "first 2s", "first 2s"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func (w *watched) seconds() (total float64, timings []string) {
	w.report(func(r *Report) error {
		hours, err := r.runHours(w.t, fleet.Period{Start: w.start, End: w.now})
		must(w.t, err)
		for _, ran := range hours {
			total += math.Round(ran * 3600)
		}
		return r.EachTiming(w.t.Context(), func(_ *fleet.Group, timing fleet.Timing) {
			timings = append(timings, fmt.Sprint(map[bool]string{false: "wait ", true: "run "}[timing.IsRun], timing.Length(), " ", timing.Outcome == fleet.Reached))
		})
	})
	slices.Sort(timings)
	return total, timings
}

func TestEachWaitAndRunOfAnIncarnationCountsOnce(t *testing.T) {
	type states = []fleet.State
	for title, c := range map[string]struct {
		name    fleet.Name
		states  states
		seconds float64
		timings []string
	}{
		"it runs twice": {name, states{queued, active, repairing, active, stopped, provisioning, provisioning, active, preempted, gone}, 4,
			[]string{"run 1s true", "run 3s false", "wait 1s true", "wait 2s true"}},
		"it is taken for gone": {name, states{queued, active, gone, active, active, gone}, 3, []string{"run 1s false", "run 2s false", "wait 1s true"}},
		"a standalone node":    {loneNode, states{provisioning, active, preempted, gone}, 1, nil},
	} {
		w := watch(t, c.name)
		for _, state := range c.states {
			w.poll(state)
			w.seconds() // what a report keeps must not go stale
			must(t, w.RollUp(t.Context()))
		}
		if seconds, timings := w.seconds(); seconds != c.seconds || !reflect.DeepEqual(timings, c.timings) {
			t.Errorf("%s: ran for %v s, with %q", title, seconds, timings)
		}
	}
}

func TestARequestWhoseNodesArePreemptedUsesNoChips(t *testing.T) {
	w := watch(t, name)
	member := fleet.Observation{Name: name.Sibling(fleet.Nodes, "run-0"), CreateTime: w.now, Facts: fleet.Facts{PartOf: name}, Document: []byte(`{}`)}
	for _, state := range []fleet.State{active, active, preempted, preempted, preempted, active} {
		member.Facts.State = state
		must(t, w.SaveFound(t.Context(), member, w.Mark()))
		w.poll(active)
	}
	live, _ := w.seconds()
	w.poll(gone)
	must(t, w.RollUp(t.Context()))
	if rolledUp, _ := w.seconds(); live != 3 || rolledUp != 3 {
		t.Errorf("it ran for %v s while live, and for %v s once rolled up", live, rolledUp)
	}
}
