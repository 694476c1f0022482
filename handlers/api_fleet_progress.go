package handlers

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/store"
)

// readiness is what a script that waits should do: go on, keep waiting, or give up.
type readiness string

const (
	isReady   readiness = "ready"
	isPending readiness = "pending"
	hasEnded  readiness = "ended"
)

type progress struct {
	status readiness
	// detail says the same in words. It has no clock in it, so it changes only when something has happened.
	detail string
	name   fleet.Name   // zero for a race that has no winner
	entry  *fleet.Entry // nil unless it exists now
	// unknown marks a name of which nothing has been seen or asked for.
	unknown bool
}

// follower works out how a name stands for one caller. It takes the snapshot before it reads the database, which may therefore be ahead.
type follower struct {
	ctx    context.Context
	store  *store.Store
	fleet  *query.Snapshot
	uptime time.Duration
}

func (s *Server) follower(c echo.Context) (follower, error) {
	snapshot, err := s.snapshot(c)
	return follower{c.Request().Context(), s.Store, snapshot, s.Store.Now().Sub(s.started)}, err
}

func (f follower) sees(project string) bool { return slices.Contains(f.fleet.Feeds.Projects, project) }

// resource follows one name through its creates and requeues.
func (f follower) resource(name fleet.Name) (progress, error) {
	e := f.fleet.Find(name)
	p := progress{status: isPending, name: name, entry: e}
	say := func(status readiness, what string) (progress, error) {
		p.status, p.detail = status, name.ID+" in "+name.Zone+" "+what
		return p, nil
	}
	if !f.sees(name.Project) || !f.store.Scope().Watches(name.Place()) {
		p.unknown = true
		return say(hasEnded, "is not known here.")
	}
	root := name
	if e != nil {
		root = e.Root()
	}
	actions, err := f.store.ActionsShown(f.ctx, root, timelineActions)
	if err != nil {
		return p, err
	}
	var last *fleet.Action
	if i := slices.IndexFunc(actions, (*fleet.Action).Accepted); i >= 0 {
		last = actions[i]
	}
	busy := last != nil && !last.Status.Finished()
	switch feeds := f.fleet.Feeds; {
	case busy && (e == nil || slices.Contains([]fleet.Verb{fleet.Delete, fleet.Requeue, fleet.Stop, fleet.Reset}, last.Verb)):
		return say(isPending, "has an action under way: "+last.Label()+".")
	case feeds.Stale(name, f.store.Now()) && (feeds.Of(name.Place()).Error == nil || feeds.EverRead(name.Source(), name.Project)):
		return say(isPending, "is stale: its zone has not been read lately.")
	case e == nil, e.Phase() == fleet.Dead, e.Shortfall == fleet.NodesPreempted:
	case e.Reachable():
		return say(isReady, "is running.")
	case e.Phase() == fleet.Running:
		return say(isPending, "has started, but not every worker has an address yet.")
	case e.LacksNodes():
		return say(isPending, "is not running: "+e.ShortfallText()+".")
	default:
		return say(isPending, "is "+cmp.Or(strings.ToLower(e.State.PlainLabel()), e.State.Label())+".")
	}

	seen := e
	if seen == nil {
		if seen, err = f.store.FindShown(f.ctx, name); store.IgnoreNotFound(err) != nil {
			return p, err
		}
	}
	if busy || e == nil && seen != nil && !seen.Deleted() || last != nil && f.awaitsListing(last, seen) {
		return say(isPending, "has been asked for, and Google does not list it yet.")
	}
	rule, err := f.ruleToBringBack(root)
	switch {
	case err != nil:
		return p, err
	case rule != nil && seen == nil:
		return say(isPending, "has not been requested yet. "+rule.Next)
	case rule != nil:
		return say(isPending, ending(seen, last)+" Its rule's next step: "+rule.Next)
	}
	p.unknown = seen == nil && last == nil
	return say(hasEnded, ending(seen, last))
}

// awaitsListing reports a create or a requeue that has finished, and whose result the snapshot may not show yet.
func (f follower) awaitsListing(a *fleet.Action, seen *fleet.Entry) bool {
	settling := f.fleet.Feeds.Of(a.Target.Place()).LastSuccess.Before(a.FinishedAt.Add(store.SettlingTime))
	switch {
	case a.Verb != fleet.Create && a.Verb != fleet.Requeue, a.Status == fleet.StatusFailed:
		return false
	case a.Verb == fleet.Requeue && a.Target.RequeuedInPlace():
		return settling && seen != nil && !seen.Deleted() && !seen.StateSince.After(a.FinishedAt)
	case a.Made != 0:
		return seen != nil && a.Made > seen.Key && seen.Standalone()
	}
	return settling
}

// ruleToBringBack is the race or auto-requeue that may yet ask for this name, or nil.
func (f follower) ruleToBringBack(name fleet.Name) (*fleet.Rule, error) {
	races, err := f.races(name.ID)
	if err != nil {
		return nil, err
	}
	for _, race := range races {
		undecided := race.Status == fleet.RuleRunning && race.Controls(name) && race.Race.Option(name).Refusal == nil
		if undecided || race.Controls(name) && race.Race.Winner == name {
			return race, nil
		}
	}
	rule, err := store.KeepAbout(f.ctx, f.store, "keep-alive in force", []string{name.String()}, func() (*fleet.Rule, error) {
		rule, err := f.store.RuleInForce(f.ctx, fleet.KeepAliveRule, name.String())
		if err != nil {
			return nil, store.IgnoreNotFound(err)
		}
		return rule, nil
	})
	return rule, err
}

// ending completes a sentence about what has ended or was never made. Either argument may be nil.
func ending(seen *fleet.Entry, last *fleet.Action) string {
	gone := seen == nil || seen.Deleted()
	switch {
	case gone && last != nil && last.Error != nil && (last.Verb == fleet.Create || last.LostOriginal()):
		return "could not be created: " + last.Error.Text()
	case seen == nil:
		return "does not exist."
	case seen.Request.Failure != nil:
		return "has failed: " + seen.Request.Failure.Text()
	case seen.State.Cause == fleet.Preempted, seen.Shortfall == fleet.NodesPreempted:
		return "was preempted."
	case gone:
		return "was deleted."
	}
	return "has ended."
}
