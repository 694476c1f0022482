package handlers

import (
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// subject is what a typed name stands for: a race, or else one resource.
type subject struct {
	race *fleet.Rule
	name fleet.Name
}

// String is the race's id or the full name, either of which finds the subject again.
func (s subject) String() string {
	if s.race != nil {
		return s.race.ID
	}
	return s.name.String()
}

// races are those with a short id, as the caller may see them.
func (f follower) races(id string) (shown []*fleet.Rule, err error) {
	all, err := f.store.RacesNaming(f.ctx, id)
	for _, race := range all {
		if race = race.Within(f.fleet.Feeds.Projects); race != nil {
			shown = append(shown, race)
		}
	}
	return shown, err
}

// subjectOf takes an option for its race while that is in force, and for as long afterwards as nothing else has used its name.
func (f follower) subjectOf(name fleet.Name) (subject, error) {
	races, err := f.races(name.ID)
	i := slices.IndexFunc(races, func(r *fleet.Rule) bool { return r.Race.Option(name) != nil })
	switch {
	case err != nil, i < 0:
		return subject{name: name}, err
	case races[i].InForce():
		return subject{race: races[i]}, nil
	case f.fleet.Find(name) != nil, races[i].Race.Winner == name:
		return subject{name: name}, nil
	}
	race := races[i]
	actions, err := f.store.ActionsShown(f.ctx, name, timelineActions)
	if err != nil || slices.ContainsFunc(actions, func(a *fleet.Action) bool { return askedAfter(race, a) }) {
		return subject{name: name}, err
	}
	seen, err := f.store.FindShown(f.ctx, name)
	if err == nil && seen.CreateTime.After(race.Finished) {
		return subject{name: name}, nil
	}
	return subject{race: race}, store.IgnoreNotFound(err)
}

// askedAfter reports an action that asked for hardware after a race had finished.
func askedAfter(race *fleet.Rule, a *fleet.Action) bool {
	return a.Accepted() && a.Rule != race.ID && a.Verb != fleet.Delete && !a.AcceptedAt.Before(race.Finished)
}

func (f follower) follow(s subject) (progress, error) {
	if s.race == nil {
		return f.resource(s.name)
	}
	race, title := s.race.Race, "The race for "+s.race.Title()
	adopted := slices.IndexFunc(race.Options, func(o fleet.RaceOption) bool { return o.Adopted })
	switch {
	case race.HasWinner():
		return f.winner(s.race)
	case s.race.Status == fleet.RuleRunning:
		return progress{status: isPending, detail: title + " has no winner yet. " + optionsText(race)}, nil
	case s.race.Status == fleet.RaceWon:
		return progress{status: hasEnded, detail: title + " was won in a project that you cannot see."}, nil
	case adopted >= 0: // it keeps its place in the queue
		return f.resource(race.Options[adopted].Target)
	case s.race.Status == fleet.RaceCancelled:
		return progress{status: hasEnded, detail: title + " was cancelled."}, nil
	}
	return progress{status: hasEnded, detail: title + " has ended, and no option started. " + optionsText(race)}, nil
}

// winner follows a race's winner, also through a requeue or into a later race that has taken it up.
func (f follower) winner(race *fleet.Rule) (progress, error) {
	name := race.Race.Winner
	races, err := f.races(name.ID)
	if err != nil {
		return progress{}, err
	}
	for _, later := range races {
		if later.Made.After(race.Made) && later.Race.Succeeds(name) {
			return f.follow(subject{race: later})
		}
	}
	p, err := f.resource(name)
	won := race.Race.Option(name).Resource
	if err != nil || p.entry == nil || won == 0 || p.entry.Key <= won {
		return p, err
	}
	actions, err := f.store.ActionsShown(f.ctx, name, timelineActions)
	requeued := func(a *fleet.Action) bool {
		return a.Verb == fleet.Requeue && (a.Made == p.entry.Key || !a.Status.Finished())
	}
	if err != nil || slices.ContainsFunc(actions, requeued) {
		return p, err
	}
	return progress{status: hasEnded, detail: "The winner of the race for " + race.Title() + " was deleted, and something else has its name now."}, nil
}

func optionsText(race fleet.Race) string {
	var parts []string
	for _, option := range race.Options {
		status := option.Status.Label()
		if option.Refusal != nil {
			status = option.Refusal.Brief()
		}
		parts = append(parts, option.Shape.Label()+" in "+option.Target.Project+", "+option.Target.Zone+": "+status+".")
	}
	return strings.Join(parts, " ")
}
