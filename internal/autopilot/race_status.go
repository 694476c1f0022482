package autopilot

import "tpuboard/internal/fleet"

// noteOptions keeps in the rule how each option stands, and why it dropped out. Google forgets a request's failure once the race deletes it.
func (t *turn) noteOptions(entrants []entrant) {
	for _, e := range entrants {
		option := e.Option
		if option.Tier == "" && option.Spec != nil { // an earlier release stored none
			t.describe(option)
		}
		if e.Request != nil {
			option.Resource = e.Request.Key
		}
		switch {
		case t.Rule.Status != fleet.RuleRunning, t.Rule.Race.Round.Lost:
		case t.canStillWin(e):
			if e.exists() && !t.stale(e.Name) {
				option.Refusal = nil // a slice can recover
			}
		case option.Refusal == nil:
			option.Refusal = e.whyOut(t.watched(e.Name))
		}
		option.Status = t.statusOf(e)
	}
}

// describe reads an option's shape and tier from its spec.
func (p *Pilot) describe(option *fleet.RaceOption) {
	summary, _ := p.actions.Specs(option.Target).Check(option.Target, option.Spec, p.store.Now())
	option.Shape, option.Tier = summary.Shape, summary.Tier
}

func (t *turn) statusOf(e entrant) fleet.OptionStatus {
	decided := t.Rule.Status != fleet.RuleRunning
	switch {
	case e.Name == t.Rule.Race.Winner:
		return fleet.OptionWon
	case e.Option.Spared, decided && t.leavesAlone(e) && e.exists() && e.Request.State.Phase() != fleet.Dead:
		return fleet.OptionLeft
	case e.Option.Refusal != nil:
		return fleet.OptionFailed
	case decided && (e.exists() || t.createPending(e)):
		return fleet.OptionCancelling
	case decided:
		return fleet.OptionCancelled
	case !e.requested():
		return e.Option.Status // which request sets
	case e.Request == nil:
		return fleet.OptionRequested
	}
	return fleet.OptionWaiting
}

// whyOut is for an option that cannot win any more.
func (e entrant) whyOut(watched bool) *fleet.Error {
	switch {
	case !e.requested() && e.Option.Spared:
		return fleet.Errorf(fleet.Exists, "The last winner still has its name, and could not be deleted.")
	case !e.requested():
		return fleet.Errorf(fleet.WrongState, "It could not be requested before the deadline.")
	case e.Request != nil && e.Request.Request.Failure != nil:
		return e.Request.Request.Failure
	case e.Create != nil && e.Create.Error != nil && (!e.exists() || e.Create.Status == fleet.StatusFailed):
		return e.Create.Error
	case e.Request == nil:
		return fleet.Errorf(fleet.NotFound, "Google never listed it.")
	case e.Request.Deleted(), e.Request.State.Stage == fleet.Deleting, e.Request.State.Cause == fleet.ByPerson:
		return fleet.Errorf(fleet.NotFound, "It was deleted before it started.")
	case !watched:
		return fleet.Errorf(fleet.NotFound, "This server no longer watches it.")
	case e.Request.State.Phase() == fleet.Waiting:
		return fleet.Errorf(fleet.WrongState, "It was still waiting at the deadline.")
	case e.Request.LacksNodes():
		return fleet.Errorf(fleet.WrongState, "Its nodes were preempted.")
	}
	return fleet.Errorf(fleet.WrongState, "It was %s before it could win.", e.Request.State.InSentence())
}

// forFirstProject is why a rule ended, for the activity and the webhooks. Those of a race belong to its first project, whose readers may not see the others.
func (t *turn) forFirstProject(reason fleet.RuleReason, why string) string {
	if len(t.Rule.Race.Projects()) <= 1 {
		return why
	}
	switch reason {
	case fleet.ReasonWon:
		return "An option started."
	case fleet.ReasonNotGranted:
		return "No option started."
	case fleet.ReasonLoserLeft:
		return "It left an option, which may be billed until someone deletes it. The Autopilot page says which."
	}
	return "The Autopilot page says why."
}
