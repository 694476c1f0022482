package handlers

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/store"
	"tpuboard/views"
)

// checkOrder adds what would stop the requests from being accepted.
func (s *Server) checkOrder(c echo.Context, o *order) (err error) {
	ctx, actor, first := c.Request().Context(), callerOf(c).Name, o.race.Options[0]
	var found fleet.Problems
	if o.IsRace {
		found, err = s.checkRace(ctx, actor, o)
	} else {
		found, err = s.Actions.Check(ctx, actor, first.Target, first.Spec)
	}
	if err != nil {
		return err
	}
	unreadable := o.Problems
	for _, problem := range found {
		switch {
		case unreadable.Of(problem.Field) != "": // one message about a field is enough
			continue
		case problem.Field == fleet.FieldNodeID:
			problem.Field = fleet.FieldID
		case problem.Field == fleet.FieldTier: // the question has a field of that name
			problem.Field = fleet.FieldOptions
		}
		o.Problems = append(o.Problems, problem)
	}
	if o.Problems.Of(fleet.FieldID) != "" {
		return nil
	}
	return s.checkName(c, o)
}

func (s *Server) checkRace(ctx context.Context, actor string, o *order) (fleet.Problems, error) {
	problems, errCheck := s.Pilot.CheckRace(ctx, actor, o.race)
	warnings, errWarn := s.Pilot.RaceWarnings(ctx, actor, o.race)
	held, errHeld := s.Pilot.Held(ctx)
	for _, warning := range warnings {
		o.warn(warning)
	}
	if held != "" && !s.Actions.ReadOnly() {
		problems.Addf("", "%s No race starts meanwhile. One option, asked now, still works.", held)
	}
	return problems, errors.Join(errCheck, errWarn, errHeld)
}

// checkName refuses a name that the caller already has anywhere. Another zone would take it, and bill a second TPU.
func (s *Server) checkName(c echo.Context, o *order) error {
	snapshot, errSnapshot := s.snapshot(c)
	rules, errRules := s.Store.RulesInForce(c.Request().Context(), callerOf(c).Projects)
	if err := errors.Join(errSnapshot, errRules); err != nil {
		return err
	}
	name, actor := o.race.RequestID, callerOf(c).Name
	inUse := slices.ContainsFunc(snapshot.PendingCreates, func(a *fleet.Action) bool { return a.Actor == actor && a.Target.ID == name })
	for _, rule := range rules {
		inUse = inUse || rule.Author == actor && rule.Status == fleet.RuleRunning && rule.Race.RequestID == name
		inUse = inUse || !o.IsRace && o.race.Again.On() && rule.KeepAlive.Target == o.race.Options[0].Target
	}
	for _, collection := range []fleet.Collection{fleet.Requests, fleet.Groups, fleet.Instances} {
		inUse = inUse || slices.ContainsFunc(snapshot.Of(collection), func(e *fleet.Entry) bool {
			return e.Name.ID == name && e.OwnedBy == actor && o.race.Option(e.Name) == nil && slices.Contains([]fleet.Phase{fleet.Waiting, fleet.Running}, e.State.Phase())
		})
	}
	if inUse {
		o.Problems.Addf(fleet.FieldID, "You already have something named %s, running or waiting. Choose another name if you want a second one.", name)
	}
	return nil
}

// findSent looks for what this very form has already requested.
func (s *Server) findSent(c echo.Context, o *order) error {
	ctx, actor, key := c.Request().Context(), callerOf(c).Name, o.idempotencyKey()
	create, err := s.Store.ActionByIdempotencyKey(ctx, actor, key)
	if err == nil {
		o.Sent = views.PaneURL(create.Target)
	}
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	race, err := s.Pilot.RaceByKey(ctx, actor, key)
	if err == nil {
		o.Sent = views.RacePaneURL(race.ID)
	}
	return store.IgnoreNotFound(err)
}

// request sends the order, unless it has a problem or is no longer what the page showed.
func (s *Server) request(c echo.Context, o *order) error {
	if o.Sent != "" {
		return goTo(c, o.Sent)
	}
	if o.newQuestion {
		o.Changes = append(o.Changes, "You changed what you ask for, and these are its options. Your ticks are kept.")
	}
	for _, row := range o.Picked {
		if change := changeSince(o.Draft[fleet.Field(form.SeenPrefix+row.Key())], row); change != "" {
			o.Changes = append(o.Changes, change)
		}
	}
	// A problem that has a kind, such as a lack of rights, is left to sending, which records the refusal.
	if len(o.Changes) == 0 && !slices.ContainsFunc(o.Problems, blocksSpec) {
		next, err := s.send(c, o)
		if err == nil {
			return goTo(c, next)
		}
		if len(o.Problems) == 0 {
			_, failure := s.explain(c, err)
			o.Problems.Addf("", "%s", failure.Message)
		}
	}
	o.Refused = true
	return s.render(c, http.StatusUnprocessableEntity, views.GetPage(o.Get))
}

// send returns the address at which the person can see it waiting.
func (s *Server) send(c echo.Context, o *order) (next string, err error) {
	key, first := o.idempotencyKey(), o.race.Options[0]
	if o.IsRace {
		rule, err := s.startRace(c, o.race, key)
		if err != nil {
			return "", err
		}
		return views.RacePaneURL(rule.ID), nil
	}
	ctx := context.WithoutCancel(c.Request().Context()) // a browser that leaves must not get the hardware without its rules
	intent := fleet.Intent{Verb: fleet.Create, Target: first.Target, Spec: first.Spec, Actor: callerOf(c).Name, IdempotencyKey: key}
	if o.LeaseUntil.IsZero() {
		_, err = s.Actions.Submit(ctx, intent)
	} else {
		err = s.Pilot.CreateLeased(ctx, intent, o.LeaseUntil)
	}
	if err == nil && o.race.Again.On() {
		err = s.Pilot.KeepCreated(ctx, intent.Actor, key)
	}
	return views.PaneURL(first.Target), err
}
