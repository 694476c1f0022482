package compute_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sourcetest"
)

// contractFixture is the simulator as the contract suite works it.
type contractFixture struct {
	*sim.Sim
	t *testing.T
	// novel respells the simulator's stopped v5p machines, as it has no words that are new to tpuboard.
	novel atomic.Bool
}

const novelState, novelMachine = "HIBERNATING_DEEPLY", "ct9z-novel"

func (f *contractFixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !f.novel.Load() {
		f.Sim.ServeHTTP(w, r)
		return
	}
	reply := httptest.NewRecorder()
	f.Sim.ServeHTTP(reply, r)
	maps.Copy(w.Header(), reply.Header())
	w.Header().Del("Content-Length")
	w.WriteHeader(reply.Code)
	respell := strings.NewReplacer(`"TERMINATED"`, `"`+novelState+`"`, `"FAILED"`, `"`+novelState+`"`, "ct5p-hightpu-4t", novelMachine)
	_, _ = io.WriteString(w, respell.Replace(reply.Body.String()))
}

func (f *contractFixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Error(err)
	}
}

// smallest is the size of a slice of two VMs, or of one VM.
func smallest(name fleet.Name) string {
	if name.Collection == fleet.Groups {
		return "v6e-8"
	}
	return "v6e-4"
}

func (f *contractFixture) Put(name fleet.Name, situation sourcetest.Situation) {
	seed := sim.ComputeSeed{Name: name.String(), Type: smallest(name)}
	switch situation {
	case sourcetest.Waiting:
		seed.Tier, seed.State = "flex-start", "waiting"
	case sourcetest.Ended:
		seed.Tier, seed.State = "spot", "preempted"
	}
	f.check(f.Compute.Put(seed))
	if situation == sourcetest.MaintenanceDue {
		f.check(f.Compute.ScheduleMaintenance(name.String(), 24*time.Hour))
	}
}

func (f *contractFixture) PutUnknown(name fleet.Name) (state, accelerator string) {
	f.novel.Store(true)
	seed, shape := sim.ComputeSeed{Name: name.String(), Type: "v5p-8", State: "stopped"}, computespec.ShapeOfVM(novelMachine)
	if name.Collection == fleet.Groups {
		seed.Type, shape = "v5p-16", computespec.ShapeOfSlice(novelMachine, "2x2x2")
	}
	f.check(f.Compute.Put(seed))
	if !strings.Contains(shape.Type, novelMachine) {
		f.t.Errorf("a new machine type is shown as %q", shape.Type)
	}
	return novelState, shape.Type
}

func (f *contractFixture) Remove(name fleet.Name) { f.check(f.Compute.Remove(name.String())) }

func (*contractFixture) Spec(name fleet.Name) fleet.RawSpec {
	return (&computespec.Spec{AcceleratorType: smallest(name), Tier: fleet.Spot}).Raw()
}

func (f *contractFixture) Break(fault sourcetest.Fault) (mend func()) {
	at, method := fault.At, "aggregatedList"
	injected := sim.Fault{Project: at.Project}
	switch fault.Kind {
	case sourcetest.ZoneUnreachable, sourcetest.ZoneHangs: // Google answers an aggregated list without a zone that is slow
		f.Compute.SetUnreachable(at.Project, at.Zone, true)
		return func() { f.Compute.SetUnreachable(at.Project, at.Zone, false) }
	case sourcetest.ListsFail:
		injected.Error = sim.Unavailable()
	case sourcetest.GetsFail:
		injected.Error, method = sim.Unavailable(), "get"
	case sourcetest.LaterPagesFail:
		injected.Error, injected.LaterPages = sim.Unavailable(), true
	case sourcetest.ListsHang:
		injected.Hold = f.t.Context().Done()
	case sourcetest.Unlisted:
		injected.Omit = at.String()
	default:
		f.t.Fatalf("no such fault: %s", fault.Kind)
	}
	inject := func(collection fleet.Collection) func() {
		injected.Method = "compute." + string(collection) + "." + method
		return f.Inject(injected)
	}
	mendGroups, mendVMs := inject(fleet.Groups), inject(fleet.Instances)
	return func() {
		mendGroups()
		mendVMs()
	}
}

func (f *contractFixture) Effects() (effects []sourcetest.Effect) {
	steps := map[string]fleet.Step{
		".insert": fleet.StepCreate, ".delete": fleet.StepDelete, ".reset": fleet.StepReset, ".performMaintenance": fleet.StepMaintain, ".resize": fleet.StepShrink,
	}
	for _, call := range f.Calls(sim.AnyCompute) {
		if !call.Applied {
			continue
		}
		step := steps[path.Ext(call.Method)]
		if step == fleet.StepShrink && call.Size != "0" {
			step = fleet.StepGrow
		}
		effects = append(effects, sourcetest.Effect{Step: step, On: call.Name})
	}
	return effects
}
