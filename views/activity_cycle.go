package views

import (
	"strings"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// cycleOutcome is how a cycle stands: a code for data-cycle, a label and a tone.
type cycleOutcome struct{ code, label, tone string }

func outcomeOf(c *fleet.Cycle) cycleOutcome {
	retry := c.Retry
	switch {
	case c.Back:
		return cycleOutcome{"back", "Running again", "ok"}
	case c.Waiting():
		return cycleOutcome{"waiting", "Waiting", "wait"}
	case retry != nil && !retry.Status.Finished():
		return cycleOutcome{"requeueing", "Requeueing", "busy"}
	case c.Gone() && c.Deleter != nil && c.Deleter.RuleKind == fleet.RaceRule:
		return cycleOutcome{"raced", "Raced again", "idle"}
	case retry != nil && retry.Status != fleet.StatusSucceeded && c.Deleter == nil:
		return cycleOutcome{"failed", retry.Label() + " failed", "bad"}
	case c.Gone():
		return cycleOutcome{"deleted", "Deleted", "ended"}
	case c.Latest.State().HasFailed():
		return cycleOutcome{"failed", c.Latest.Headline(), "bad"}
	}
	return cycleOutcome{"down", "Still down", "held"}
}

// cycleBeginning reads "Preempted after 19h 04m".
func cycleBeginning(c *fleet.Cycle) string {
	end, label := c.Preemption(), "Preempted"
	if end.Cause == fleet.ByGoogle {
		label = "Ended by Google"
	}
	if c.Started == nil {
		return label
	}
	ran := fleet.RanUntil(c.Started.Time, *end)
	switch {
	case ran == 0:
		return label
	case !c.Started.Witnessed || !end.Witnessed:
		return label + " after at least " + text.Span(ran)
	}
	return label + " after " + text.Span(ran)
}

// cycleResponse says what was done about it, and by whom. Both are empty if nothing was.
func cycleResponse(c *fleet.Cycle) (what, who string) {
	var did []string
	switch {
	case c.Retry != nil:
		did, who = append(did, map[fleet.Verb]string{fleet.Requeue: "requeued", fleet.Create: "made again", fleet.Start: "started"}[c.Retry.Verb]), c.Retry.By()
		if c.Tries > 1 {
			did = append(did, text.Number(c.Tries)+" tries")
		}
	case c.Created != nil:
		did, who = append(did, "made again"), c.Created.Who()
	}
	switch {
	case c.Gone() && c.Deleter != nil:
		who = c.Deleter.By()
	case c.Gone() && c.Retry == nil:
		who = c.Latest.Who()
	case c.Back && !c.Queued.IsZero():
		did = append(did, "waited "+text.Span(c.Latest.Time.Sub(c.Queued)))
	}
	return strings.Join(did, ", "), who
}
