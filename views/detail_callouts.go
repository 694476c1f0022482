package views

import (
	"context"

	"github.com/a-h/templ"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// callout is something to say about a resource. Title stands for it while it is folded.
type callout struct {
	Title string
	Body  templ.Component
}

// callouts are in the order in which they matter. The details show the first, and fold the rest.
func (d Detail) callouts(ctx context.Context) (all []callout) {
	e := d.Entry
	if e.Request.Failure != nil && !d.actionTellsFailure() {
		all = append(all, callout{"Failed", failureCallout(e.Request.Failure, e.Name)})
	}
	if d.stateLeads() {
		all = append(all, callout{e.StateLabel(), stateCallout(d)})
	}
	if !e.Deleted() {
		all = append(all, problemsOf(ctx, e).shown().callouts(ctx, e)...)
	}
	if e.UseState(now(ctx)) == fleet.UseIdle {
		all = append(all, callout{idleBrief(e.Whole().Use), idleNotice(d)})
	}
	if e.Managed() {
		all = append(all, callout{"Change it in GKE", managedCallout(e)})
	}
	return all
}

func calloutTitles(callouts []callout) string {
	var titles []string
	for _, c := range callouts {
		titles = append(titles, c.Title)
	}
	return text.Listed(titles)
}

// stateLeads is false while it runs, and where a failure says more than the state.
func (d Detail) stateLeads() bool {
	e := d.Entry
	return e.Request.Failure == nil && (e.Deleted() || e.LacksNodes() || e.Phase() != fleet.Running)
}

func (d Detail) stateCalloutTone() string {
	switch e := d.Entry; {
	case e.Deleted():
		return "ended"
	case e.LacksNodes():
		return "bad"
	}
	return pillTone(d.Entry)
}

// leaseLeads reports a lease that is about to delete it.
func (d Detail) leaseLeads(ctx context.Context) bool {
	rule := d.lease()
	return rule != nil && rule.InForce() && rule.Lease.EndsSoon(now(ctx))
}

// triesAgain reports a rule that will ask for it again by itself.
func (d Detail) triesAgain() bool {
	return d.Rule != nil && d.Rule.InForce() || d.Race != nil && d.Race.Controls(d.Name)
}

// meaning explains the state. It guesses at a cause only where Google has given no reason.
func (d Detail) meaning(ctx context.Context) string {
	e := d.Entry
	switch ender := e.EndedBy(); {
	case e.InCompute():
		return computeMeaning(ctx, e)
	case e.LacksNodes():
		return "Google still lists it as active, but " + e.ShortfallText() + ". It is left out of the running total. Google may suspend or repair it. " + e.RequeueHint()
	case ender == "Google" && d.endReason() != "":
		return stateMeaning(ctx, e)
	case ender != "" && e.State.Cause == fleet.Preempted:
		return "Most likely a preemption. " + stateMeaning(ctx, e)
	case ender == "Google" && e.Tier == fleet.FlexStart:
		return "Most likely its run time was up. " + stateMeaning(ctx, e)
	case ender != "":
		return "It was ended by " + ender + ". " + stateMeaning(ctx, e)
	case e.State.HasFailed() && e.HoldsHardware():
		return stateMeaning(ctx, e) + " It still has " + text.Count(len(e.WorkingNodes()), "node") + "."
	}
	return stateMeaning(ctx, e)
}
