package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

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
		if rule.Kind == fleet.RaceRule {
			page.Races = append(page.Races, raceView(c, rule, snapshot))
			continue
		}
		shown, err := s.ruleView(c, rule, snapshot)
		if err != nil {
			return nil, err
		}
		page.Rules = append(page.Rules, shown)
	}
	if page.Ended, err = s.Store.EndedRules(ctx, s.Store.Now().Add(-endedShownFor), store.Page{Projects: who.Projects, Limit: endedShown}); err != nil {
		return nil, err
	}
	page.EndedRaces = map[string]views.Race{}
	for _, rule := range page.Ended {
		if rule.Kind == fleet.RaceRule {
			page.EndedRaces[rule.ID] = raceView(c, rule, snapshot)
		}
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
	if rule.Kind == fleet.JanitorRule {
		shown.Candidates = s.Pilot.Candidates(rule, snapshot)
	}
	return shown, err
}

// keepAliveOf returns the keep-alive that a resource has or last had, or store.ErrNotFound.
func (s *Server) keepAliveOf(c echo.Context, e *fleet.Entry) (*fleet.Rule, error) {
	ctx := c.Request().Context()
	return store.KeepAbout(ctx, s.Store, fmt.Sprint("keep-alive ", e.Key), []string{e.Name.String()}, func() (*fleet.Rule, error) {
		rule, err := s.Store.LatestRule(ctx, fleet.KeepAliveRule, e.Name.String())
		if err == nil && !rule.InForce() && !rule.KeepAlive.Watching.Equal(e.CreateTime) {
			return nil, store.ErrNotFound
		}
		return rule, err
	})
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

// refusedByRule returns err, after adding it to the audit trail if it is about rights or a limit. The actions package records its own.
func (s *Server) refusedByRule(c echo.Context, subject, what string, err error) error {
	if fleet.IsKind(err, fleet.Permission) || fleet.IsKind(err, fleet.OverLimit) {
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
