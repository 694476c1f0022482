package fleet

import (
	"slices"
	"time"

	"tpuboard/internal/text"
)

// These limits keep asks from flooding anyone.
const (
	QuietAfterAnswer     = 12 * time.Hour
	QuietAfterWithdrawal = time.Hour
	MaxAsksPerDay        = 10 // by one person, counting those that they join
	// The most notifications of asks that one owner gets.
	MaxAskNoticesPerHour = 3
	MaxAskNoticesPerDay  = 10
)

// Asks are those that are not closed, or closed within AskShownFor, oldest first. A few may be older.
type Asks []*Ask

// Latest is the newest ask for an incarnation, or nil.
func (all Asks) Latest(r *Resource) *Ask {
	for _, a := range slices.Backward(all) {
		if a.Resource == r.Key {
			return a
		}
	}
	return nil
}

// Refusal says why a researcher cannot ask for a resource now, or join the ask for it. It is nil when they can.
func (all Asks) Refusal(e *Entry, person string, now time.Time) *Error {
	switch {
	case !e.CanBeAskedFor():
		return Errorf(WrongState, "%s is not running, so there is nothing to ask for.", e.Name.ID)
	case e.OwnedBy == person:
		return Errorf(WrongState, "%s is your own, so there is nobody to ask.", e.Name.ID)
	case e.Action != nil && e.Action.Verb == Delete:
		return Errorf(WrongState, "%s is already being deleted.", e.Name.ID)
	}
	if until, why := all.Latest(e.Resource).quietUntil(person); now.Before(until) {
		return Errorf(WrongState, "%s You can ask for it again at %s.", why, upToMinute(until))
	}
	var times []time.Time
	for _, a := range all {
		for _, asker := range a.Askers {
			if asker.Name == person && now.Sub(asker.Time) < text.Day {
				times = append(times, asker.Time)
			}
		}
	}
	if len(times) >= MaxAsksPerDay {
		next := slices.MinFunc(times, time.Time.Compare).Add(text.Day)
		return Errorf(RateLimit, "One person can ask %d times in 24 hours. You can ask again at %s.", MaxAsksPerDay, upToMinute(next))
	}
	return nil
}

func upToMinute(t time.Time) string {
	return text.UTCText(t.Add(time.Minute - time.Nanosecond).Truncate(time.Minute))
}

func (a *Ask) quietUntil(person string) (until time.Time, why string) {
	switch {
	case a == nil:
		return until, ""
	case a.Status == AskKept, a.Status == AskLeased:
		return a.Closed.Add(QuietAfterAnswer), a.Answer.By + " has answered an ask for it."
	case a.Status == AskWithdrawn:
		return a.Closed.Add(QuietAfterWithdrawal), "An ask for it has just been withdrawn."
	}
	for _, asker := range a.Askers {
		if asker.Name == person && !asker.Withdrawn.IsZero() {
			until = asker.Withdrawn.Add(QuietAfterWithdrawal)
		}
	}
	return until, "You have just withdrawn your ask."
}

// NoticesLeft is how many more notifications an owner may get now. The admins count as one owner, with an empty name.
func (all Asks) NoticesLeft(owner string, now time.Time) int {
	inHour, inDay := 0, 0
	for _, a := range all {
		age := now.Sub(a.Time())
		if !a.Notified || a.Owner != owner || age >= text.Day {
			continue
		}
		inDay++
		if age < time.Hour {
			inHour++
		}
	}
	return min(MaxAskNoticesPerHour-inHour, MaxAskNoticesPerDay-inDay)
}
