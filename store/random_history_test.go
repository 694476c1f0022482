package store

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

var historyProjects = []string{"lab", "lab-2", "idle"}

func pick[T any](luck *rand.Rand, from ...T) T { return from[luck.IntN(len(from))] }

func openForHistory(t *testing.T, zones ...string) *fixture {
	f := &fixture{t: t, now: time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)}
	var err error
	f.Store, err = Open(t.Context(), Options{
		Path: filepath.Join(t.TempDir(), "history.db"), Scope: fleet.Scope{Projects: historyProjects, Zones: zones},
		Interval: time.Hour, Now: func() time.Time { return f.now }, Disposable: true,
	})
	must(t, err)
	t.Cleanup(func() { f.Close() })
	for _, project := range historyProjects {
		f.saveReading(Reading{Place: fleet.Place{Source: fleet.TPUSource, Project: project, Zone: fleet.AllZones}, Began: f.now})
	}
	return f
}

// randomHistory has reused names, members, resources that are found again, ties in time, edits, a prune and owner rules.
func randomHistory(t *testing.T, seed uint64, zones ...string) *fixture {
	f, luck := openForHistory(t, zones...), rand.New(rand.NewPCG(seed, 1))
	f.SetPolicy(&access.Policy{Owners: []access.OwnerRule{
		{Person: "ann@example.org", LabelKey: "team", LabelValue: "vision", Pattern: "run*"},
		{Person: "bo@example.org", Pattern: `r?n\-1*`}, {Person: "cy@example.org", LabelKey: "team", LabelValue: "vision"},
	}})
	last, start := map[fleet.Name]fleet.Observation{}, f.now
	for step := range 700 {
		f.now = f.now.Add(time.Duration(luck.IntN(2)) * time.Second)
		name := fleet.Name{
			Project: pick(luck, "lab", "lab", "lab-2"), Zone: pick(luck, "us-east5-a", "us-east5-a", "europe-west4-b"), Collection: pick(luck, fleet.Collections()...),
			ID: pick(luck, "run", "run-1", "run-10", "Run_1", "a%b", "sweep", "run-1.2"),
		}
		f.randomStep(luck, name, last)
		if step == 400 {
			must(t, f.Prune(t.Context(), start.Add(time.Minute)))
		}
	}
	return f
}

func (f *fixture) randomStep(luck *rand.Rand, name fleet.Name, last map[fleet.Name]fleet.Observation) {
	ctx, actor := f.t.Context(), pick(luck, "ann@example.org", "bo@example.org")
	switch n := luck.IntN(20); {
	case n < 5:
		must(f.t, f.SaveAbsent(ctx, name, f.Mark()))
	case n == 5:
		must(f.t, f.AddRefusal(ctx, &fleet.Action{ID: fmt.Sprint(luck.Uint64()), Intent: fleet.Intent{Actor: actor, Verb: fleet.Delete, Target: name}}, fleet.Errorf(fleet.Permission, "No.")))
	case n == 6:
		must(f.t, f.AddAuditEntry(ctx, fleet.AuditEntry{Actor: actor, Subject: pick(luck, "", name.String(), name.Location()), What: "Something"}))
	case n == 7:
		if entry, err := f.lastIncarnation(ctx, name); err == nil {
			must(f.t, f.EditLineage(ctx, entry.Lineage.Key, func(l *fleet.Lineage) []fleet.AuditEntry {
				l.Owner, l.Note = pick(luck, "", "", actor), pick(luck, "", "Été [draft]", "keep")
				return nil
			}))
		}
	default:
		item, known := last[name]
		if !known || luck.IntN(2) == 0 {
			item = fleet.Observation{Name: name, CreateTime: f.now.Add(time.Duration(luck.IntN(1000)) - time.Second), Document: []byte(`{}`)}
		}
		item.Facts = randomFacts(luck, name)
		last[name] = item
		must(f.t, f.SaveFound(ctx, item, f.Mark()))
	}
}

func randomFacts(luck *rand.Rand, name fleet.Name) fleet.Facts {
	facts := fleet.Facts{
		State: pick(luck, active, active, provisioning, preempted, fleet.State{Word: "WAITING_FOR_RESOURCES", Stage: fleet.Queued}),
		Shape: fleet.ShapeOfType(pick(luck, "v6e-8", "v5litepod-16")), Tier: pick(luck, fleet.Spot, fleet.OnDemand),
		Labels: pick(luck, nil, map[string]string{"team": "vision"}, map[string]string{"owner": "Dee", fleet.ActionLabel: "hidden"}),
	}
	if name.HasWorkers() {
		facts.PartOf = pick(luck, fleet.Name{}, name.Sibling(fleet.Requests, "run"), name.Sibling(fleet.Requests, "run-1"))
		facts.Node.Workers = []fleet.Worker{{InternalIP: pick(luck, "10.0.0.1", "10.0.0.17", "10.0.1.1"), ExternalIP: pick(luck, "", "34.1.2.3")}}
		facts.Node.Maintenance = pick(luck, nil, nil, &fleet.Maintenance{})
	}
	return facts
}
