package autopilot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const (
	racing = "Keep the first option to start, and cancel the others."
	// deadlineSlack is how long past the deadline Google gets to end a queued resource's wait by itself.
	deadlineSlack = 5 * time.Minute
	// setUpSlack is how long past the deadline Compute Engine gets to finish setting up what it has found hardware for.
	setUpSlack = 30 * time.Minute
)

// race stores a result in one turn and acts on it in the next, so that no crash can make a second winner.
func (t *turn) race(ctx context.Context) error {
	race := &t.Rule.Race
	if !slices.ContainsFunc(race.Options, func(option fleet.RaceOption) bool { return t.watched(option.Target) }) {
		return nil // it goes on if one of its zones is watched again
	}
	if race.Round.Cleared {
		return t.watchWinner(ctx)
	}
	entrants, err := t.entrants(ctx, t.Rule)
	if err != nil {
		return err
	}
	t.noteOptions(entrants)
	if t.Rule.Status != fleet.RuleRunning || race.Round.Lost {
		return t.clearRound(ctx, entrants)
	}
	if winner := t.firstActive(entrants); winner != nil {
		return t.declareWinner(ctx, winner, entrants)
	}
	if slices.ContainsFunc(entrants, t.canStillWin) {
		return t.runRound(ctx, entrants)
	}
	race.Round.Lost = t.worthAnotherRound()
	if !race.Round.Lost {
		t.Rule.Status = fleet.RaceFailed
	}
	return t.wait(fleet.ReasonDeletingLosers, "Delete what is left of its options.")
}

// runRound requests the options that are due. It cancels those that have dropped out, as they hold quota that another may need.
func (t *turn) runRound(ctx context.Context, entrants []entrant) error {
	former, err := t.clearFormer(ctx, entrants)
	switch {
	case err != nil:
		return err
	case t.Rule.Status == fleet.RaceCancelled:
		return t.cancel(entrants)
	}
	var held explanation
	var nextDue time.Time
	underWay := false
	for _, e := range entrants {
		var waitsFor explanation
		switch due := t.Rule.Race.DueAt(*e.Option); {
		case !t.canStillWin(e):
			if !e.Option.Adopted {
				_, err = t.clearLoser(ctx, e)
			}
		case e.requested():
			underWay = true
		case t.now.Before(due):
			if nextDue.IsZero() || due.Before(nextDue) {
				nextDue = due
			}
		case former.applies() && mayShareQuota(e.Name, t.Rule.Race.Round.Former):
			waitsFor = former
		default:
			waitsFor, err = t.request(ctx, e, entrants)
			underWay = true
		}
		if err != nil {
			return err
		}
		held = cmp.Or(held, waitsFor)
	}
	switch {
	case held.applies():
		return t.wait(held.reason, held.text)
	case !underWay && !nextDue.IsZero():
		_ = t.wait(fleet.ReasonDelayed, "No option is waiting. Request the next when its delay is over, and no sooner.")
		t.Rule.NextAt = nextDue
		return nil
	}
	return t.wait(fleet.ReasonRacing, racing)
}

func mayShareQuota(a, b fleet.Name) bool {
	return a.Project == b.Project && fleet.Region(a.Zone) == fleet.Region(b.Zone)
}

// firstActive is the option that was seen running first, and among equals the one that was named first.
func (t *turn) firstActive(entrants []entrant) (first *fleet.Entry) {
	for _, e := range entrants {
		active := e.exists() && e.Request.State.Stage == fleet.Up && !e.Request.LacksNodes()
		if !active || e.givenUp() || t.stale(e.Name) {
			continue
		}
		if first == nil || e.Request.StateSince.Before(first.StateSince) {
			first = e.Request
		}
	}
	return first
}

func (t *turn) createPending(e entrant) bool {
	return e.Create != nil && (!e.Create.Status.Finished() || t.mayYetAppear(e.Create))
}

func (t *turn) canStillWin(e entrant) bool {
	deadline := t.Rule.Race.Deadline
	switch {
	case e.givenUp(), e.requested() && !t.watched(e.Name):
		return false
	case !e.requested():
		return t.now.Before(deadline)
	case e.Request == nil:
		return t.createPending(e) && e.Create.Status != fleet.StatusFailed
	case e.Request.Deleted():
		return t.createPending(e) // which is about to say why a VM has vanished
	case t.stale(e.Name):
		return true
	case e.Request.Shortfall == fleet.NodesPreempted, e.Request.State.Phase() == fleet.Dead:
		return false
	case e.Name.IsRequest():
		return !e.Request.State.InQueue() || t.now.Before(deadline.Add(deadlineSlack))
	// Compute Engine takes no deadline, and may keep trying for ever.
	case e.Request.State.InQueue():
		return t.now.Before(deadline)
	}
	return e.Request.State.Stage == fleet.Up && !e.Request.LacksNodes() || t.now.Before(deadline.Add(setUpSlack))
}
