package autopilot

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// entrant is an option with what has become of it in the current round.
type entrant struct {
	Name   fleet.Name
	Option *fleet.RaceOption
	// Create is nil until it has been filed, and Request until it has been seen. Request may have been deleted since.
	Create  *fleet.Action
	Request *fleet.Entry
	// Deletes are those of Request, and earlier those of what had its name before. Both are newest first.
	Deletes, earlier []*fleet.Action
}

func (e entrant) exists() bool { return e.Request != nil && !e.Request.Deleted() }

func (e entrant) requested() bool { return e.Create != nil || e.Option.Adopted }

// givenUp reports an option that must not win, whatever it does now.
func (e entrant) givenUp() bool { return e.Option.Spared || len(e.Deletes) > 0 }

// entrants finds each request by its key or through the action that created it, so that another of the same name is never mistaken for it.
func (p *Pilot) entrants(ctx context.Context, rule *fleet.Rule) ([]entrant, error) {
	var entrants []entrant
	for i, option := range rule.Race.Options {
		e := entrant{Name: option.Target, Option: &rule.Race.Options[i]}
		filed, err := p.store.FiledInRound(ctx, rule, e.Name)
		if err != nil {
			return nil, err
		}
		key := option.Resource
		switch create := slices.IndexFunc(filed, func(a *fleet.Action) bool { return a.Verb == fleet.Create }); {
		case create >= 0:
			e.Deletes, e.Create, e.earlier = filed[:create], filed[create], filed[create+1:]
			key = max(key, e.Create.Made)
		case option.Adopted:
			e.Deletes = filed
		default:
			e.earlier = filed
		}
		if key != 0 {
			if e.Request, err = p.store.EntryByKey(ctx, key); store.IgnoreNotFound(err) != nil {
				return nil, err
			}
		}
		entrants = append(entrants, e)
	}
	return entrants, nil
}
