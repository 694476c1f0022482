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
	// overtime is how long past the deadline Google gets to end a wait by itself.
	overtime     = 5 * time.Minute
	deleteTries  = 3
	movedInAfter = time.Hour
)

// race stores a result in one turn and acts on it in the next, so that no crash can make a second winner.
func (t *turn) race(ctx context.Context) error {
	entrants, err := t.Entrants(ctx, t.Rule)
	if err != nil {
		return err
	}
	if race := &t.Rule.Race; race.Shape.Type == "" { // an earlier release stored none
		summary, _ := t.actions.Specs(entrants[0].Name).Check(entrants[0].Name, race.Spec, t.now)
		race.Shape = summary.Shape
	}
	if t.Rule.Status != fleet.RuleRunning {
		return t.clearLosers(ctx, entrants)
	}
	if winner := t.leader(entrants); winner != nil {
		return t.declareWinner(ctx, winner)
	}
	if !slices.ContainsFunc(entrants, t.stillIn) {
		t.Rule.Status = fleet.RaceFailed
		return t.wait("Delete what is left of its entrants.")
	}
	for _, e := range entrants {
		if e.Create == nil {
			if err := t.enter(ctx, e.Name); err != nil {
				return err
			}
		}
	}
	return t.wait(racing)
}

func (t *turn) enter(ctx context.Context, name fleet.Name) error {
	intent := t.intent(fleet.Create, name, time.Time{}, "")
	intent.Spec, _ = t.actions.Specs(name).ForRace(t.Rule.Race, name, t.Rule.Made) // a race with problems never starts
	return t.actions.SubmitOrRecord(ctx, intent)
}

// leader is the entrant that was seen active first, and among equals the one whose zone was named first.
func (t *turn) leader(entrants []Entrant) (first *fleet.Entry) {
	for _, e := range entrants {
		if e.exists() && e.Request.State.Stage == fleet.Up && !e.Request.LacksNodes() && !t.stale(e.Name) && (first == nil || e.Request.StateSince.Before(first.StateSince)) {
			first = e.Request
		}
	}
	return first
}

func (t *turn) unsettled(e Entrant) bool {
	return e.Create != nil && (!e.Create.Status.Finished() || t.mayYetAppear(e.Create))
}

func (t *turn) stillIn(e Entrant) bool {
	switch {
	case e.Create == nil:
		return true
	case e.Request == nil:
		return e.Create.Status != fleet.StatusFailed && t.unsettled(e)
	case e.Request.Deleted():
		return false
	case t.stale(e.Name):
		return true
	case e.Request.Shortfall == fleet.NodesPreempted:
		return false
	case e.Request.State.InQueue():
		return t.now.Before(t.Rule.Race.Deadline.Add(overtime))
	}
	return e.Request.State.Phase() != fleet.Dead
}

func (t *turn) declareWinner(ctx context.Context, winner *fleet.Entry) error {
	t.Rule.Status, t.Rule.Race.Winner = fleet.RaceWon, winner.Name.Zone
	_, err := t.store.RuleInForce(ctx, fleet.KeepAliveRule, winner.Name.String())
	if store.IgnoreNotFound(err) != nil {
		return err
	}
	if alreadyKept := err == nil; t.Rule.Race.KeepWinner && !alreadyKept {
		terms, err := t.DefaultTerms(ctx, winner)
		if err != nil {
			return err
		}
		t.also = append(t.also, newKeepAlive(t.Rule.Author, terms, t.now))
	}
	return t.wait("Delete the losers.")
}

func (t *turn) cancel(ctx context.Context) error {
	entrants, err := t.Entrants(ctx, t.Rule)
	switch {
	case err != nil:
		return err
	case t.Rule.Status == fleet.RaceCancelled, t.Rule.Status == fleet.RaceFailed:
		return nil
	case t.Rule.Status == fleet.RaceWon, t.leader(entrants) != nil:
		return fleet.Errorf(fleet.WrongState, "That race has been won. To give up the hardware, delete its winner.")
	}
	t.Rule.Status, t.What = fleet.RaceCancelled, "Cancelled the zone race for "+t.Rule.Title()
	return t.wait("Delete its entrants.")
}

func (t *turn) clearLosers(ctx context.Context, entrants []Entrant) error {
	race, next := &t.Rule.Race, ""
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
	if next != "" {
		return t.wait(next)
	}
	race.Spec = nil // it holds metadata, and has served its purpose
	result := map[fleet.RuleStatus]string{fleet.RaceWon: race.Winner + " won.", fleet.RaceFailed: "No zone granted it.", fleet.RaceCancelled: "It was cancelled."}[t.Rule.Status]
	switch {
	case len(race.Spared) > 0:
		return t.stop(result + " The entrant in " + text.Listed(race.Spared) +
			" was left, as it could not be deleted or may be in use by now. It holds quota and may be billed until someone deletes it.")
	case t.Rule.Status == fleet.RaceFailed:
		return t.stop(result)
	}
	return t.finish(result)
}

// mustSpare gives a loser up to people: we may not delete it, Google will not, or it has run long enough for someone to have moved in.
func (t *turn) mustSpare(e Entrant, live *fleet.Entry) bool {
	return t.store.Person(t.Rule.Author).Forbids(fleet.Delete, live) != nil ||
		len(e.Deletes) >= deleteTries && !worthRetrying(e.Deletes[0].Error) ||
		live.State.Stage == fleet.Up && t.now.Sub(live.StateSince) > movedInAfter
}

func (t *turn) spare(e Entrant) {
	t.Rule.Race.Spared = append(slices.Clone(t.Rule.Race.Spared), e.Name.Zone)
}

// clearLoser returns what it waits for, which is nothing once the loser is gone or spared.
func (t *turn) clearLoser(ctx context.Context, e Entrant) (string, error) {
	in := " in " + e.Name.Zone + "."
	switch live := t.fleet.Find(e.Name); {
	case t.unsettled(e):
		return "Make sure that nothing is left" + in, nil
	case !e.exists() && live != nil && e.Request == nil && e.Create != nil && e.Create.Status == fleet.StatusUnknown:
		t.spare(e) // it may be ours, or not
		return "", nil
	case !e.exists():
		return "", nil
	case live == nil || live.Key != e.Request.Key, t.stale(e.Name):
		return "Wait for a fresh read of the loser" + in, nil
	case live.Action != nil, live.State.Stage == fleet.Deleting:
		return "Finish deleting the loser" + in, nil
	case t.actions.Refusal(live, fleet.Delete, true) != nil:
		return "Wait until Google is done " + live.State.InSentence() + " the loser" + in, nil
	case t.held != "":
		return t.held, nil
	case t.mustSpare(e, live):
		t.spare(e)
		return "", nil
	// A delete that met another state than we saw is no reason to let hardware bill on.
	case len(e.Deletes) > 1 && t.now.Sub(e.Deletes[0].FinishedAt) < retryWait(len(e.Deletes)-1):
		return "Try again to delete the loser" + in, nil
	default:
		intent := t.intent(fleet.Delete, e.Name, live.CreateTime, "It did not win")
		intent.Force = live.HoldsHardware()
		_, err := t.actions.Submit(ctx, intent)
		if _, refused := fleet.AsRefusal(err); refused {
			err = nil // it changed just now, and the next turn sees how
		}
		return "Finish deleting the loser" + in, err
	}
}
