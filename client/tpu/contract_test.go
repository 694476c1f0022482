package tpu_test

import (
	"net/http/httptest"
	"slices"
	"testing"

	"tpuboard/client"
	"tpuboard/client/tpu"
	"tpuboard/internal/actions"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sourcetest"
	"tpuboard/internal/tpuspec"
)

func TestGuarantee2Contract(t *testing.T) { holdToContract(t, 2) }
func TestGuarantee3Contract(t *testing.T) { holdToContract(t, 3) }
func TestGuarantee4Contract(t *testing.T) { holdToContract(t, 4) }
func TestGuarantee5Contract(t *testing.T) { holdToContract(t, 5) }
func TestGuarantee6Contract(t *testing.T) { holdToContract(t, 6) }
func TestGuarantee8Contract(t *testing.T) { holdToContract(t, 8) }

func holdToContract(t *testing.T, guarantee int) {
	t.Parallel()
	harsh := sim.Harsh()
	harsh.RefuseWildcard = false // the suite reads with the wildcard, and breaks it where it means to
	// Crash points are slow, so each verb meets each version and each set of quirks, but not every pair of the two.
	for name, factory := range map[string]sourcetest.Factory{
		"v2 default":       simulated(tpuspec.V2, sim.Quirks{}, slices.Concat(versionedCases(), commonCases())),
		"v2 harsh":         simulated(tpuspec.V2, harsh, versionedCases()),
		"v2alpha1 default": simulated(tpuspec.V2Alpha1, sim.Quirks{}, append(versionedCases(), maintain(fleet.Nodes))),
		"v2alpha1 harsh":   simulated(tpuspec.V2Alpha1, harsh, append(slices.Concat(versionedCases(), commonCases()), maintain(fleet.Requests))),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sourcetest.Run(t, factory, guarantee)
		})
	}
}

func simulated(api tpuspec.API, quirks sim.Quirks, cases []sourcetest.Case) sourcetest.Factory {
	return func(t *testing.T, projects []string) sourcetest.Source {
		cloud := sim.New(sim.Options{Seed: 1, Frozen: true, PageSize: sourcetest.MaxPage, Quirks: quirks})
		for _, project := range projects {
			cloud.AddProject(project)
		}
		server := httptest.NewServer(cloud)
		t.Cleanup(server.Close)
		google, err := tpu.New(t.Context(), api, client.Options{Endpoint: server.URL, NoCredentials: true})
		if err != nil {
			t.Fatal(err)
		}
		return sourcetest.Source{
			Reader: google, Actor: actions.Source{Driver: google, Specs: tpuspec.Specs{API: api}}, Fixture: fixture{cloud, t},
			Collection: fleet.Requests, Zones: [2]string{"us-east5-a", "us-east5-b"}, Cases: cases,
		}
	}
}

// versionedCases send another body, or follow another plan, in each version.
func versionedCases() []sourcetest.Case {
	return []sourcetest.Case{
		{Verb: fleet.Create, Collection: fleet.Requests, From: sourcetest.Absent},
		{Verb: fleet.Delete, Collection: fleet.Nodes, From: sourcetest.Running},
	}
}

func commonCases() []sourcetest.Case {
	return []sourcetest.Case{
		{Verb: fleet.Delete, Collection: fleet.Requests, From: sourcetest.Waiting},
		{Verb: fleet.Delete, Collection: fleet.Requests, From: sourcetest.Running, Force: true},
		{Verb: fleet.Requeue, Collection: fleet.Requests, From: sourcetest.Ended},
		{Verb: fleet.Reset, Collection: fleet.Requests, From: sourcetest.Running},
		{Verb: fleet.Stop, Collection: fleet.Nodes, From: sourcetest.Running},
		{Verb: fleet.Start, Collection: fleet.Nodes, From: sourcetest.Stopped},
	}
}

// maintain is only in v2alpha1.
func maintain(collection fleet.Collection) sourcetest.Case {
	return sourcetest.Case{Verb: fleet.Maintain, Collection: collection, From: sourcetest.MaintenanceDue}
}
