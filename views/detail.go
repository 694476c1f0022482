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
	Rule     *fleet.Rule // its auto-requeue
	Race     *fleet.Rule
	// Ask is the current ask for it, if there is one. Asks are those of its lineage, newest first.
	Ask  *AskLine
	Asks []*fleet.Ask
	// Leases are newest first, and may have ended.
	Leases []*fleet.Rule
	// IdleCost is that of the time for which it has been idle.
	IdleCost capacity.Use
	// HourlyCost is zero unless it runs.
	HourlyCost capacity.Use
	// Worker is the key of the worker that the URL chooses, if any.
	Worker string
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

// sizeText is the type and the chips, for the line under the name.
func sizeText(e *fleet.Entry) string {
	if !e.Shape.Known() || e.EmptyPool() {
		return e.Shape.Type
	}
	return e.Shape.Label() + " · " + text.Count(e.Shape.Chips, "chip")
}

// runtime is empty for Compute Engine.
func (s NodeSpec) runtime() string {
	if i := slices.IndexFunc(s.Fields, func(f specField) bool { return f.Label == runtimeLabel }); i >= 0 {
		return s.Fields[i].Value
	}
	return ""
}

func reservationText(project, name string) string {
	if name == "" || tpuspec.ParseReservation(name).AnyOf(project) {
		return "Any in this project and zone"
	}
	return name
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
