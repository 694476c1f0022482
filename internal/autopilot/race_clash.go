package autopilot

import (
	"context"
	"fmt"
	"slices"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// RaceClashes finds what already uses a race's names. Google refuses a name in use only in its own zone, so another zone
// would win and be billed beside it: that is a problem. What has ended, or is outside the race's zones, is a warning.
// Stale data counts, as the last that was seen of a zone is the best guess at what is billed there.
func (p *Pilot) RaceClashes(ctx context.Context, actor, project string, race fleet.Race) (problems fleet.Problems, warnings []string, err error) {
	if p.store.Person(actor).Lacks(access.Researcher, project) != nil {
		return nil, nil, nil
	}
	rules, err := p.store.RulesInForce(ctx, []string{project})
	if err != nil {
		return nil, nil, err
	}
	for _, rule := range rules {
		if rule.Status == fleet.RuleRunning && overlap(rule.Race, race) {
			return fleet.Problems{idInUse("A race for %s, by %s, is already running. Follow or cancel it on the Autopilot page, or choose another id.", race.RequestID, rule.Author)}, nil, nil
		}
	}
	snapshot, err := p.store.Snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	problems, warnings = p.clashesInZones(snapshot, &fleet.Rule{Project: project, Race: race})
	return problems, append(warnings, namesakesElsewhere(snapshot, project, race)...), nil
}

// overlap reports whether two races would ask for the same request.
func overlap(a, b fleet.Race) bool {
	return a.RequestID == b.RequestID && slices.ContainsFunc(a.Zones, func(zone string) bool { return slices.Contains(b.Zones, zone) })
}

func (p *Pilot) clashesInZones(snapshot *query.Snapshot, rule *fleet.Rule) (problems fleet.Problems, warnings []string) {
	const remedy = "A race would start a second TPU beside it. Choose another id, or delete it first."
	for _, zone := range rule.Race.Zones {
		entrant := rule.Entrant(zone)
		holder := p.nameHolder(snapshot, rule.Race, entrant)
		switch {
		case holder != nil && mayBeBilled(holder):
			problems = append(problems, idInUse("%s %s", alreadyExists(holder), remedy))
		case holder != nil:
			warnings = append(warnings, alreadyExists(holder)+" Delete it first, or that zone may refuse the race.")
		case slices.ContainsFunc(snapshot.PendingCreates, func(a *fleet.Action) bool { return a.Target == entrant }):
			problems = append(problems, idInUse("%s is being created in %s. %s", entrant.ID, zone, remedy))
		}
	}
	return problems, warnings
}

// nameHolder is the request or node that has one of an entrant's names, or nil.
func (p *Pilot) nameHolder(snapshot *query.Snapshot, race fleet.Race, entrant fleet.Name) *fleet.Entry {
	specs, now := p.actions.Specs(entrant), p.store.Now()
	spec, _ := specs.ForRace(race, entrant, now) // CheckRace reports the spec's problems
	summary, _ := specs.Check(entrant, spec, now)
	if len(summary.Members) == 0 { // Google names the node, and may name it after the request
		summary.Members = []fleet.Name{entrant.Sibling(fleet.Nodes, entrant.ID)}
	}
	for _, name := range append([]fleet.Name{entrant}, summary.Members...) {
		if holder := snapshot.Find(name); holder != nil {
			return holder
		}
	}
	return nil
}

func namesakesElsewhere(snapshot *query.Snapshot, project string, race fleet.Race) (warnings []string) {
	for _, e := range snapshot.Of(fleet.Requests) {
		namesake := e.Name.Project == project && e.Name.ID == race.RequestID
		if namesake && !slices.Contains(race.Zones, e.Name.Zone) && mayBeBilled(e) {
			warnings = append(warnings, alreadyExists(e)+" The race's winner would be a second TPU beside it.")
		}
	}
	return warnings
}

// mayBeBilled is true of what has hardware, or will get some without anyone asking again.
func mayBeBilled(e *fleet.Entry) bool {
	phase := e.State.Phase()
	requeuing := e.Action != nil && e.Action.Verb == fleet.Requeue
	return phase == fleet.Waiting || phase == fleet.Running || e.KeptAlive || requeuing
}

func alreadyExists(e *fleet.Entry) string {
	return fmt.Sprintf("The %s %s already exists in %s, and is %s.", e.Name.Collection.Noun(), e.Name.ID, e.Name.Zone, e.State.InSentence())
}

func idInUse(format string, args ...any) fleet.Problem {
	return fleet.Problem{Field: fleet.FieldID, Kind: fleet.Exists, Message: fmt.Sprintf(format, args...)}
}
