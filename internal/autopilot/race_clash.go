package autopilot

import (
	"context"
	"fmt"
	"slices"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/store"
)

// raceClashes finds what already uses a race's names. Google refuses a name in use only in its own zone, so another option
// would win and be billed beside it: that is a problem. What has ended, or is outside the race's options, is a warning.
// Stale data counts, as the last that was seen of a zone is the best guess at what is billed there.
func (p *Pilot) raceClashes(ctx context.Context, actor string, race fleet.Race) (problems fleet.Problems, warnings []string, err error) {
	usable := p.store.Person(actor).Where(access.Researcher)
	snapshot, err := p.store.Snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	const remedy = "A race would start a second TPU beside it. Choose another id, or delete it first."
	var wanted []fleet.Name
	for _, option := range race.Options {
		target := option.Target
		if option.Adopted || !slices.Contains(usable, target.Project) {
			continue
		}
		other, err := p.store.RaceControlling(ctx, target)
		if store.IgnoreNotFound(err) != nil {
			return nil, nil, err
		}
		if err == nil && (other.Status == fleet.RuleRunning || other.Status == fleet.RaceWon && other.Race.Again.On()) {
			return fleet.Problems{idInUse("A race for %s, by %s, is already running. Follow or cancel it on the Autopilot page, or choose another id.", other.Title(), other.Author)}, nil, nil
		}
		names := p.namesOf(option)
		switch holder := nameHolder(snapshot, names); {
		case holder != nil && mayBeBilled(holder):
			problems = append(problems, idInUse("%s %s", alreadyExists(holder), remedy))
		case holder != nil && !option.Reclaims(holder.Resource):
			warnings = append(warnings, alreadyExists(holder)+" Delete it first, or that zone may refuse the race.")
		case slices.ContainsFunc(snapshot.PendingCreates, func(a *fleet.Action) bool { return a.Target == target }):
			problems = append(problems, idInUse("%s is being created in %s. %s", target.ID, target.Zone, remedy))
		case slices.ContainsFunc(names, func(name fleet.Name) bool { return slices.Contains(wanted, name) }):
			problems.Addf(fleet.FieldOptions, "Two options in %s give a node the same name, so Google would refuse one. Give their nodes different ids.", target.Zone)
		}
		wanted = append(wanted, names...)
	}
	return problems, append(warnings, namesakesElsewhere(snapshot, usable, race)...), nil
}

// namesOf lists an option's own name, and those of its nodes.
func (p *Pilot) namesOf(option fleet.RaceOption) []fleet.Name {
	target := option.Target
	summary, _ := p.actions.Specs(target).Check(target, option.Spec, p.store.Now()) // createProblems reports the spec's problems

	if len(summary.Members) == 0 && target.IsRequest() { // Google names the node, and may name it after the request
		summary.Members = []fleet.Name{target.Sibling(fleet.Nodes, target.ID)}
	}
	return append([]fleet.Name{target}, summary.Members...)
}

// nameHolder is what has one of the names, or nil.
func nameHolder(snapshot *query.Snapshot, names []fleet.Name) *fleet.Entry {
	for _, name := range names {
		if holder := snapshot.Find(name); holder != nil {
			return holder
		}
	}
	return nil
}

func namesakesElsewhere(snapshot *query.Snapshot, usable []string, race fleet.Race) (warnings []string) {
	projects := race.Projects()
	for _, e := range snapshot.All {
		if e.Name.ID != race.RequestID || e.Name.Collection == fleet.Nodes || race.Option(e.Name) != nil {
			continue
		}
		if slices.Contains(projects, e.Name.Project) && slices.Contains(usable, e.Name.Project) && mayBeBilled(e) {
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
