package views

import (
	"cmp"
	"context"

	"tpuboard/internal/fleet"
)

// What is particular to one of Google's APIs comes from that source's guide.

func advise(ctx context.Context, failure *fleet.Error, name fleet.Name) fleet.Advice {
	return frame(ctx).Guides.Advise(failure, name)
}

func explain(ctx context.Context, e *fleet.Entry, word string) string {
	return frame(ctx).Guides[e.Name.Source()].Explain(word)
}

func stateMeaning(ctx context.Context, e *fleet.Entry) string {
	if e.State.Word == "" {
		return "Google reports no state for it."
	}
	return cmp.Or(explain(ctx, e, e.State.Word), "Google reports a state that this version of tpuboard does not know.")
}

func symptomMeaning(ctx context.Context, node *fleet.Entry, symptom fleet.Symptom) string {
	if symptom.Type == "" {
		return "Google did not say what kind."
	}
	return cmp.Or(explain(ctx, node, symptom.Type), "This version of tpuboard does not know this symptom.")
}

func sshCommand(ctx context.Context, node *fleet.Entry, worker int) string {
	direct, _ := frame(ctx).Guides[node.Name.Source()].SSH(node.Resource, worker)
	return direct
}

func tunnelCommand(ctx context.Context, node *fleet.Entry, worker int) string {
	_, tunnel := frame(ctx).Guides[node.Name.Source()].SSH(node.Resource, worker)
	return tunnel
}
