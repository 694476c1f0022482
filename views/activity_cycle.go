package views

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// cycleSummary is a cycle in one line: how it began, what came between, and how it stands.
type cycleSummary struct {
	key             string
	beginning, tone string
	between         []string
	outcome         cycleOutcome
	who, reason     string
}

// cycleOutcome has a code for data-cycle. Its note is followed by the time since a moment, if that is set.
type cycleOutcome struct {
	code, label, tone string
	note              string
	since             time.Time
}

// summariseCycle takes the key from the first step, so that a row stays open while steps are added and it moves up.
func summariseCycle(c *fleet.Cycle) cycleSummary {
	s, first := cycleSummary{outcome: outcomeOf(c), between: cycleMiddle(c), who: cycleActor(c)}, c.First()
	if first.Action != nil {
		s.key, s.reason = first.Action.ID, first.Action.Reason
	} else {
		s.key = strconv.FormatInt(first.Event.Key, 10)
	}
	switch {
	case c.Kind == fleet.LossCycle:
		s.beginning, s.tone = lossText(c), "held"
	case c.Kind == fleet.DeleteCycle && first.Action != nil:
		s.beginning, s.tone = first.Action.Label(), "ended"
	case c.Kind == fleet.DeleteCycle:
		s.beginning, s.tone = fleet.Delete.Label(), "ended"
	case first.Action != nil && first.Action.Verb == fleet.Requeue:
		s.beginning, s.tone = "Requeued", "wait"
	default:
		s.beginning, s.tone = "Requested", "wait"
	}
	return s
}

// lossText reads "Preempted after 19h 04m".
func lossText(c *fleet.Cycle) string {
	end, after := c.First().Event, ""
	if c.Started != nil {
		switch ran := fleet.RanUntil(c.Started.Time, *end); {
		case ran == 0:
		case c.Started.Witnessed && end.Witnessed:
			after = " after " + text.Span(ran)
		default:
			after = " after at least " + text.Span(ran)
		}
	}
	if c.Cause() == fleet.ByGoogle {
		return "Ended" + after + ", not preempted"
	}
	return "Preempted" + after
}

// cycleMiddle says what was done, and how that went.
func cycleMiddle(c *fleet.Cycle) (parts []string) {
	switch {
	case c.Kind != fleet.LossCycle:
	case c.Retry != nil && c.Retry.RuleKind == fleet.RaceRule:
		parts = append(parts, "raced again")
	case c.Retry != nil && c.Retry.Verb == fleet.Start:
		parts = append(parts, "started")
	case c.Retry != nil && c.Retry.Status == fleet.StatusSucceeded, c.Created != nil:
		parts = append(parts, "requeued")
	}
	if c.Tries > 1 {
		parts = append(parts, text.Number(c.Tries)+" tries")
	}
	switch {
	case c.Back && !c.Queued.IsZero() && c.Latest.Witnessed:
		parts = append(parts, "waited "+text.Span(c.Latest.Time.Sub(c.Queued)))
	case c.Gone() && c.Failure != nil && c.Failure.ResourceKey == c.Latest.ResourceKey:
		parts = append(parts, strings.ToLower(c.Failure.Headline()))
	}
	return parts
}

func outcomeOf(c *fleet.Cycle) cycleOutcome {
	var down cycleOutcome
	if c.Kind == fleet.LossCycle {
		down.note, down.since = "down for", c.First().Time()
	}
	stands := func(code, label, tone string) cycleOutcome {
		return cycleOutcome{code, label, tone, down.note, down.since}
	}
	retry := c.Retry
	switch {
	case c.Back && c.Kind == fleet.LossCycle:
		return cycleOutcome{code: "back", label: "Running again", tone: "ok", note: "down " + text.Span(c.Latest.Time.Sub(down.since))}
	case c.Back:
		return cycleOutcome{code: "started", label: "Started", tone: "ok"}
	case c.Continued:
		return cycleOutcome{code: "continued", label: "Continued in a later row", tone: "idle"}
	case c.Kind == fleet.DeleteCycle && !c.Gone():
		return cycleOutcome{code: "deleting", label: fleet.Delete.Doing(), tone: "busy"}
	case c.Waiting():
		return cycleOutcome{"waiting", "Waiting", "wait", "for", c.Queued}
	case retry != nil && (!retry.Status.Finished() || c.AwaitsListing()):
		return stands("requeueing", retry.Verb.Doing(), "busy")
	case c.Gone() && c.Deleter != nil && c.Deleter.RuleKind == fleet.RaceRule && c.Kind == fleet.LossCycle:
		return cycleOutcome{code: "raced", label: "Deleted by its race", tone: "idle"}
	case c.Gone() && c.Deleter != nil && c.Deleter.RuleKind == fleet.RaceRule:
		return cycleOutcome{code: "cancelled", label: "Cancelled", tone: "idle"}
	case retry != nil && retry.Status == fleet.StatusUnknown && c.Deleter == nil:
		return cycleOutcome{code: "unknown", label: retry.Label() + ": outcome unknown", tone: "notice"}
	case retry != nil && retry.Error != nil && c.Deleter == nil:
		return cycleOutcome{code: "failed", label: retry.Label() + " failed", tone: "bad", note: retry.Error.Brief()}
	case c.Latest == nil:
		return cycleOutcome{code: "unknown", label: "Never listed by Google", tone: "idle"}
	case c.Gone():
		return cycleOutcome{code: "deleted", label: "Deleted", tone: "ended"}
	case c.Latest.State().HasFailed():
		return stands("failed", c.Latest.Headline(), "bad")
	case c.Kind == fleet.LossCycle:
		return cycleOutcome{"down", "Still down", "held", "for", down.since}
	}
	return stands("ended", c.Latest.Headline(), activityTone(*c.Latest))
}

// cycleActor is who did the thing that the row is about. It is empty if only Google has acted.
func cycleActor(c *fleet.Cycle) string {
	switch deleted := c.Kind == fleet.DeleteCycle || c.Kind == fleet.LossCycle && c.Gone(); {
	case deleted && c.Deleter != nil:
		return c.Deleter.By()
	case c.Retry != nil:
		return c.Retry.By()
	case deleted && c.Latest != nil:
		return eventActor(*c.Latest)
	case c.Created != nil:
		return eventActor(*c.Created)
	}
	return ""
}

// eventActor is Event.Who in the words of the pages.
func eventActor(e fleet.Event) string {
	return cmp.Or(e.By.Address(), map[fleet.Origin]string{fleet.FromDashboard: "tpuboard", fleet.FromOutside: "Outside tpuboard"}[e.Origin], string(e.Origin))
}
