package sourcetest

import (
	"fmt"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func watchingBothProjects(r *rig) { r.options.Scope.Projects = []string{project, otherProject} }

func watchingNamedZones(r *rig) { r.options.Scope.Zones = r.Zones[:] }

// pollingQuickly is for the poller's own loops, which keep real time.
func pollingQuickly(r *rig) { r.options.Interval = 20 * time.Millisecond }

func inOtherProject(name fleet.Name) fleet.Name {
	name.Project = otherProject
	return name
}

func aHangingProjectDelaysNoOther(t *testing.T, s suite) {
	r := s.rig(t, pollingQuickly, watchingBothProjects)
	r.keepsReading(inOtherProject(r.name(0, "job")), r.name(0, "job"), ListsHang)
}

func aHangingZoneDelaysNoOther(t *testing.T, s suite) {
	r := s.rig(t, pollingQuickly, watchingNamedZones)
	r.keepsReading(r.name(1, "job"), r.name(0, "job"), ZoneHangs)
}

func aFailingWildcardGivesWayToZones(t *testing.T, s suite) {
	r := s.rig(t, pollingQuickly)
	r.keepsReading(r.name(1, "job"), r.name(0, "job"), WildcardFails, ZoneHangs)
}

// keepsReading wants one new resource after another to show up beside healthy, while the faults last.
func (r *rig) keepsReading(healthy, broken fleet.Name, faults ...FaultKind) {
	r.Fixture.Put(broken, Running)
	for _, kind := range faults {
		defer r.Fixture.Break(Fault{kind, broken})()
	}
	defer r.inBackground(r.poller(r.Reader).Run)()
	for i := range 3 {
		name := healthy.Sibling(healthy.Collection, fmt.Sprint("job-", i))
		r.Fixture.Put(name, Running)
		for began := time.Now(); r.find(name) == nil || r.stale(name); time.Sleep(5 * time.Millisecond) {
			if time.Since(began) > giveUpAfter {
				r.t.Fatalf("%s was never read", name)
			}
		}
	}
	if r.find(broken) != nil {
		r.t.Error("the fault held nothing up")
	}
	r.wantStale(broken, true, "while its lists hang")
}
