package views

import (
	"context"
	"net/url"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func computeConsoleURL(name fleet.Name) string {
	path := "/compute/instanceGroups/details/" + url.PathEscape(name.Zone) + "/"
	if name.HasWorkers() {
		path = "/compute/instancesDetail/zones/" + url.PathEscape(name.Zone) + "/instances/"
	}
	return console + path + url.PathEscape(name.ID) + "?" + url.Values{"project": {name.Project}}.Encode()
}

// nodePoolCommand shows a GKE pool. The same flags go with the commands that change it.
func nodePoolCommand(e *fleet.Entry) string {
	m := e.Manager
	words := []string{"gcloud", "container", "node-pools", "describe", m.Pool, "--cluster=" + m.Cluster, "--project=" + e.Name.Project}
	if m.Location != "" {
		words = append(words, "--location="+m.Location)
	}
	return text.ShellLine(words...)
}

func computeMeaning(ctx context.Context, e *fleet.Entry) string {
	switch {
	case e.LacksNodes():
		return "Google still lists it as active, but " + e.ShortfallText() + ". It is left out of the running total."
	case e.ScaledToZero():
		return "It has no VMs and asks for none, so it holds nothing."
	case e.State.Cause == fleet.UnknownCause:
		return "tpuboard found no operation that says why it ended. Google may keep those for only an hour."
	case e.State.Cause != "":
		return e.State.Cause.Meaning() + "."
	}
	return stateMeaning(ctx, e)
}

// hasGooglesWord is false for a group that rests without VMs, and for a VM that vanished as its create failed.
func hasGooglesWord(e *fleet.Entry) bool {
	return e.State.Word != "" && !e.ScaledToZero() && (e.Name.Collection != fleet.Instances || !e.Deleted() || !e.State.HasFailed())
}

func takesSSH(vm *fleet.Entry) bool {
	return !vm.Deleted() && vm.Phase() != fleet.Waiting && vm.Phase() != fleet.Dead
}

func entryShapeText(e *fleet.Entry) string {
	switch {
	case e.EmptyPool():
		return "A pool of " + e.Shape.Type + " VMs, with none at present"
	case e.Pool:
		return "A pool of " + text.Count(e.Shape.Slices, "independent "+e.Shape.Type+" VM") + " · " + e.Shape.Size()
	}
	return shapeText(e.Shape)
}

// firstWorker is a VM's only worker. It has no addresses until it has started.
func firstWorker(vm *fleet.Entry) fleet.Worker {
	if len(vm.Node.Workers) == 0 {
		return fleet.Worker{}
	}
	return vm.Node.Workers[0]
}

func vmTone(ctx context.Context, vm *fleet.Entry) string {
	switch level := vm.Trouble(now(ctx)); {
	case isStale(ctx, vm):
		return "idle"
	case level >= fleet.Notice:
		return levelTone(level)
	}
	return stateTone(vm.State)
}
