package autopilot

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

func (t *turn) declareWinner(ctx context.Context, winner *fleet.Entry, entrants []entrant) error {
	t.Rule.Status, t.Rule.Race.Winner = fleet.RaceWon, winner.Name
	t.noteOptions(entrants)
	if err := cmp.Or(t.keepWinner(ctx, winner), t.leaseWinner(ctx, winner)); err != nil {
		return err
	}
	return t.wait(fleet.ReasonDeletingLosers, "Cancel the other options.")
}

// keepWinner gives the winner the keep-alive of the request that it replaces, or the one that was asked for. A race that races again ends them all.
func (t *turn) keepWinner(ctx context.Context, winner *fleet.Entry) error {
	race := t.Rule.Race
	terms, err := t.DefaultTerms(ctx, winner)
	if err != nil {
		return err
	}
	wanted, alreadyKept := race.KeepWinner, false
	for _, option := range race.Options {
		switch kept, err := t.store.RuleInForce(ctx, fleet.KeepAliveRule, option.Target.String()); {
		case store.IgnoreNotFound(err) != nil:
			return err
		case err != nil:
		case option.Target == winner.Name && !race.Again.On():
			alreadyKept = true
		case option.Target == winner.Name, option.Adopted:
			wanted, terms.Until, terms.PerHour, terms.PerDay = true, kept.KeepAlive.Until, kept.KeepAlive.PerHour, kept.KeepAlive.PerDay
			t.otherChanges = append(t.otherChanges, t.endKeepAlive(kept, fleet.ReasonReplaced, "The race for "+race.RequestID+" has taken over."))
		}
	}
	if wanted && !alreadyKept && !race.Again.On() {
		t.otherChanges = append(t.otherChanges, newKeepAlive(t.Rule.Author, terms, t.now))
	}
	return nil
}

// leaseWinner gives the winner the lease of the request that it replaces, or else the one that was asked for with the race.
func (t *turn) leaseWinner(ctx context.Context, winner *fleet.Entry) error {
	race := t.Rule.Race
	var followed *fleet.Rule
	for _, option := range race.Options {
		switch lease, err := t.store.RuleInForce(ctx, fleet.LeaseRule, option.Target.String()); {
		case store.IgnoreNotFound(err) != nil:
			return err
		case err != nil:
		case option.Target == winner.Name && !race.Succeeds(winner.Name):
			return nil
		case option.Target == winner.Name, race.Succeeds(option.Target) && followed == nil:
			followed = lease
		}
	}
	if followed != nil {
		t.moveLease(followed, winner)
		return nil
	}
	if race.LeaseUntil.IsZero() || race.Round.Number > 1 { // by then, someone has removed it
		return nil
	}
	return t.setLease(ctx, winner, race.LeaseUntil)
}

func (t *turn) moveLease(rule *fleet.Rule, winner *fleet.Entry) {
	lease := &turn{Pilot: t.Pilot, RuleChange: store.RuleChange{Rule: rule, Actor: automatic}, now: t.now}
	if from := rule.Lease.Target; from != winner.Name {
		lease.MovedFrom = from
		lease.noteChange("The lease followed the race for " + t.Rule.Title() + " here")
	}
	if t.store.Person(rule.Author).CheckAccess(winner) != nil { // the lease would end, and leave the winner without one
		rule.Author = t.Rule.Author
	}
	rule.Project, rule.Lease.Target, rule.Lease.Resource = winner.Name.Project, winner.Name, winner.Key
	t.otherChanges = append(t.otherChanges, lease.RuleChange)
}

func (t *turn) setLease(ctx context.Context, winner *fleet.Entry, until time.Time) error {
	lease, err := t.newLease(ctx, uuid.NewString(), winner)
	if err != nil {
		return err
	}
	// Only an owner's own short lease is its own warning. Any other that a slow race has eaten into gets the full hour.
	ownShort := winner.OwnedBy == t.Rule.Author && until.Sub(t.Rule.Made) <= fleet.LeaseWarning && until.After(t.now)
	if earliest := t.now.Add(fleet.LeaseWarning); !ownShort && until.Before(earliest) {
		until = earliest
	}
	lease.setEnd(t.Rule.Author, "Set a lease until", until)
	t.otherChanges = append(t.otherChanges, lease.RuleChange)
	return nil
}
