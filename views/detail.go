package views

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// Detail is one request or node. Entry is nil when a create was submitted but the resource has not been seen.
type Detail struct {
	Name  fleet.Name
	Entry *fleet.Entry
	Spec  NodeSpec
	// Withheld is set for someone who may not see metadata values.
	Withheld bool
	// Gaps name what the most complete spec seen of a request may still lack.
	Gaps     []string
	Buttons  Buttons
	Queueing *Queueing
	Rule     *fleet.Rule // its keep-alive
	Race     *fleet.Rule
	// Ask is the current ask for it, if there is one. Asks are those of its lineage, newest first.
	Ask  *AskLine
	Asks []*fleet.Ask
	// Leases are newest first, and may have ended.
	Leases []*fleet.Rule
	// IdleCost is that of the time for which it has been idle.
	IdleCost capacity.Use
	UseOffer *UseOffer
	// Ties are its unmatched workers by the reason, and Unmatched is what reports in its zone and is tied to nothing.
	Ties      map[fleet.HostGap][]fleet.WorkerUse
	Unmatched fleet.UnmatchedUse
	// Superseded is set for an earlier incarnation of a name that has been used again.
	Superseded bool
	Timeline   []fleet.Event   // newest first
	Actions    []*fleet.Action // newest first
}

// latestAction is the last action aimed at this incarnation, or at making one.
func (d Detail) latestAction() *fleet.Action {
	i := slices.IndexFunc(d.Actions, (*fleet.Action).Accepted)
	if i < 0 || d.Superseded {
		return nil
	}
	action := d.Actions[i]
	if d.Entry != nil && action.Status.Finished() && action.FinishedAt.Before(d.Entry.CreateTime) {
		return nil // it was about an earlier incarnation
	}
	return action
}

// actionTellsFailure reports that the latest action ended with the resource's own failure, which is then shown once.
func (d Detail) actionTellsFailure() bool {
	action := d.latestAction()
	return action != nil && action.Status.Finished() && action.Error != nil && action.Error.Message == d.Entry.Request.Failure.Message
}

func (d Detail) meaning(ctx context.Context) string {
	e := d.Entry
	switch ender := e.EndedBy(); {
	case e.InCompute():
		return computeMeaning(ctx, e)
	case e.LacksNodes():
		return "Google still lists it as active, but " + e.ShortfallText() + ". It is left out of the running total. Google may suspend or repair it. " + e.RequeueHint()
	case ender != "" && e.State.Cause == fleet.Preempted:
		return "Google ended it, most likely by preemption. " + stateMeaning(ctx, e)
	case ender == "Google" && e.Tier == fleet.FlexStart:
		return "Google ended it, most likely as its run time was up. " + stateMeaning(ctx, e)
	case ender != "":
		return "It was ended by " + ender + ". " + stateMeaning(ctx, e)
	case e.State.HasFailed() && e.HoldsHardware():
		return stateMeaning(ctx, e) + " It still has " + text.Count(len(e.WorkingNodes()), "node") + "."
	}
	return stateMeaning(ctx, e)
}

func shapeText(shape fleet.Shape) string {
	text := shape.Type
	if shape.Topology != "" {
		text += " (" + strings.ReplaceAll(shape.Topology, "x", "×") + ")"
	}
	if shape.Slices > 1 {
		text = fmt.Sprintf("%d slices of %s", shape.Slices, text)
	}
	return text + " · " + shape.Size()
}

func reservationText(project, name string) string {
	if name == "" || tpuspec.ParseReservation(name).AnyOf(project) {
		return "Any in this project and zone"
	}
	return name
}

// workerView is one cell of a node's grid.
type workerView struct {
	fleet.Worker
	Index    int
	Symptoms []fleet.Symptom // current ones
	Tone     string
}

func workersOf(ctx context.Context, node *fleet.Entry) []workerView {
	tone := "idle"
	if node.State.Stage == fleet.Up && node.Node.Report.Level <= fleet.Fine && !isStale(ctx, node) && !node.Deleted() {
		tone = "ok"
	}
	workers := make([]workerView, max(len(node.Node.Workers), node.Shape.Workers))
	for i := range workers {
		worker := workerView{Index: i, Tone: tone}
		if i < len(node.Node.Workers) {
			worker.Worker = node.Node.Workers[i]
		}
		for _, symptom := range node.Node.Symptoms {
			if symptom.On(i) && symptom.Current(now(ctx)) {
				worker.Symptoms, worker.Tone = append(worker.Symptoms, symptom), "alarm"
			}
		}
		workers[i] = worker
	}
	return workers
}

func (w workerView) tooltip() string {
	parts := append([]string{fmt.Sprintf("Worker %d", w.Index)}, w.Addresses()...)
	for _, symptom := range w.Symptoms {
		parts = append(parts, symptom.Label)
	}
	return strings.Join(parts, " · ")
}

// symptomsOf splits a node's symptoms into those that still raise attention and history, each newest first.
func symptomsOf(ctx context.Context, node *fleet.Entry) (current, past []fleet.Symptom) {
	for _, symptom := range slices.SortedStableFunc(slices.Values(node.Node.Symptoms), func(a, b fleet.Symptom) int { return b.Time.Compare(a.Time) }) {
		if symptom.Current(now(ctx)) {
			current = append(current, symptom)
		} else {
			past = append(past, symptom)
		}
	}
	return current, past
}
