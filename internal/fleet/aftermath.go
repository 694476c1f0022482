package fleet

import (
	"slices"
	"strings"
)

// LeftEmpty reports a requeue that has, or may have, resized its group to 0, and did not succeed in resizing it back.
func (a *Action) LeftEmpty() bool {
	shrunk := a.Step == StepGrow || a.Step == StepShrink && a.Status == StatusUnknown
	return shrunk && a.Status.Finished() && a.Status != StatusSucceeded
}

// Aftermath says what an action that ended badly has changed all the same.
func (a *Action) Aftermath() string {
	switch left := a.partsLeft(); {
	case a.LostOriginal():
		return OriginalGone
	case a.LeftEmpty():
		return "The slice may be left with no VMs. Requeue it to bring it back."
	case len(left) > 0:
		return "These may be left behind, and can be deleted once no group uses them: " + strings.Join(left, ", ") + "."
	}
	return ""
}

// partsLeft are those that the action made or was to delete, and has not deleted.
func (a *Action) partsLeft() (left []string) {
	for i, call := range a.Plan {
		inDoubt := call.Doubted || i == a.At && a.Status == StatusUnknown
		switch {
		case call.Part == "":
		case call.Step == StepCreate && (call.Done || inDoubt):
			left = append(left, call.Part)
		case call.Step == StepDelete && call.Done:
			left = slices.DeleteFunc(left, func(part string) bool { return part == call.Part })
		case a.Verb == Delete && (a.At > 0 || a.Status == StatusUnknown):
			left = append(left, call.Part)
		}
	}
	return left
}

// SkippedParts say, in a sentence each, which parts were left in place and why.
func (p Plan) SkippedParts() (sentences []string) {
	for _, call := range p {
		if call.Part != "" && call.Skipped != "" {
			sentences = append(sentences, call.Part+" was left in place: "+call.Skipped)
		}
	}
	return sentences
}

// OnlyWaits reports a create that has made this resource, and now only follows its operation. A delete may cut that short.
func (a *Action) OnlyWaits(made *Resource) bool {
	return a.Step == StepCreate && a.At == len(a.Plan)-1 && a.Plan[a.At].Traced && made.Labels[ActionLabel] == a.ID
}
