package tpu_test

import (
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sourcetest"
)

// fixture is the simulator as the contract suite works it.
type fixture struct {
	*sim.Sim
	t *testing.T
}

func (f fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Error(err)
	}
}

func (f fixture) Put(name fleet.Name, situation sourcetest.Situation) {
	seed := sim.Seed{Name: name.String()}
	switch situation {
	case sourcetest.Waiting:
		// Nothing else here is of this family, so it alone lacks capacity.
		f.SetCapacity(name.Zone, "v5p", 0)
		seed.Type, seed.State = "v5p-8", "WAITING_FOR_RESOURCES"
	case sourcetest.Ended:
		seed.Tier, seed.State = "spot", "SUSPENDED"
	case sourcetest.Stopped:
		seed.State = "STOPPED"
	}
	f.check(f.Sim.Put(seed))
	if situation == sourcetest.MaintenanceDue {
		f.check(f.ScheduleMaintenance(name.Sibling(fleet.Nodes, name.ID).String(), 24*time.Hour))
	}
}

func (f fixture) PutUnknown(name fleet.Name) (state, accelerator string) {
	seed := sim.Seed{Name: name.String(), State: "HIBERNATING_DEEPLY", Type: "v9z-64"}
	f.check(f.Sim.Put(seed))
	return seed.State, seed.Type
}

func (f fixture) Remove(name fleet.Name) { f.check(f.Sim.Remove(name.String())) }

func (fixture) Spec(fleet.Name) fleet.RawSpec {
	return fleet.RawSpec(`{"spot": {}, "tpu": {"nodeSpec": [{"node": {"acceleratorType": "v6e-8", "runtimeVersion": "v2-alpha-tpuv6e"}}]}}`)
}

func (f fixture) Break(fault sourcetest.Fault) (mend func()) {
	at, method := fault.At, "list"
	injected := sim.Fault{Project: at.Project}
	switch fault.Kind {
	case sourcetest.ZoneUnreachable:
		f.SetUnreachable(at.Project, at.Zone, true)
		return func() { f.SetUnreachable(at.Project, at.Zone, false) }
	case sourcetest.ListsFail:
		injected.Error = sim.Unavailable()
	case sourcetest.GetsFail:
		injected.Error, method = sim.Unavailable(), "get"
	case sourcetest.LaterPagesFail:
		injected.Error, injected.LaterPages = sim.Unavailable(), true
	case sourcetest.WildcardFails:
		injected.Error, injected.Zone = sim.Unavailable(), fleet.AllZones
	case sourcetest.ListsHang:
		injected.Hold = f.t.Context().Done()
	case sourcetest.ZoneHangs:
		injected.Hold, injected.Zone = f.t.Context().Done(), at.Zone
	case sourcetest.Unlisted:
		injected.Omit = at.String()
	default:
		f.t.Fatalf("no such fault: %s", fault.Kind)
	}
	inject := func(collection fleet.Collection) func() {
		injected.Method = string(collection) + "." + method
		return f.Inject(injected)
	}
	mendRequests, mendNodes := inject(fleet.Requests), inject(fleet.Nodes)
	return func() {
		mendRequests()
		mendNodes()
	}
}

func (f fixture) Effects() (effects []sourcetest.Effect) {
	forced := map[string]bool{}
	for _, call := range f.Calls("") {
		if !call.Applied {
			continue
		}
		_, method, _ := strings.Cut(call.Method, ".")
		step := fleet.Step(method)
		switch {
		case strings.HasPrefix(method, "performMaintenance"):
			step = fleet.StepMaintain
		case step == fleet.StepDelete && forced[call.Name] && !call.Force:
			step = fleet.StepSweep // a forced delete can leave its request behind
		}
		forced[call.Name] = call.Force
		effects = append(effects, sourcetest.Effect{Step: step, On: call.Name})
	}
	return effects
}
