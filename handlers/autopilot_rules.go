package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

const (
	autopilotPath = "/autopilot"
	endedShown    = 20
	endedShownFor = 7 * text.Day
)

func (s *Server) autopilotPage(c echo.Context) (templ.Component, error) {
	ctx, who := c.Request().Context(), callerOf(c)
	snapshot, err := s.snapshot(c)
	if err != nil {
		return nil, err
	}
	rules, err := s.Store.RulesInForce(ctx, who.Projects)
	if err != nil {
		return nil, err
	}
	var page views.Autopilot
	for _, rule := range rules {
		shown, err := s.ruleView(c, rule, snapshot)
		if err != nil {
			return nil, err
		}
		page.Rules = append(page.Rules, shown)
	}
	if page.Ended, err = s.Store.EndedRules(ctx, s.Store.Now().Add(-endedShownFor), store.Page{Projects: who.Projects, Limit: endedShown}); err != nil {
		return nil, err
	}
	if who.Unlimited {
		if page.Webhooks, err = s.webhooks(ctx); err != nil {
			return nil, err
		}
	}
	page.PausedBy, err = s.Store.PausedBy(ctx)
	return views.AutopilotPage(page), err
}

func (s *Server) ruleView(c echo.Context, rule *fleet.Rule, snapshot *query.Snapshot) (shown views.Rule, err error) {
	ctx := c.Request().Context()
	shown = views.Rule{Rule: rule, Kept: snapshot.Find(rule.Target())}
	if rule.Kind == fleet.LeaseRule {
		return shown, nil
	}
	if shown.Filed, err = s.Store.FiledShown(ctx, rule, max(rule.KeepAlive.PerDay, rule.KeepAlive.PerHour, 1)); err != nil {
		return shown, err
	}
	switch rule.Kind {
	case fleet.RaceRule:
		shown.Entrants, err = s.entrants(ctx, rule)
	case fleet.JanitorRule:
		shown.Candidates = s.Pilot.Candidates(rule, snapshot)
	}
	return shown, err
}

func (s *Server) entrants(ctx context.Context, race *fleet.Rule) ([]autopilot.Entrant, error) {
	subjects := []string{race.ID}
	for _, option := range race.Race.Options {
		subjects = append(subjects, option.Target.String())
	}
	return store.KeepAbout(ctx, s.Store, fmt.Sprint("entrants ", subjects), subjects, func() ([]autopilot.Entrant, error) { return s.Pilot.Entrants(ctx, race) })
}

// ruleFor returns the request's current or latest keep-alive, or else the race that created it, or store.ErrNotFound.
func (s *Server) ruleFor(c echo.Context, e *fleet.Entry) (*fleet.Rule, error) {
	ctx := c.Request().Context()
	races := (&fleet.Rule{Kind: fleet.RaceRule, Project: e.Name.Project}).Subject()
	return store.KeepAbout(ctx, s.Store, fmt.Sprint("rule ", e.Key), []string{e.Name.String(), races}, func() (*fleet.Rule, error) { return s.readRuleFor(ctx, e) })
}

func (s *Server) readRuleFor(ctx context.Context, e *fleet.Entry) (*fleet.Rule, error) {
	switch keepAlive, err := s.Store.LatestRule(ctx, fleet.KeepAliveRule, e.Name.String()); {
	case store.IgnoreNotFound(err) != nil:
		return nil, err
	case err == nil && (keepAlive.InForce() || keepAlive.KeepAlive.Watching.Equal(e.CreateTime)):
		return keepAlive, nil
	}
	return s.Store.RaceOf(ctx, e.Resource)
}

// findRule loads the rule whose id is in the path. With no kinds given, any kind matches.
func (s *Server) findRule(c echo.Context, kinds ...fleet.RuleKind) (*fleet.Rule, error) {
	rule, err := s.Store.Rule(c.Request().Context(), param(c, "id"))
	notFound := fleet.Errorf(fleet.NotFound, "There is no such rule.")
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil, notFound
	case err != nil:
		return nil, err
	case rule.Within(callerOf(c).Projects) == nil && s.hides(c, cmp.Or(rule.Target(), fleet.Name{Project: rule.Project})):
		return nil, notFound
	case len(kinds) > 0 && !slices.Contains(kinds, rule.Kind):
		return nil, notFound
	}
	return cmp.Or(rule.Within(callerOf(c).Projects), rule), nil
}

// refusedByRule returns err, after adding it to the audit trail if it is a permission error. The actions package records its own.
func (s *Server) refusedByRule(c echo.Context, subject, what string, err error) error {
	if fleet.IsKind(err, fleet.Permission) {
		return s.refuse(c, subject, what, fleet.AsError(err))
	}
	return err
}

func (s *Server) stopRuleInPath(c echo.Context, kinds ...fleet.RuleKind) error {
	rule, err := s.findRule(c, kinds...)
	if err != nil {
		return err
	}
	return s.refusedByRule(c, rule.Subject(), "Stop a rule", s.Pilot.Stop(c.Request().Context(), rule.ID, callerOf(c).Name))
}

func (s *Server) stopRule(c echo.Context) error {
	if err := s.stopRuleInPath(c); err != nil {
		return err
	}
	return closeDialog(c, localPath(c.FormValue("back"), autopilotPath))
}

func (s *Server) armJanitor(c echo.Context) error {
	rule, err := s.findRule(c, fleet.JanitorRule)
	if err != nil {
		return err
	}
	if err := s.Pilot.Arm(c.Request().Context(), rule.ID, callerOf(c).Name); err != nil {
		return s.refusedByRule(c, rule.Subject(), "Let a janitor delete", err)
	}
	return closeDialog(c, autopilotPath)
}

// requireAllProjects guards settings that affect every project.
func (s *Server) requireAllProjects(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !callerOf(c).Unlimited {
			return s.refuse(c, "", attempted(c), fleet.Errorf(fleet.Permission, "That takes an admin of every project."))
		}
		return next(c)
	}
}

func (s *Server) pause(c echo.Context) error {
	if err := s.Store.Pause(c.Request().Context(), callerOf(c).Name, c.FormValue("resume") == ""); err != nil {
		return err
	}
	return closeDialog(c, autopilotPath)
}
