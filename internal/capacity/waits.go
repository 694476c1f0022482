package capacity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// Kind is what requests must share for their waits to be compared. A multislice is a kind of its own.
type Kind struct {
	Source     fleet.Source
	Zone, Type string
	Tier       fleet.Tier
}

func KindOf(source fleet.Source, zone string, shape fleet.Shape, tier fleet.Tier) Kind {
	return Kind{source, zone, shape.Label(), tier}
}

// WaitStats is how long requests of one kind waited to start and, for a preemptible tier, how long they then ran.
type WaitStats struct {
	Kind
	Wait, Lifetime Curve
	tallies        tallies // for adding up similar sizes
}

type WaitStatsByKind map[Kind]WaitStats

// Sorted lists them by type, tier and zone, so that the zones to choose between stand together.
func (all WaitStatsByKind) Sorted() []WaitStats {
	return slices.SortedFunc(maps.Values(all), func(a, b WaitStats) int {
		return cmp.Or(text.CompareNatural(a.Type, b.Type), cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.Zone, b.Zone), cmp.Compare(b.Source, a.Source))
	})
}

// estimate is one pass over recent history. Its tallies are kept by project, so that each viewer's can be added up.
type estimate struct {
	time    time.Time
	changed <-chan struct{} // closed by the first commit after it began
	few     bool
	scope   fleet.Scope
	tallies map[Kind]map[string]*tallies

	mu     sync.Mutex
	curves map[string]WaitStatsByKind // by the projects that they draw on
}

type tallies struct{ waits, lifetimes Tally }

func newEstimate(ctx context.Context, db *store.Store) (e *estimate, err error) {
	e = &estimate{changed: db.Changed(), scope: db.Scope(), tallies: map[Kind]map[string]*tallies{}, curves: map[string]WaitStatsByKind{}}
	if e.few, err = db.FewTimings(ctx, fewTimings); err != nil {
		return nil, err
	}
	err = db.ReadReport(ctx, db.Scope().Projects, func(report *store.Report) error {
		e.time = report.Now
		return report.EachTiming(ctx, func(group *fleet.Group, timing fleet.Timing) {
			e.add(group, timing.IsRun, spellsOf(timing, report.Gaps(group.Place), report.Now.Add(-fleet.Recent)))
		})
	})
	for _, byProject := range e.tallies {
		for _, t := range byProject {
			t.waits.trim()
			t.lifetimes.trim()
		}
	}
	e.of(db.Scope().Projects) // most people see all projects
	return e, err
}

// spellsOf are the ages at which a wait or a run was watched since a time.
func spellsOf(timing fleet.Timing, gaps fleet.Periods, since time.Time) (spells []Spell) {
	for _, part := range gaps.CutFrom(timing.Within(Period{Start: since, End: timing.End})) {
		spells = append(spells, Spell{
			From: part.Start.Sub(timing.Start), To: part.End.Sub(timing.Start), Ended: timing.Outcome == fleet.Reached && part.End.Equal(timing.End),
		})
	}
	if len(spells) > 0 {
		spells[len(spells)-1].Failed = timing.Outcome == fleet.NeverReached
	}
	return spells
}

func (e *estimate) add(group *fleet.Group, isRun bool, spells []Spell) {
	if len(spells) == 0 {
		return
	}
	kind := KindOf(group.Source, group.Zone, group.Shape, group.Tier)
	byProject := e.tallies[kind]
	if byProject == nil {
		byProject = map[string]*tallies{}
		e.tallies[kind] = byProject
	}
	if byProject[group.Project] == nil {
		byProject[group.Project] = &tallies{}
	}
	if isRun {
		byProject[group.Project].lifetimes.Add(spells)
	} else {
		byProject[group.Project].waits.Add(spells)
	}
}

// mostViews bounds the lists of projects whose curves are kept.
const mostViews = 32

func (e *estimate) of(projects []string) WaitStatsByKind {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := strings.Join(projects, " ")
	if e.curves[key] != nil {
		return e.curves[key]
	}
	all := WaitStatsByKind{}
	for kind, byProject := range e.tallies {
		var sum tallies
		for _, project := range projects {
			if t := byProject[project]; t != nil {
				sum.waits.merge(t.waits)
				sum.lifetimes.merge(t.lifetimes)
			}
		}
		if sum.waits.subjects+sum.lifetimes.subjects > 0 {
			sum.waits.trim()
			sum.lifetimes.trim()
			all[kind] = WaitStats{kind, sum.waits.Curve(), sum.lifetimes.Curve(), sum}
		}
	}
	if len(e.curves) >= mostViews {
		clear(e.curves)
	}
	e.curves[key] = all
	return all
}
