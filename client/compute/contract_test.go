package compute_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/client/compute"
	"tpuboard/internal/actions"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sourcetest"
)

func TestGuarantee2Contract(t *testing.T) { holdToContract(t, 2) }
func TestGuarantee3Contract(t *testing.T) { holdToContract(t, 3) }
func TestGuarantee4Contract(t *testing.T) { holdToContract(t, 4) }
func TestGuarantee5Contract(t *testing.T) { holdToContract(t, 5) }
func TestGuarantee6Contract(t *testing.T) { holdToContract(t, 6) }
func TestGuarantee8Contract(t *testing.T) { holdToContract(t, 8) }

func holdToContract(t *testing.T, guarantee int) {
	t.Parallel()
	// Crash points are slow, so slices meet the harsh quirks and VMs the default ones.
	for name, factory := range map[string]sourcetest.Factory{
		"slice": contractSource(fleet.Groups, sim.Quirks{Compute: sim.Harsh().Compute}, []sourcetest.Case{
			{Verb: fleet.Create, From: sourcetest.Absent},
			{Verb: fleet.Delete, From: sourcetest.Waiting},
			{Verb: fleet.Requeue, From: sourcetest.Ended},
			{Verb: fleet.Maintain, From: sourcetest.MaintenanceDue},
		}),
		"VM": contractSource(fleet.Instances, sim.Quirks{}, []sourcetest.Case{
			{Verb: fleet.Create, From: sourcetest.Absent},
			{Verb: fleet.Delete, From: sourcetest.Running, Force: true},
			{Verb: fleet.Requeue, From: sourcetest.Ended},
			{Verb: fleet.Reset, From: sourcetest.Running},
		}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sourcetest.Run(t, factory, guarantee)
		})
	}
}

func contractSource(collection fleet.Collection, quirks sim.Quirks, cases []sourcetest.Case) sourcetest.Factory {
	for i := range cases {
		cases[i].Collection = collection
	}
	quirks.Compute.PageSize = sourcetest.MaxPage
	const quick = 300 * time.Millisecond
	timing := sim.Timing{Admit: quick, Provision: quick, Suspend: quick, Delete: quick, Reset: quick, Maintain: quick, StopStart: quick}
	return func(t *testing.T, projects []string) sourcetest.Source {
		cloud := &contractFixture{Sim: sim.New(sim.Options{Seed: 1, Frozen: true, Quirks: quirks, Timing: timing}), t: t}
		for _, project := range projects {
			cloud.AddProject(project)
		}
		server := httptest.NewServer(cloud)
		t.Cleanup(server.Close)
		google, err := compute.New(t.Context(), client.Options{Endpoint: server.URL, NoCredentials: true})
		if err != nil {
			t.Fatal(err)
		}
		return sourcetest.Source{
			Reader: google, Actor: actions.Source{Driver: google, Specs: computespec.Specs{}}, Fixture: cloud,
			Collection: collection, Zones: [2]string{"us-east5-a", "us-east5-b"}, Cases: cases, ListsWholeProjects: true,
		}
	}
}
