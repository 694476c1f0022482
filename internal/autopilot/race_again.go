package autopilot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const watchingWinner = "Race again if the winner is preempted."

// DefaultAgain is the terms on which a race races again, unless someone says otherwise.
func DefaultAgain(now time.Time) fleet.Again {
	return fleet.Again{Until: now.Add(DefaultLife), PerHour: DefaultPerHour, PerDay: DefaultPerDay}
}

// watchWinner stops for the same reasons as a keep-alive. Where that would requeue, it starts a new round.
func (t *turn) watchWinner(ctx context.Context) (err error) {
	race := &t.Rule.Race
	if !t.watched(race.Winner) {
		return t.wait(fleet.ReasonStale, "Wait until the winner's project and zone are watched again.")
	}
	option := race.Option(race.Winner)
	if option.Resource, err = t.followResource(ctx, race.Winner, option.Resource); err != nil {
		return err
	}
	winner, live := t.subject, t.fleet.Find(race.Winner)
	switch {
	case winner == nil:
		return t.stop(fleet.ReasonDeleted, "Its winner was deleted.")
	case !winner.Deleted() && (live == nil || live.Key != winner.Key):
		return nil // the database shows a change a moment before the snapshot does
	case !t.now.Before(race.Again.Until):
		return t.stop(fleet.ReasonEndDate, "It reached its end date. Whatever is running stays up.")
	case t.mayYetMake():
		return t.wait(fleet.ReasonRequeuing, "A requeue is under way.")
	case t.stale(race.Winner):
		return t.wait(fleet.ReasonStale, "Wait until the winner's zone can be read again.")
	case live != nil && live.Key != winner.Key:
		return t.stop(fleet.ReasonReplaced, "Something else deleted its winner and made it again.")
	case winner.Deleted() && !winner.Vanished() && !t.lostByRequeue():
		return t.stop(fleet.ReasonDeleted, "Its winner was deleted.")
	}
	switch barred := t.store.Person(t.Rule.Author).CheckAccess(winner); {
	case barred != nil && winner.OwnedBy != t.Rule.Author:
		return t.stop(fleet.ReasonOwnerChanged, "Its winner now belongs to "+cmp.Or(winner.OwnedBy, "nobody")+".")
	case barred != nil:
		return t.stop(fleet.ReasonNoRights, barred.Message)
	case winner.Deleted() && t.lostByRequeue():
		if t.roundDue(time.Time{}) {
			t.beginRound(winner.Name, winner.Key)
		}
		return nil
	case winner.Deleted(), winner.State.Stage == fleet.Ended:
		return t.replaceWinner(ctx, winner)
	case t.held.applies():
		return t.wait(t.held.reason, t.held.text)
	case winner.LacksNodes():
		return t.wait(fleet.ReasonAwaitingSuspension, "Wait for Google to suspend the winner. It is still listed as active, although "+winner.ShortfallText()+".")
	}
	return t.wait(fleet.ReasonWatching, watchingWinner)
}

// lostByRequeue reports a requeue by hand that deleted the winner, and was then refused for a reason that may pass.
func (t *turn) lostByRequeue() bool {
	return t.requeue != nil && t.requeue.LostOriginal() && t.requeue.Status == fleet.StatusFailed && worthRecreating(t.requeue.Error)
}

// replaceWinner is for a winner that has ended.
func (t *turn) replaceWinner(ctx context.Context, winner *fleet.Entry) error {
	actions, err := t.store.ActionsOn(ctx, winner.Name, maxFiled)
	if err != nil {
		return err
	}
	for _, a := range slices.Backward(actions) {
		switch {
		case !a.Accepted(), a.Status == fleet.StatusFailed, !a.CreateTime.Equal(winner.CreateTime):
		case a.Verb == fleet.Delete && winner.Deleted():
			return t.stop(fleet.ReasonDeleted, "Its winner was deleted.")
		case a.Verb == fleet.Requeue:
			t.requeue = a
		}
	}
	if t.mayYetMake() || winner.Name.RequeuedInPlace() && t.awaitsResize(winner) {
		return t.wait(fleet.ReasonRequeuing, "A requeue is under way.")
	}
	why, err := t.whyNotRequeue(ctx, winner)
	if err != nil {
		return err
	}
	terms, err := t.DefaultTerms(ctx, winner)
	again := t.Rule.Race.Again
	switch refusal := t.actions.Refusal(winner, fleet.Requeue, false); {
	case err != nil:
		return err
	case why.reason == fleet.ReasonEndedByUnknown && t.mayLearnCause(winner):
		return t.wait(fleet.ReasonAwaitingCause, "Wait for Google to say why the winner ended.")
	case why.applies():
		return t.stop(why.reason, why.text)
	case winner.Emptied:
		return t.stop(fleet.ReasonEndedByPerson, "Someone resized its winner to 0.")
	case refusal != nil && winner.Action == nil && winner.HoldsHardware():
		return t.wait(fleet.ReasonNodesRemain, refusal.Message)
	case refusal != nil:
		return t.wait(fleet.ReasonBusy, refusal.Message)
	case winner.Lineage.Protected:
		terms.Until, terms.PerHour, terms.PerDay = again.Until, again.PerHour, again.PerDay
		t.otherChanges = append(t.otherChanges, newKeepAlive(t.Rule.Author, terms, t.now))
		return t.finish(fleet.ReasonProtected, "Its winner is protected, so a race cannot delete it. It is requeued in its own zone instead, on the same terms.")
	case t.roundDue(winner.StateSince.Add(max(again.Grace, terms.Grace))):
		t.beginRound(winner.Name, winner.Key)
	}
	return nil
}

func (t *turn) roundDue(graceEnds time.Time) bool {
	race := t.Rule.Race
	return t.dueAfter("Race again", race.Round.Restarts, race.Again.PerHour, race.Again.PerDay, graceEnds)
}

// worthAnotherRound is for a round that every option has dropped out of. As with a keep-alive, only what has once run is tried
// for again, and not after a person has deleted an option or the wait has run out.
func (t *turn) worthAnotherRound() bool {
	race := t.Rule.Race
	mayPass := func(o fleet.RaceOption) bool { return worthRecreating(o.Refusal) || o.Refusal.Kind == fleet.OverLimit }
	deleted := func(o fleet.RaceOption) bool { return fleet.IsKind(o.Refusal, fleet.NotFound) && !o.Refusal.Upstream }
	return race.Again.On() && race.Round.Number > 1 && t.now.Before(race.Deadline) &&
		slices.ContainsFunc(race.Options, mayPass) && !slices.ContainsFunc(race.Options, deleted)
}

// retryRound follows a lost round, once its options are gone.
func (t *turn) retryRound() error {
	race := t.Rule.Race
	if !t.now.Before(race.Again.Until) {
		t.Rule.Status = fleet.RaceFailed
		return t.stop(fleet.ReasonEndDate, "It reached its end date before an option started again.")
	}
	if t.roundDue(time.Time{}) {
		t.beginRound(race.Round.Former, race.Round.FormerResource)
	}
	return nil
}

// beginRound is stored before anything of the new round is filed.
func (t *turn) beginRound(former fleet.Name, formerResource int64) {
	race := &t.Rule.Race
	last := race.Round
	race.Winner, race.Deadline = fleet.Name{}, t.now.Add(race.Deadline.Sub(last.Began))
	race.Round = fleet.Round{
		Number: last.Number + 1, Began: t.now, Former: former, FormerResource: formerResource,
		Restarts: append([]time.Time{t.now}, last.Restarts[:min(len(last.Restarts), MaxPerDay)]...),
	}
	if len(t.filed) > 0 {
		race.Round.AfterAction = t.filed[0].Key
	}
	for i, o := range race.Options {
		race.Options[i] = fleet.RaceOption{Target: o.Target, Spec: o.Spec, Shape: o.Shape, Tier: o.Tier, After: o.After, Status: fleet.OptionDelayed}
	}
	t.Rule.Status, t.What = fleet.RuleRunning, fmt.Sprintf("Began round %d of the race for %s", race.Round.Number, t.Rule.Title())
	_ = t.wait(fleet.ReasonRacing, racing)
}
