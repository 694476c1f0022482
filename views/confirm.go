package views

import (
	"fmt"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
)

// Confirm is the question before a verb is applied to one incarnation.
type Confirm struct {
	Verb  fleet.Verb
	Entry *fleet.Entry
	Key   string // makes a second press of the button harmless
	Back  string
	// Refusal, if set, is shown in place of the confirm button.
	Refusal *fleet.Error

	Typed                                           string
	Force                                           bool
	Nodes                                           []string // those ticked for maintenance
	Reason                                          string
	TypedFault, ForceFault, NodesFault, ReasonFault string
	NeedsTypedID, OffersForce                       bool
	// Gaps are what a requeue's spec may lack.
	Gaps []string
	// Terms holds the tier and timing inputs, when those of the request to requeue are no longer valid.
	Terms *Create
}

func (c Confirm) title() string {
	if c.releases() {
		return "Release " + c.Entry.Name.ID + "?"
	}
	if c.Verb == fleet.Maintain {
		return "Start maintenance on " + c.Entry.Name.ID + " now?"
	}
	return c.Verb.Label() + " " + c.Entry.Name.ID + "?"
}

// termInputs are the tier and timing inputs that a requeue asks for. The tier is left out unless it is unknown or invalid.
func (c Confirm) termInputs() group {
	var g group
	for _, in := range allInputs() {
		if c.asksFor(in.field) {
			g.inputs = append(g.inputs, in)
		}
	}
	return g
}

func (c Confirm) asksFor(field fleet.Field) bool {
	switch {
	case !slices.Contains(form.TermFields(), field):
		return false
	case field == fleet.FieldDeadline, c.Terms.Problems.Of(field) != "":
		return true
	case field == fleet.FieldStartAfter:
		return false
	case field == fleet.FieldRunTime && c.Terms.Draft.Text(field) != "":
		return true
	}
	// The remaining fields are the tier and those that depend on it.
	return c.Entry.Tier == fleet.UnknownTier || c.Terms.Problems.Of(fleet.FieldTier) != ""
}

// otherProblems are those that no input of this dialog can fix.
func (c Confirm) otherProblems() string {
	return slices.DeleteFunc(slices.Clone(c.Terms.Problems), func(p fleet.Problem) bool { return slices.Contains(form.TermFields(), p.Field) }).Error()
}

// consequence says what will be lost.
func (c Confirm) consequence() string {
	e := c.Entry
	if inCompute(e) {
		return computeConsequence(c.Verb, e)
	}
	switch c.Verb {
	case fleet.Reset:
		return fmt.Sprintf("This hard-reboots the whole request: %s. Running programs and memory are lost. Disks are kept, and the startup script runs again.", e.Shape.Size())
	case fleet.Requeue:
		if e.LacksNodes() {
			return forcedRequeueText(e)
		}
		return fmt.Sprintf("This deletes the ended request and asks again for the same: %s. Nothing is running.", e.Shape.Size())
	case fleet.Maintain:
		return "Each chosen node goes down at once, with all its workers, and its running programs are lost. A large slice can be away for hours."
	case fleet.Stop:
		return fmt.Sprintf("This shuts down %s. Running programs and memory are lost, and the boot disk is kept. Starting it again needs capacity in the zone.", e.Shape.Size())
	case fleet.Start:
		return fmt.Sprintf("This starts %s, which are billed from then on.", e.Shape.Size())
	}
	switch {
	case e.Name.HasWorkers():
		return fmt.Sprintf("This deletes the node: %s. Whatever runs on it and its boot disk are lost.", e.Shape.Size())
	case e.LacksNodes() && len(e.WorkingNodes()) == 0:
		return "It has no node that can work, but Google still lists it as active, so deleting it takes force. Its boot disks are lost."
	case e.State.Stage == fleet.Up:
		return fmt.Sprintf("This deletes running hardware: %s. Running programs and boot disks are lost, and getting the hardware back means queueing again.", e.Shape.Size())
	case e.HoldsHardware():
		return fmt.Sprintf("It still has %s, which may be doing work: %s. Deleting it may end them.",
			text.Count(len(e.WorkingNodes()), "node"), fleet.TotalShape(e.WorkingNodes()).Size())
	case e.State.Phase() == fleet.Waiting:
		return fmt.Sprintf("It loses its place in the queue for %s. Nothing is running.", e.Shape.Size())
	case e.State.Phase() == fleet.Dead && e.Shape.Known():
		return "Nothing is running. This frees the quota that it holds: " + quotaText(e.Shape) + "."
	}
	return "tpuboard sees no nodes for it. This frees the quota that it holds."
}

// quotaText is for one request of the Cloud TPU API, whose quota counts cores.
func quotaText(shape fleet.Shape) string {
	if shape.Cores == shape.Chips {
		return text.Count(shape.Chips, "chip")
	}
	return text.Count(shape.Chips, "chip") + " (" + text.Count(shape.Cores, "core") + ")"
}

func forcedRequeueText(e *fleet.Entry) string {
	sentence := fmt.Sprintf("Google still lists it as active, but %s. This deletes it with force and asks again for the same: %s.", e.ShortfallText(), e.Shape.Size())
	if working := e.WorkingNodes(); len(working) > 0 {
		sentence += fmt.Sprintf(" Whatever runs on the %s that it still has is lost.", text.Count(fleet.TotalShape(working).Chips, "chip"))
	}
	return sentence + " It goes to the back of the queue."
}
