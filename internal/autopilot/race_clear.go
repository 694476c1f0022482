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
	deleteTries     = 3
	maybeInUseAfter = time.Hour
)

// clearRound cancels all but the winner of a round that has been decided. Then the race ends, unless it is to race again.
func (t *turn) clearRound(ctx context.Context, entrants []entrant) error {
	race := &t.Rule.Race
	next, err := t.clearFormer(ctx, entrants)
	if err != nil {
		return err
	}
	var spared []string
	for _, e := range entrants {
		if e.Name == race.Winner || t.leavesAlone(e) {
			continue
		}
		waitsFor, err := t.clearLoser(ctx, e)
		if err != nil {
			return err
		}
		next = cmp.Or(next, waitsFor)
		if e.Option.Spared {
			spared = append(spared, e.Name.ID+" in "+e.Name.Zone)
		}
	}
	switch result := t.result(entrants); {
	case next.applies():
		return t.wait(next.reason, next.text)
	case len(spared) > 0:
		if t.Rule.Status == fleet.RuleRunning {
			t.Rule.Status = fleet.RaceFailed
		}
		if race.Again.On() {
			result += " It does not race again."
		}
		return t.stop(fleet.ReasonLoserLeft, result+" tpuboard left "+text.Listed(spared)+
			", as it could not be deleted or may be in use by now. It holds quota and may be billed until someone deletes it.")
	case t.Rule.Status == fleet.RuleRunning:
		return t.retryRound()
	case t.Rule.Status == fleet.RaceFailed:
		return t.stop(fleet.ReasonNotGranted, result)
	case t.Rule.Status == fleet.RaceCancelled:
		return t.finish(fleet.ReasonCancelled, result)
	case race.Again.On():
		race.Round.Cleared = true
		return t.wait(fleet.ReasonWatching, watchingWinner)
	default:
		return t.finish(fleet.ReasonWon, result)
	}
}

// leavesAlone reports a request that was there before the race, and that nothing has beaten.
func (t *turn) leavesAlone(e entrant) bool { return e.Option.Adopted && !t.Rule.Race.HasWinner() }

func (t *turn) result(entrants []entrant) string {
	result := "No option started."
	if t.Rule.Status == fleet.RaceCancelled {
		result = "It was cancelled."
	}
	for _, e := range entrants {
		if e.Name == t.Rule.Race.Winner {
			return e.Option.Shape.Label() + " in " + e.Name.Zone + " started first."
		}
		if e.Option.Status == fleet.OptionLeft && !e.Option.Spared {
			result += " " + e.Name.ID + " was there before the race, and is left as it is."
		}
	}
	return result
}

// clearFormer deletes the preempted winner of an earlier round, and returns what that waits for.
func (t *turn) clearFormer(ctx context.Context, entrants []entrant) (explanation, error) {
	round := t.Rule.Race.Round
	i := slices.IndexFunc(entrants, func(e entrant) bool { return e.Name == round.Former })
	if i < 0 || entrants[i].Create != nil {
		return explanation{}, nil
	}
	former, err := t.store.EntryByKey(ctx, round.FormerResource)
	if err != nil {
		return explanation{}, store.IgnoreNotFound(err)
	}
	e := entrant{Name: former.Name, Option: entrants[i].Option, Request: former, Deletes: entrants[i].earlier}
	if e.exists() && former.State.Phase() != fleet.Dead {
		spare(e) // someone has resized it back
		if t.Rule.Status == fleet.RuleRunning {
			t.Rule.Status = fleet.RaceCancelled // or its winner would be a second TPU
		}
	}
	return t.cancelOption(ctx, e, fleet.StillEnded, "It was preempted, and its race began again")
}

func (t *turn) clearLoser(ctx context.Context, e entrant) (explanation, error) {
	return t.cancelOption(ctx, e, "", "It was not the first to start")
}

// mustSpare reports whether an option must be left for a person to delete: the author may not delete it,
// Google keeps refusing, or it has run so long that someone may be using it.
func (t *turn) mustSpare(e entrant, live *fleet.Entry) bool {
	return t.store.Person(t.Rule.Author).Forbids(fleet.Delete, live) != nil ||
		len(e.Deletes) >= deleteTries && !worthRetrying(e.Deletes[0].Error) ||
		live.State.Stage == fleet.Up && t.now.Sub(live.StateSince) > maybeInUseAfter
}

func spare(e entrant) { e.Option.Spared, e.Option.Status = true, fleet.OptionLeft }

// noteLeftParts warns of a slice's template or policy that its delete, or its failed create, had to leave.
func (t *turn) noteLeftParts(e entrant) {
	race := &t.Rule.Race
	for _, action := range append([]*fleet.Action{e.Create}, e.Deletes...) {
		if action == nil {
			continue
		}
		for _, warning := range action.Plan.SkippedParts() {
			if !slices.Contains(race.Warnings, warning) {
				race.Warnings = append(race.Warnings, warning)
			}
		}
	}
}

// cancelOption returns what it waits for, which is nothing once the option is gone or spared.
func (t *turn) cancelOption(ctx context.Context, e entrant, promise fleet.Promise, reason string) (explanation, error) {
	option := " the option in " + e.Name.Zone + "."
	cancelling := explanation{fleet.ReasonDeletingLosers, "Finish cancelling" + option}
	switch live := t.fleet.Find(e.Name); {
	case e.Option.Spared:
		return explanation{}, nil
	case !t.watched(e.Name): // the settings have changed, so no read will come and no action goes on
		if e.exists() || t.createPending(e) {
			spare(e)
		}
		return explanation{}, nil
	case len(e.Deletes) > 0 && !e.Deletes[0].Status.Finished(): // a slice's template and policy go after it
		return cancelling, nil
	case t.createPending(e) && (!e.exists() || !e.Create.OnlyWaits(e.Request.Resource)):
		return explanation{fleet.ReasonNotListed, "Make sure that nothing is left of" + option}, nil
	case live != nil && e.Request == nil && e.Create != nil && e.Create.Status == fleet.StatusUnknown:
		spare(e) // the create's result is unknown, so this may be someone else's request
		return explanation{}, nil
	case !e.exists():
		t.noteLeftParts(e)
		return explanation{}, nil
	case live == nil || live.Key != e.Request.Key, t.stale(e.Name):
		return explanation{fleet.ReasonStale, "Wait for a fresh read of" + option}, nil
	case live.State.Stage == fleet.Deleting, live.Action != nil && live.Action.Verb == fleet.Delete:
		return cancelling, nil
	case t.actions.Refusal(live, fleet.Delete, true) != nil:
		return explanation{fleet.ReasonBusy, "Wait until Google is done " + live.State.InSentence() + option}, nil
	case t.held.applies():
		return t.held, nil
	case t.mustSpare(e, live):
		spare(e)
		return explanation{}, nil
	// The first retry is immediate: the state may only have changed under the delete, and the hardware is being billed.
	case len(e.Deletes) > 1 && t.now.Sub(e.Deletes[0].FinishedAt) < retryWait(len(e.Deletes)-1):
		return explanation{fleet.ReasonBackoff, "Try again to cancel" + option}, nil
	default:
		intent := t.intent(fleet.Delete, e.Name, live.CreateTime, reason)
		intent.Force, intent.Promise = live.HoldsHardware(), promise
		_, err := t.actions.Submit(ctx, intent)
		if _, refused := fleet.AsRefusal(err); refused {
			err = nil // the request has just changed, so the next turn decides again
		}
		return cancelling, err
	}
}
