package autopilot_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
)

func vmNamed(zone, id string) fleet.Name { return named(zone, id).Sibling(fleet.Instances, id) }

func sliceNamed(zone, id string) fleet.Name { return named(zone, id).Sibling(fleet.Groups, id) }

func elsewhere(name fleet.Name) fleet.Name {
	name.Project = otherProject
	return name
}

// option asks for a spot request, a spot slice or a flex-start VM, all of which can wait for capacity.
func option(target fleet.Name, after time.Duration) fleet.RaceOption {
	return fleet.RaceOption{Target: target, After: after, Spec: fleet.RawSpec(map[fleet.Collection]string{
		fleet.Requests:  fmt.Sprintf(`{"spot": {}, "tpu": {"nodeSpec": [{"node": {"acceleratorType": "v6e-8", "runtimeVersion": "v2-alpha-tpuv6e", "metadata": {"startup-script": %q}}}]}}`, script),
		fleet.Groups:    `{"acceleratorType": "v6e-16", "tier": "spot"}`,
		fleet.Instances: `{"acceleratorType": "v6e-4", "tier": "flex-start", "runFor": "72h"}`,
	}[target.Collection])}
}

func adopted(target fleet.Name) fleet.RaceOption {
	return fleet.RaceOption{Target: target, Adopted: true}
}

// stock gives a name's source room for it in its zone, or none.
func (r *rig) stock(name fleet.Name, some bool) {
	chips := 32 * fleet.CountTrue(some)
	if name.IsRequest() {
		r.cloud.SetCapacity(name.Zone, "v6e", chips)
	} else {
		must(r.t, r.cloud.Compute.SetCapacity(name.Zone, "v6e", chips))
	}
}

func (r *rig) soldOut(names ...fleet.Name) {
	for _, name := range names {
		r.stock(name, false)
	}
}

func (r *rig) tryRace(actor string, race fleet.Race) (*fleet.Rule, error) {
	race.RequestID, race.Deadline = race.Options[0].Target.ID, cmp.Or(race.Deadline, r.now().Add(3*time.Hour))
	return r.pilot.StartRace(r.t.Context(), actor, race, "")
}

func (r *rig) start(race fleet.Race) *fleet.Rule {
	r.t.Helper()
	rule, err := r.tryRace(author, race)
	must(r.t, err)
	return rule
}

func (r *rig) raceOf(options ...fleet.RaceOption) *fleet.Rule {
	r.t.Helper()
	return r.start(fleet.Race{Options: options})
}

func (r *rig) raceAgain(options ...fleet.RaceOption) *fleet.Rule {
	r.t.Helper()
	return r.start(fleet.Race{Options: options, Again: autopilot.DefaultAgain(r.now())})
}

func (r *rig) wantOptions(rule *fleet.Rule, want ...fleet.OptionStatus) {
	r.t.Helper()
	var got []fleet.OptionStatus
	rule = r.current(rule)
	for _, option := range rule.Race.Options {
		got = append(got, option.Status)
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("the options are %v, want %v. %s", got, want, rule.Next)
	}
}

func (r *rig) wantChanges(name fleet.Name, count int) {
	r.t.Helper()
	if changes := r.changesTo(name); len(changes) != count {
		r.t.Fatalf("%s met %d changes, want %d: %+v", name, len(changes), count, changes)
	}
}

func (r *rig) wantComputeEmpty() {
	r.t.Helper()
	if left := append(r.cloud.Compute.Left(project), r.cloud.Compute.Left(otherProject)...); len(left) > 0 {
		r.t.Fatalf("Compute Engine still has %v", left)
	}
}
