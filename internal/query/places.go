package query

import (
	"cmp"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
)

// ZoneGroup is what one source has in one zone of a project.
type ZoneGroup struct {
	fleet.Place
	Roots  []*fleet.Entry // the entries that have no parent
	totals Totals         // the part that time does not change
	use    placeUse
	// explained are the roots whose problems may need no attention: they have acknowledgements, are folded into a race, or will be requeued.
	explained []*fleet.Entry
}

// Places lists those that have anything, by project and zone.
func (s *Snapshot) Places() []ZoneGroup { return s.places }

// nextPlaces adds up again only the places in which something has changed.
func nextPlaces(old []ZoneGroup, removed, added []*fleet.Entry) []ZoneGroup {
	byPlace := map[fleet.Place]ZoneGroup{}
	for _, group := range old {
		byPlace[group.Place] = group
	}
	lost, gained := rootsByPlace(removed), rootsByPlace(added)
	touched := maps.Clone(lost)
	maps.Copy(touched, gained)
	for place := range touched {
		roots := newSplice(byPlace[place].Roots, lost[place], gained[place], compareByDefault).entries
		if len(roots) == 0 {
			delete(byPlace, place)
		} else {
			byPlace[place] = newZoneGroup(place, roots)
		}
	}
	return slices.SortedFunc(maps.Values(byPlace), func(a, b ZoneGroup) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Source, b.Source))
	})
}

func rootsByPlace(entries []*fleet.Entry) map[fleet.Place][]*fleet.Entry {
	roots := map[fleet.Place][]*fleet.Entry{}
	for _, e := range entries {
		if e.Parent == nil {
			place := e.Name.Place()
			roots[place] = append(roots[place], e)
		}
	}
	return roots
}

func newZoneGroup(place fleet.Place, roots []*fleet.Entry) ZoneGroup {
	group := ZoneGroup{Place: place, Roots: roots, use: newPlaceUse(roots)}
	t := &group.totals
	for _, e := range roots {
		if len(e.Acknowledgements) > 0 || e.FoldedIntoRace() || e.Phase() == fleet.Dead && comesBack(e) {
			group.explained = append(group.explained, e)
		}
		t.Nodes += len(e.Members())
		switch countedPhase(e) {
		case fleet.Running:
			t.Running.count(e)
		case fleet.Waiting:
			t.Waiting.count(e)
			t.noteWait(e.WaitingSince())
		case fleet.Dead:
			t.Dead.count(e)
		}
	}
	return group
}

// countedPhase is the total that an entry's chips belong to. It is empty if they belong to none.
func countedPhase(e *fleet.Entry) fleet.Phase {
	switch phase := e.Phase(); {
	case e.IsRaceRow() && e.Race.Rule.Status == fleet.RuleRunning:
		return fleet.Waiting
	case e.IsRaceRow(), IsPending(e), e.HoldsNothing():
		return ""
	case phase == fleet.Running:
		return phase
	case e.Name.Collection == fleet.Nodes && !e.State.InQueue():
		return ""
	case phase == fleet.Waiting && e.FoldedIntoRace(): // the race counts once for all of its options
		return ""
	}
	return e.Phase()
}
