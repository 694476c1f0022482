package views

import (
	"fmt"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// computeNoun is what a confirmation calls a resource of Compute Engine.
func computeNoun(e *fleet.Entry) string {
	switch {
	case e.Name.HasWorkers():
		return "VM"
	case e.Pool:
		return "group"
	}
	return "slice"
}

// computeConsequence says what will be lost of a VM, a slice or a pool.
func computeConsequence(verb fleet.Verb, e *fleet.Entry) string {
	size := e.Shape.Size()
	switch {
	case verb == fleet.Reset:
		return fmt.Sprintf("This hard-reboots the VM: %s. Running programs and memory are lost. Disks are kept, and the startup script runs again.", size)
	case verb == fleet.Maintain && e.Name.HasWorkers():
		return fmt.Sprintf("The VM goes down at once: %s. Its running programs are lost.", size)
	case verb == fleet.Maintain && e.Pool:
		return "Each chosen VM goes down at once, and its running programs are lost."
	case verb == fleet.Maintain:
		return fmt.Sprintf("Each chosen VM goes down at once, and Google may take the whole slice down with it: %s. Running programs are lost. A large slice can be away for hours.", size)
	case verb == fleet.Requeue:
		return computeRequeueText(e)
	}
	return computeDeleteText(e)
}

func computeRequeueText(e *fleet.Entry) string {
	size, working := e.Shape.Size(), e.WorkingNodes()
	switch {
	case e.Deleted():
		return fmt.Sprintf("Google has deleted the VM. This asks again for the same: %s.", size)
	case e.Name.HasWorkers():
		return fmt.Sprintf("This deletes the ended VM with its boot disk, and asks again for the same: %s. Nothing is running.", size)
	case len(working) > 0:
		return fmt.Sprintf("This resizes the slice to 0 and back: %s. Whatever runs on the %s that it still has is lost, and so are its boot disks.",
			size, text.Count(fleet.TotalShape(working).Chips, "chip"))
	}
	return fmt.Sprintf("This resizes the slice to 0 and back, which asks again for %s. Nothing is running. Its boot disks are lost.", size)
}

func computeDeleteText(e *fleet.Entry) string {
	noun, size, working := computeNoun(e), e.Shape.Size(), e.WorkingNodes()
	switch {
	case e.State.Phase() == fleet.Dead && len(working) > 0:
		return fmt.Sprintf("It still has %s, which may be doing work: %s. Deleting the %s ends them.", text.Count(len(working), "VM"), fleet.TotalShape(working).Size(), noun)
	case e.HoldsHardware():
		return fmt.Sprintf("This deletes the %s: %s. Running programs and boot disks are lost, and getting the hardware back means asking again.", noun, size)
	case e.State.Phase() == fleet.Waiting:
		return fmt.Sprintf("This cancels the %s's wait for %s. Nothing is running.", noun, size)
	}
	return fmt.Sprintf("Nothing is running. This deletes the %s (%s), with any boot disk that it still has.", noun, size)
}

// countOf counts entries by the noun that they share.
func countOf(count int, entries ...[]*fleet.Entry) string {
	noun := ""
	for _, some := range entries {
		for _, e := range some {
			own := fleet.Requests.Noun()
			if e.Name.Source() == fleet.ComputeSource {
				own = computeNoun(e)
			}
			if noun != "" && noun != own {
				return text.Count(count, "resource")
			}
			noun = own
		}
	}
	return text.Count(count, noun)
}

func inCompute(e *fleet.Entry) bool { return e.Name.Source() == fleet.ComputeSource }

// keepAliveText says when a keep-alive acts, and how.
func keepAliveText(e *fleet.Entry) string {
	switch {
	case e.Name.RequeuedInPlace():
		return "When it is preempted, tpuboard resizes the slice to 0 and back. Its VMs get new names."
	case inCompute(e):
		return "When it is preempted, or fails for lack of capacity, tpuboard makes the VM again with the same settings and name."
	}
	return "When it is preempted, or fails for lack of capacity or with an internal error, tpuboard requeues it with the same settings and node names."
}
