package autopilot

import (
	"maps"

	"tpuboard/internal/fleet"
)

// noteRefusals keeps in the rule why each zone dropped out. Google forgets a request's failure once the race deletes it.
func (t *turn) noteRefusals(entrants []Entrant) {
	race := &t.Rule.Race
	for _, e := range entrants {
		if race.Refusals[e.Name.Zone] != nil || t.canStillWin(e) {
			continue
		}
		// A copy, since the turn is stored only if the rule differs from how it began.
		refusals := map[string]*fleet.Error{e.Name.Zone: e.whyOut()}
		maps.Copy(refusals, race.Refusals)
		race.Refusals = refusals
	}
}

// whyOut is for an entrant that cannot win any more.
func (e Entrant) whyOut() *fleet.Error {
	switch {
	case e.Request != nil && e.Request.Request.Failure != nil:
		return e.Request.Request.Failure
	case e.Create.Error != nil:
		return e.Create.Error
	case e.Request == nil:
		return fleet.Errorf(fleet.NotFound, "Google never listed it.")
	case e.Request.Deleted():
		return fleet.Errorf(fleet.NotFound, "It was deleted before it started.")
	case e.Request.State.InQueue():
		return fleet.Errorf(fleet.WrongState, "It was still waiting at the deadline.")
	case e.Request.LacksNodes():
		return fleet.Errorf(fleet.WrongState, "Its nodes were preempted.")
	}
	return fleet.Errorf(fleet.WrongState, "It was %s before it could win.", e.Request.State.InSentence())
}
