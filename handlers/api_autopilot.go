package handlers

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
)

type ruleJSON struct {
	ID         string           `json:"id"`
	Status     fleet.RuleStatus `json:"status"`
	Author     string           `json:"author"`
	Next       string           `json:"next"`
	Reason     fleet.RuleReason `json:"reason"`
	FinishTime *time.Time       `json:"finishTime"`
}

type keepAliveJSON struct {
	ruleJSON
	Target       fleet.Name `json:"target"`
	Grace        string     `json:"grace"`
	Until        time.Time  `json:"until"`
	PerHour      int        `json:"perHour"`
	PerDay       int        `json:"perDay"`
	DropDeadline bool       `json:"dropDeadline"`
	Warnings     []string   `json:"warnings"`
}

func ruleAsJSON(r *fleet.Rule) ruleJSON {
	return ruleJSON{r.ID, r.Status, r.Author, r.Next, r.Reason, orNull(r.Finished)}
}

func keepAliveAsJSON(r *fleet.Rule) keepAliveJSON {
	terms := r.KeepAlive
	return keepAliveJSON{
		ruleAsJSON(r), terms.Target, text.GoogleDuration(terms.Grace), terms.Until, terms.PerHour, terms.PerDay, terms.DropDeadline, append([]string{}, terms.Warnings...),
	}
}

// ruleRoutes adds the routes that every kind of rule has.
func ruleRoutes[JSON any](s *Server, path string, kind fleet.RuleKind, asJSON func(*fleet.Rule) JSON, start func(echo.Context) (*fleet.Rule, error)) {
	viewer, researcher := s.require(access.Viewer), s.require(access.Researcher)
	show := func(c echo.Context) error {
		rule, err := s.findRule(c, kind)
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, asJSON(rule))
	}
	s.echo.GET(path+"/:id", show, viewer)
	s.echo.GET(path, func(c echo.Context) error {
		rules, err := s.Store.RulesInForce(c.Request().Context(), callerOf(c).Projects)
		if err != nil {
			return err
		}
		rules = slices.DeleteFunc(rules, func(r *fleet.Rule) bool { return r.Kind != kind })
		return sendPage(c, rules, func(r *fleet.Rule) string { return r.Subject() + " " + r.ID }, asJSON)
	}, viewer)
	s.echo.POST(path, func(c echo.Context) error {
		rule, err := start(c)
		if err != nil {
			return err
		}
		c.Response().Header().Set(echo.HeaderLocation, path+"/"+rule.ID)
		return c.JSON(http.StatusCreated, asJSON(rule))
	}, researcher)
	s.echo.DELETE(path+"/:id", func(c echo.Context) error {
		if err := s.stopRuleInPath(c, kind); err != nil {
			return err
		}
		return show(c)
	}, researcher)
}

func (s *Server) apiKeepAlive(c echo.Context) (*fleet.Rule, error) {
	body, err := decodeBody[struct {
		Target, CreateTime, Grace, Until string
		PerHour, PerDay                  json.Number
		DropDeadline                     bool
	}](c)
	if err != nil {
		return nil, err
	}
	entry, seen, err := s.findTarget(c, body.Target, body.CreateTime)
	if err != nil {
		return nil, err
	}
	typed := form.Draft{
		autopilot.FieldGrace: body.Grace, autopilot.FieldUntil: body.Until, autopilot.FieldPerHour: body.PerHour.String(), autopilot.FieldPerDay: body.PerDay.String(),
	}
	if body.DropDeadline {
		typed[autopilot.FieldDropDeadline] = "on"
	}
	return s.keepAlive(c, entry, seen, typed)
}

// findTarget reads a body's target and createTime, which may be empty.
func (s *Server) findTarget(c echo.Context, target, createTime string) (entry *fleet.Entry, seen time.Time, err error) {
	aim, err := intentJSON{Target: target, CreateTime: createTime}.intent()
	if err != nil {
		return nil, seen, err
	}
	entry, err = s.findEntry(c, aim.Target)
	return entry, aim.CreateTime, err
}
