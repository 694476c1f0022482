package handlers

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// errUnread means that a name is not known, but may be once the fleet has been read.
var errUnread = errors.New("the fleet has not been read yet")

const candidatesShown = 50

// resolve reads a full name, a race's id or a short id.
func (f follower) resolve(typed string) (subject, error) {
	if strings.Contains(typed, "/") {
		name, err := fleet.ParseName(strings.Trim(typed, "/"))
		if err != nil {
			return subject{}, err
		}
		return f.subjectOf(name)
	}
	if !fleet.ValidID(typed) {
		return subject{}, fleet.Errorf(fleet.Invalid, "A name is a short id, a race's id, or a full name such as projects/P/locations/Z/queuedResources/ID.")
	}
	if id, err := uuid.Parse(typed); err == nil {
		race, err := f.store.RaceByID(f.ctx, id.String())
		if store.IgnoreNotFound(err) != nil {
			return subject{}, err
		}
		if err == nil && race.Within(f.fleet.Feeds.Projects) != nil {
			return subject{race: race.Within(f.fleet.Feeds.Projects)}, nil
		}
	}
	found, err := f.resolveID(typed)
	if lower := strings.ToLower(typed); lower != typed && fleet.IsKind(err, fleet.NotFound) {
		return f.resolveID(lower)
	}
	return found, err
}

func (f follower) resolveID(id string) (subject, error) {
	races, err := f.races(id)
	if err != nil {
		return subject{}, err
	}
	switch candidates := f.candidates(id, races); {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(candidates) > 1:
		return subject{}, ambiguous(id, candidates)
	}
	// Nothing has the id now. The last use of it may be on its way, or can say why it ended.
	action, err := f.store.LastActionNaming(f.ctx, id, f.fleet.Feeds.Projects)
	switch {
	case store.IgnoreNotFound(err) != nil:
		return subject{}, err
	case f.awaitsFirstRead():
		return subject{}, errUnread
	case len(races) > 0 && (err != nil || !askedAfter(races[0], action)):
		return subject{race: races[0]}, nil
	case err == nil:
		return f.subjectOf(action.Target)
	}
	return subject{}, unknownName(id)
}

func unknownName(typed string) *fleet.Error {
	return fleet.Errorf(fleet.NotFound, "Nothing is named %s in the projects that you can see. tpuboard ls lists what there is.", typed)
}

// candidates are the things that have an id now. A race and its options count as one, and so do a request and its node.
func (f follower) candidates(id string, races []*fleet.Rule) []subject {
	races = slices.DeleteFunc(slices.Clone(races), func(r *fleet.Rule) bool { return !r.InForce() && !f.stillHasWinner(r) })
	found := map[string]subject{}
	for _, race := range races {
		key := race.ID
		if race.Race.HasWinner() {
			key = race.Race.Winner.String()
		}
		if _, known := found[key]; !known {
			found[key] = subject{race: race}
		}
	}
	add := func(name fleet.Name, key int64) {
		isOption := func(r *fleet.Rule) bool {
			option := r.Race.Option(name)
			return option != nil && (r.InForce() || name == r.Race.Winner || key != 0 && key == option.Resource)
		}
		if name.ID == id && !slices.ContainsFunc(races, isOption) {
			found[name.String()] = subject{name: name}
		}
	}
	for _, e := range f.fleet.All {
		if e.Name.ID == id && e.PartOf.ID != id {
			add(e.Name, e.Key)
		}
	}
	for _, action := range f.fleet.PendingCreates {
		add(action.Target, 0)
	}
	var candidates []subject
	for _, key := range slices.Sorted(maps.Keys(found)) {
		candidates = append(candidates, found[key])
	}
	return candidates
}

// stillHasWinner reports a finished race whose winner exists, or is on its way back, and has not gone on to a later race.
func (f follower) stillHasWinner(race *fleet.Rule) bool {
	if !race.Race.HasWinner() {
		return false
	}
	p, err := f.winner(race)
	return err != nil || p.name == race.Race.Winner && (p.entry != nil || f.requeuing(p.name))
}

func (f follower) requeuing(name fleet.Name) bool {
	return slices.ContainsFunc(f.fleet.PendingCreates, func(a *fleet.Action) bool { return a.Target == name && a.Verb == fleet.Requeue })
}

// awaitsFirstRead reports that some project may not have been read since the server started. A stored error may be from before that,
// but it counts for the first minute only, or one broken zone would make a misspelt name wait for ever.
func (f follower) awaitsFirstRead() bool {
	feeds := f.fleet.Feeds
	return slices.ContainsFunc(feeds.Projects, func(project string) bool {
		return slices.ContainsFunc(feeds.Sources, func(source fleet.Source) bool {
			status := feeds.StatusOf(source, project, f.store.Now())
			lapsed := (status.Stale || len(status.StaleZones) > 0) && feeds.EverRead(source, project)
			return status.Stale && status.Error == nil || lapsed && f.uptime < time.Minute
		})
	})
}

// ambiguity is a refusal that lists what a short id could mean.
type ambiguity struct {
	refusal    *fleet.Error
	candidates []string
}

func (a ambiguity) Error() string { return a.refusal.Message }

func ambiguous(id string, candidates []subject) ambiguity {
	a := ambiguity{refusal: fleet.Errorf(fleet.Invalid, "%d things are named %s. Give the full name, or the race's id, of one of them.", len(candidates), id)}
	for _, candidate := range candidates[:min(len(candidates), candidatesShown)] {
		if race := candidate.race; race != nil && !race.InForce() {
			candidate = subject{name: race.Race.Winner}
		}
		a.candidates = append(a.candidates, candidate.String())
	}
	return a
}
