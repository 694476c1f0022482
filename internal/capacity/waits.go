package capacity

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Recent is how far back waits and lifetimes are drawn from.
const Recent = 30 * text.Day

// Kind is what requests must share for their waits to be compared. A multislice is a kind of its own.
type Kind struct {
	Zone, Type string
	Tier       fleet.Tier
}

func KindOf(zone string, shape fleet.Shape, tier fleet.Tier) Kind {
	return Kind{zone, shape.Label(), tier}
}

// Experience is how long requests of one kind waited to start and, for a preemptible tier, how long they then ran.
type Experience struct {
	Kind
	Wait, Lifetime Curve
}

type Experiences map[Kind]Experience

func (h History) Experiences() Experiences {
	waits, lifetimes := map[Kind][][]Spell{}, map[Kind][][]Spell{}
	for _, life := range h.Lives {
		if life.Name.HasWorkers() || len(life.Changes) == 0 {
			continue
		}
		kind, stays := KindOf(life.Name.Zone, life.Shape, life.Tier), h.stays(life)
		waits[kind] = append(waits[kind], h.waitOf(life, stays))
		if life.Tier.Preemptible() {
			lifetimes[kind] = append(lifetimes[kind], h.lifetimeOf(life, stays))
		}
	}
	all := Experiences{}
	for kind, subjects := range waits {
		if e := (Experience{kind, Estimate(subjects), Estimate(lifetimes[kind])}); e.Wait.Subjects+e.Lifetime.Subjects > 0 {
			all[kind] = e
		}
	}
	return all
}

// WaitBegan is when a request could first have been granted.
func WaitBegan(r *fleet.Resource) time.Time { return later(r.CreateTime, r.Request.StartAfter) }

// waitOf censors a wait that was abandoned or is still going on.
func (h History) waitOf(life fleet.Life, stays []stay) []Spell {
	wait := Period{Start: WaitBegan(life.Resource)}
	for _, s := range stays {
		switch {
		case s.state.Phase() == fleet.Waiting:
			wait.End = s.End
		case s.state.Stage == fleet.Up && s.began.Witnessed:
			return h.spells(life, Period{wait.Start, s.Start}, true)
		case s.state.HasFailed() && s.began.Witnessed:
			return h.failedSpells(life, Period{wait.Start, s.Start})
		default:
			return h.spells(life, wait, false)
		}
	}
	return h.spells(life, wait, false)
}

func (h History) failedSpells(life fleet.Life, wait Period) []Spell {
	wait.Start = earlier(wait.Start, wait.End.Add(-time.Nanosecond)) // one that failed at once counts too
	spells := h.spells(life, wait, false)
	if len(spells) > 0 {
		spells[len(spells)-1].Failed = true
	}
	return spells
}

// lifetimeOf returns nothing unless the start was witnessed, as the age would be unknown.
// A run that was not seen to be preempted is censored.
func (h History) lifetimeOf(life fleet.Life, stays []stay) []Spell {
	for _, s := range stays {
		if s.state.Stage == fleet.Up && s.began.Witnessed {
			return h.spells(life, s.Period, s.preempted())
		}
	}
	return nil
}

func (h History) spells(life fleet.Life, p Period, ended bool) (spells []Spell) {
	for _, part := range h.watched(life.Name.Place(), p.within(Period{h.End.Add(-Recent), p.End})) {
		spells = append(spells, Spell{From: part.Start.Sub(p.Start), To: part.End.Sub(p.Start), Ended: ended && part.End.Equal(p.End)})
	}
	return spells
}

// Sorted lists them by type, tier and zone, so that the zones to choose between stand together.
func (all Experiences) Sorted() []Experience {
	return slices.SortedFunc(maps.Values(all), func(a, b Experience) int {
		return cmp.Or(text.CompareNatural(a.Type, b.Type), cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.Zone, b.Zone))
	})
}
