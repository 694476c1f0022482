package views

import (
	"fmt"

	"tpuboard/internal/fleet"
)

// Confirm is the question before a verb is applied to one incarnation.
type Confirm struct {
	Verb  fleet.Verb
	Entry *fleet.Entry
	Key   string // makes a second press of the button harmless
	Back  string
	// Refusal ends the matter: there is then no button.
	Refusal *fleet.Error

	Typed                  string
	Force                  bool
	TypedFault, ForceFault string
}

// NeedsTypedID reports a verb that would end or reboot running hardware.
func (c Confirm) NeedsTypedID() bool { return c.Entry.HoldsHardware() }

func (c Confirm) offersForce() bool { return c.Verb == fleet.Delete && c.Entry.HoldsHardware() }

func (c Confirm) title() string { return fleet.Sentence(string(c.Verb)) + " " + c.Entry.Name.ID + "?" }

// consequence says what will be lost.
func (c Confirm) consequence() string {
	e := c.Entry
	switch {
	case c.Verb == fleet.Reset:
		return fmt.Sprintf("This hard-reboots the whole request: %s. Running programs and memory are lost. Disks are kept, and the startup script runs again.", e.Shape.Size())
	case e.State == fleet.Active:
		return fmt.Sprintf("This ends running hardware: %s. Running programs and boot disks are lost, and getting the hardware back means queueing again.", e.Shape.Size())
	case len(e.Nodes) > 0:
		return fmt.Sprintf("It still has %s, which may be doing work: %s. Deleting it may end them.", fleet.Count(len(e.Nodes), "node"), fleet.TotalShape(e.Nodes).Size())
	case e.State.Phase() == fleet.Waiting:
		return fmt.Sprintf("It loses its place in the queue for %s. Nothing is running.", e.Shape.Size())
	case e.State.Phase() == fleet.Dead && e.Shape.Known():
		return fmt.Sprintf("Nothing is running. This frees the quota that it holds: %s (%s).", fleet.Count(e.Shape.Cores, "core"), e.Shape.Size())
	}
	return "tpuboard sees no nodes for it. This frees the quota that it holds."
}
