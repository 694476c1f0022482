package autopilot

import (
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// stopRace is a person's stop. It cancels a race that has no winner, and otherwise only keeps it from racing again.
func (t *turn) stopRace(ctx context.Context) error {
	entrants, err := t.entrants(ctx, t.Rule)
	switch won := t.Rule.Status == fleet.RaceWon || t.firstActive(entrants) != nil; {
	case err != nil:
		return err
	case t.Rule.Status == fleet.RaceCancelled, t.Rule.Status == fleet.RaceFailed:
		return nil
	case won && t.Rule.Race.Again.On():
		return t.stopRacingAgain(fleet.ReasonStopped, t.Actor+" stopped it. Whatever is running stays up.")
	case won:
		return fleet.Errorf(fleet.WrongState, "That race has been won. To give up the hardware, delete its winner.")
	}
	return t.cancel(entrants)
}

func (t *turn) cancel(entrants []entrant) error {
	t.Rule.Status, t.What = fleet.RaceCancelled, "Cancelled the race for "+t.Rule.Title()
	t.noteOptions(entrants)
	return t.wait(fleet.ReasonDeletingLosers, "Cancel its options.")
}

// stopRacingAgain leaves the race in force for as long as it has other options to cancel.
func (t *turn) stopRacingAgain(reason fleet.RuleReason, why string) error {
	t.Rule.Race.Again, t.What = fleet.Again{}, "The race for "+t.Rule.Title()+" does not race again. "+why
	if t.Rule.Race.Round.Cleared {
		return t.finish(reason, why)
	}
	return nil
}

// raceToReplace is the race whose next winner would take the place of what has this name, or store.ErrNotFound.
func (p *Pilot) raceToReplace(ctx context.Context, name fleet.Name) (*fleet.Rule, error) {
	rule, err := p.store.RaceControlling(ctx, name)
	if err == nil && rule.Race.Winner != name && (rule.Race.HasWinner() || !rule.Race.Succeeds(name)) {
		return nil, store.ErrNotFound
	}
	return rule, err
}

// stopRaceOfLease is stored at once, so that it comes before the lease's delete.
func (t *turn) stopRaceOfLease(ctx context.Context) error {
	rule, err := t.raceToReplace(ctx, t.Rule.Target())
	if err != nil {
		return store.IgnoreNotFound(err)
	}
	return t.takeTurn(ctx, rule.ID, func(race *turn) error {
		if race.Rule.Status == fleet.RaceWon {
			return race.stopRacingAgain(fleet.ReasonLeaseEnded, "Its lease ended.")
		}
		entrants, err := race.entrants(ctx, race.Rule)
		if err != nil || race.Rule.Status != fleet.RuleRunning {
			return err
		}
		err = race.cancel(entrants)
		race.What += ", as its lease ended"
		return err
	})
}

// awaitsRace holds a keep-alive back while its resource is an option of a race, which would lose track of it.
func (t *turn) awaitsRace(ctx context.Context) (bool, error) {
	if t.subject == nil {
		return false, nil
	}
	race, err := t.store.RaceHolding(ctx, t.subject.Resource)
	if err != nil {
		return false, store.IgnoreNotFound(err)
	}
	return true, t.wait(fleet.ReasonBusy, "Wait for the result of the race for "+race.Title()+".")
}
