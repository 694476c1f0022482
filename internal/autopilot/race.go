package autopilot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

const (
	racing = "Keep the first that is active, and delete the others."
	// deadlineSlack is how long past the deadline Google gets to end a wait by itself.
	deadlineSlack   = 5 * time.Minute
	deleteTries     = 3
	maybeInUseAfter = time.Hour
)

// race stores a result in one turn and acts on it in the next, so that no crash can make a second winner.
func (t *turn) race(ctx context.Context) error {
	entrants, err := t.Entrants(ctx, t.Rule)
	if err != nil {
		return err
	}
	race := &t.Rule.Race
	if race.Shape.Type == "" { // an earlier release stored none
		summary, _ := t.actions.Specs(entrants[0].Name).Check(entrants[0].Name, race.Spec, t.now)
		race.Shape = summary.Shape
	}
	if t.Rule.Status != fleet.RuleRunning {
		return t.clearLosers(ctx, entrants)
	}
	t.noteRefusals(entrants)
	if winner := t.firstActive(entrants); winner != nil {
		return t.declareWinner(ctx, winner)
	}
	if !slices.ContainsFunc(entrants, t.canStillWin) {
		t.Rule.Status = fleet.RaceFailed
		return t.wait(fleet.ReasonDeletingLosers, "Delete what is left of its entrants.")
	}
	for _, e := range entrants {
		if e.Create == nil {
			if err := t.enter(ctx, e.Name); err != nil {
				return err
			}
		}
	}
	return t.wait(fleet.ReasonRacing, racing)
}

func (t *turn) enter(ctx context.Context, name fleet.Name) error {
	intent := t.intent(fleet.Create, name, time.Time{}, "")
	intent.Spec, _ = t.actions.Specs(name).ForRace(t.Rule.Race, name, t.Rule.Made) // a race with problems never starts
	return t.actions.SubmitOrRecord(ctx, intent)
}

// firstActive is the entrant that was seen active first, and among equals the one whose zone was named first.
func (t *turn) firstActive(entrants []Entrant) (first *fleet.Entry) {
	for _, e := range entrants {
		active := e.exists() && e.Request.State.Stage == fleet.Up && !e.Request.LacksNodes()
		if !active || t.stale(e.Name) {
			continue
		}
		if first == nil || e.Request.StateSince.Before(first.StateSince) {
			first = e.Request
		}
	}
	return first
}

func (t *turn) createPending(e Entrant) bool {
	return e.Create != nil && (!e.Create.Status.Finished() || t.mayYetAppear(e.Create))
}

func (t *turn) canStillWin(e Entrant) bool {
	switch {
	case e.Create == nil:
		return true
	case e.Request == nil:
		return e.Create.Status != fleet.StatusFailed && t.createPending(e)
	case e.Request.Deleted():
		return false
	case t.stale(e.Name):
		return true
	case e.Request.Shortfall == fleet.NodesPreempted:
		return false
	case e.Request.State.InQueue():
		return t.now.Before(t.Rule.Race.Deadline.Add(deadlineSlack))
	}
	return e.Request.State.Phase() != fleet.Dead
}

func (t *turn) declareWinner(ctx context.Context, winner *fleet.Entry) error {
	t.Rule.Status, t.Rule.Race.Winner = fleet.RaceWon, winner.Name.Zone
	_, err := t.store.RuleInForce(ctx, fleet.KeepAliveRule, winner.Name.String())
	if store.IgnoreNotFound(err) != nil {
		return err
	}
	alreadyKept := err == nil
	if t.Rule.Race.KeepWinner && !alreadyKept {
		terms, err := t.DefaultTerms(ctx, winner)
		if err != nil {
			return err
		}
		t.otherChanges = append(t.otherChanges, newKeepAlive(t.Rule.Author, terms, t.now))
	}
	if err := t.leaseWinner(ctx, winner); err != nil {
		return err
	}
	return t.wait(fleet.ReasonDeletingLosers, "Delete the losers.")
}

func (t *turn) cancel(ctx context.Context) error {
	entrants, err := t.Entrants(ctx, t.Rule)
	switch {
	case err != nil:
		return err
	case t.Rule.Status == fleet.RaceCancelled, t.Rule.Status == fleet.RaceFailed:
		return nil
	case t.Rule.Status == fleet.RaceWon, t.firstActive(entrants) != nil:
		return fleet.Errorf(fleet.WrongState, "That race has been won. To give up the hardware, delete its winner.")
	}
	t.Rule.Status, t.What = fleet.RaceCancelled, "Cancelled the zone race for "+t.Rule.Title()
	return t.wait(fleet.ReasonDeletingLosers, "Delete its entrants.")
}

func (t *turn) clearLosers(ctx context.Context, entrants []Entrant) error {
	race := &t.Rule.Race
	var next explanation
	for _, e := range entrants {
		if e.Name.Zone == race.Winner || slices.Contains(race.Spared, e.Name.Zone) {
			continue
		}
		waitsFor, err := t.clearLoser(ctx, e)
		if err != nil {
			return err
		}
		next = cmp.Or(next, waitsFor)
	}
	if next.applies() {
		return t.wait(next.reason, next.text)
	}
	race.Spec = nil // it may hold secrets in its metadata, and is no longer needed
	result := map[fleet.RuleStatus]string{fleet.RaceWon: race.Winner + " won.", fleet.RaceFailed: "No zone granted it.", fleet.RaceCancelled: "It was cancelled."}[t.Rule.Status]
	switch {
	case len(race.Spared) > 0:
		return t.stop(fleet.ReasonLoserLeft, result+" The entrant in "+text.Listed(race.Spared)+
			" was left, as it could not be deleted or may be in use by now. It holds quota and may be billed until someone deletes it.")
	case t.Rule.Status == fleet.RaceFailed:
		return t.stop(fleet.ReasonNotGranted, result)
	case t.Rule.Status == fleet.RaceCancelled:
		return t.finish(fleet.ReasonCancelled, result)
	}
	return t.finish(fleet.ReasonWon, result)
}

// mustSpare reports whether a loser must be left for a person to delete: the author may not delete it,
// Google keeps refusing, or it has run so long that someone may be using it.
func (t *turn) mustSpare(e Entrant, live *fleet.Entry) bool {
	return t.store.Person(t.Rule.Author).Forbids(fleet.Delete, live) != nil ||
		len(e.Deletes) >= deleteTries && !worthRetrying(e.Deletes[0].Error) ||
		live.State.Stage == fleet.Up && t.now.Sub(live.StateSince) > maybeInUseAfter
}

func (t *turn) spare(e Entrant) {
	t.Rule.Race.Spared = append(slices.Clone(t.Rule.Race.Spared), e.Name.Zone)
}

// clearLoser returns what it waits for, which is nothing once the loser is gone or spared.
func (t *turn) clearLoser(ctx context.Context, e Entrant) (explanation, error) {
	in := " in " + e.Name.Zone + "."
	switch live := t.fleet.Find(e.Name); {
	case t.createPending(e):
		return explanation{fleet.ReasonNotListed, "Make sure that nothing is left" + in}, nil
	case !e.exists() && live != nil && e.Request == nil && e.Create != nil && e.Create.Status == fleet.StatusUnknown:
		t.spare(e) // the create's result is unknown, so this may be someone else's request
		return explanation{}, nil
	case !e.exists():
		return explanation{}, nil
	case live == nil || live.Key != e.Request.Key, t.stale(e.Name):
		return explanation{fleet.ReasonStale, "Wait for a fresh read of the loser" + in}, nil
	case live.Action != nil, live.State.Stage == fleet.Deleting:
		return explanation{fleet.ReasonDeletingLosers, "Finish deleting the loser" + in}, nil
	case t.actions.Refusal(live, fleet.Delete, true) != nil:
		return explanation{fleet.ReasonBusy, "Wait until Google is done " + live.State.InSentence() + " the loser" + in}, nil
	case t.held.applies():
		return t.held, nil
	case t.mustSpare(e, live):
		t.spare(e)
		return explanation{}, nil
	// The first retry is immediate: the state may only have changed under the delete, and the hardware is being billed.
	case len(e.Deletes) > 1 && t.now.Sub(e.Deletes[0].FinishedAt) < retryWait(len(e.Deletes)-1):
		return explanation{fleet.ReasonBackoff, "Try again to delete the loser" + in}, nil
	default:
		intent := t.intent(fleet.Delete, e.Name, live.CreateTime, "It did not win")
		intent.Force = live.HoldsHardware()
		_, err := t.actions.Submit(ctx, intent)
		if _, refused := fleet.AsRefusal(err); refused {
			err = nil // the request has just changed, so the next turn decides again
		}
		return explanation{fleet.ReasonDeletingLosers, "Finish deleting the loser" + in}, err
	}
}
