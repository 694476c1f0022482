package handlers

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

func (s *Server) keepAliveForm(c echo.Context) error {
	ctx := c.Request().Context()
	entry, err := s.findEntry(c, nameInPath(c))
	if err != nil {
		return err
	}
	terms, err := s.Pilot.DefaultTerms(ctx, entry)
	if err != nil {
		return err
	}
	return s.renderKeepAlive(c, http.StatusOK, entry, nil, form.Draft{
		autopilot.FieldUntil: text.ExactDuration(autopilot.DefaultLife), autopilot.FieldGrace: text.ExactDuration(terms.Grace),
		autopilot.FieldPerHour: strconv.Itoa(terms.PerHour), autopilot.FieldPerDay: strconv.Itoa(terms.PerDay), autopilot.FieldDropDeadline: "on",
		"key": uuid.NewString(),
	})
}

func (s *Server) renderKeepAlive(c echo.Context, status int, entry *fleet.Entry, problems fleet.Problems, draft form.Draft) error {
	outlook, err := s.Pilot.CanKeep(c.Request().Context(), callerOf(c).Name, entry)
	if err != nil {
		return err
	}
	return s.renderDialog(c, status, views.KeepAliveForm(entry, outlook, draft, problems, localPath(c.FormValue("back"), views.Path(entry.Name))))
}

func (s *Server) setKeepAlive(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	entry, err := s.findEntry(c, nameInPath(c))
	if err != nil {
		return err
	}
	draft := form.Posted(values)
	_, err = s.keepAlive(c, entry, text.ReadTime(values.Get("create_time")), draft)
	if problems, invalid := errors.AsType[fleet.Problems](err); invalid {
		return s.renderKeepAlive(c, http.StatusUnprocessableEntity, entry, problems, draft)
	} else if err != nil && !s.repeatsKeepAlive(c, entry, draft.Text("key")) {
		return err
	}
	return closeDialog(c, localPath(values.Get("back"), views.Path(entry.Name)))
}

// keepAlive serves the dialog and the JSON route. What was left empty keeps its default.
func (s *Server) keepAlive(c echo.Context, entry *fleet.Entry, seen time.Time, typed form.Draft) (*fleet.Rule, error) {
	ctx := c.Request().Context()
	terms, err := s.Pilot.DefaultTerms(ctx, entry)
	if err != nil {
		return nil, err
	}
	if !seen.IsZero() {
		terms.Watching = seen
	}
	terms.DropDeadline, terms.FormKey = typed.Ticked(autopilot.FieldDropDeadline), typed.Text("key")
	if problems := s.readTerms(typed, &terms); len(problems) > 0 {
		return nil, problems
	}
	rule, err := s.Pilot.KeepAlive(ctx, callerOf(c).Name, entry, terms)
	return rule, s.refusedByRule(c, entry.Name.String(), "Turn on auto-requeue", err)
}

// readTerms reads the end, the grace and the budget, where they are typed.
func (s *Server) readTerms(typed form.Draft, terms *fleet.KeepAlive) (problems fleet.Problems) {
	read := func(field fleet.Field, parse func(value string) error) {
		if value := typed.Text(field); value != "" {
			if err := parse(value); err != nil {
				problems.Addf(field, "%s", err)
			}
		}
	}
	count := func(into *int) func(string) error {
		return func(value string) (err error) {
			if *into, err = strconv.Atoi(value); err != nil {
				return fleet.Errorf(fleet.Invalid, "%q is not a whole number.", value)
			}
			return nil
		}
	}
	read(autopilot.FieldUntil, func(value string) (err error) { terms.Until, err = s.clockOf(typed).Future(value); return err })
	read(autopilot.FieldGrace, func(value string) (err error) { terms.Grace, err = text.ParseDuration(value); return err })
	read(autopilot.FieldPerHour, count(&terms.PerHour))
	read(autopilot.FieldPerDay, count(&terms.PerDay))
	return problems
}

// givenUp lists the keep-alives and leases that gave up in the last day, for resources that still exist and have no new one.
func (s *Server) givenUp(c echo.Context, snapshot *query.Snapshot) ([]*fleet.Rule, error) {
	rules, err := s.Store.EndedRules(c.Request().Context(), s.Store.Now().Add(-text.Day), store.Page{Projects: callerOf(c).Projects, Limit: endedShown})
	listed := map[fleet.Name]bool{}
	return slices.DeleteFunc(rules, func(rule *fleet.Rule) bool {
		kept := snapshot.Find(rule.Target())
		if rule.Kind == fleet.LeaseRule {
			return !rule.GaveUp || kept == nil || kept.Key != rule.Lease.Resource || kept.Lease != nil
		}
		superseded := listed[rule.KeepAlive.Target]
		listed[rule.KeepAlive.Target] = true
		if superseded || !rule.GaveUp {
			return true
		}
		if kept == nil || !kept.CreateTime.Equal(rule.KeepAlive.Watching) {
			return true // its request is gone
		}
		return kept.KeptAlive
	}), err
}
