package fleet

import (
	"slices"
	"time"
)

// RaceMember ties a resource to the race in force that it is an option of.
type RaceMember struct {
	// Rule has no specs. It is the whole race, so show it through Rule.Within.
	Rule *Rule
	Won  bool
	// Undeleted marks one that the race has failed to cancel, or has left for a person.
	Undeleted bool
	// StandIn marks an entry that is no resource, and only gives the race its row in the fleet table.
	StandIn bool
}

// Member says how a resource belongs to a race. It is nil for another of the same name.
func (r *Rule) Member(resource *Resource) *RaceMember {
	race := r.Race
	option := race.Option(resource.Name)
	switch {
	case option != nil && option.Resource == resource.Key:
		retrying := option.Status == OptionCancelling && r.Reason == ReasonBackoff
		return &RaceMember{Rule: r, Won: race.Winner == resource.Name, Undeleted: option.Spared || option.Status == OptionLeft || retrying}
	case race.Round.Former == resource.Name && race.Round.FormerResource == resource.Key:
		return &RaceMember{Rule: r}
	case option != nil && option.Resource == 0 && option.Refusal == nil && !race.HasWinner() && race.Round.made(resource):
		return &RaceMember{Rule: r} // the autopilot notes its key only in its next turn
	}
	return nil
}

// made reports a resource that tpuboard has created since the round began.
func (r Round) made(resource *Resource) bool {
	return resource.Labels[ActionLabel] != "" && !resource.CreateTime.Before(r.Began)
}

// IsRaceRow reports an entry that stands in for a whole race.
func (e *Entry) IsRaceRow() bool { return e.Race != nil && e.Race.StandIn }

// FoldedIntoRace reports an option that pages show only as part of its race. One that runs, or that could not be cancelled, is shown by itself.
func (e *Entry) FoldedIntoRace() bool {
	return e.Race != nil && !e.Race.StandIn && !e.Race.Won && !e.Race.Undeleted && e.Phase() != Running
}

// RacesAgain reports a winner whose preemption would start its race anew.
func (e *Entry) RacesAgain() bool { return e.Race != nil && e.Race.Won && e.Race.Rule.Race.Again.On() }

// Stale reports a race with an option at Google whose zone has not been read lately, so that it may have started unseen.
func (r Race) Stale(feeds Feeds, now time.Time) bool {
	return slices.ContainsFunc(r.Options, func(option RaceOption) bool {
		return (option.Status == OptionRequested || option.Status == OptionWaiting) && feeds.Stale(option.Target, now)
	})
}
