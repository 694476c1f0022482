package handlers

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// problemOf finds the subject's current problem. A resource's owner may acknowledge its problems; an outage takes an admin.
func (s *Server) problemOf(c echo.Context) (views.Acknowledge, error) {
	question := views.Acknowledge{Subject: c.FormValue("subject"), Back: localPath(c.FormValue("back"), "/"), For: "4h"}
	var refusal *fleet.Error
	if name, err := fleet.ParseName(question.Subject); err == nil {
		entry, err := s.findEntry(c, name)
		if err != nil {
			return question, err
		}
		if health := entry.Health(s.Store.Now()); health.Level >= fleet.Notice {
			question.Problem = health.Text
		}
		question.Title, refusal = name.ID, callerOf(c).Barred(entry)
	} else {
		project, zone, _ := strings.Cut(strings.TrimPrefix(question.Subject, "projects/"), "/locations/")
		wellFormed := question.Subject == fleet.Location(project, zone) && (zone == fleet.AllZones || fleet.ValidZone(zone))
		if !wellFormed || s.hides(c, fleet.Name{Project: project}) {
			return question, echo.ErrNotFound
		}
		if s.Store.Feeds().StaleAt(fleet.Place{Source: fleet.TPUSource, Project: project, Zone: zone}, s.Store.Now()) {
			question.Problem = "Stale"
		}
		question.Title, refusal = strings.TrimSuffix(project+" "+zone, " "+fleet.AllZones), callerOf(c).Lacks(access.Admin, project)
	}
	if refusal != nil {
		return question, s.refuse(c, question.Subject, "Acknowledge", refusal)
	}
	return question, nil
}

func (s *Server) acknowledgeForm(c echo.Context) error {
	question, err := s.problemOf(c)
	if err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.AcknowledgeForm(question))
}

func (s *Server) acknowledge(c echo.Context) error {
	question, err := s.problemOf(c)
	if err != nil {
		return err
	}
	now := s.Store.Now()
	acknowledgement := fleet.Acknowledgement{Subject: question.Subject, Problem: question.Problem, By: callerOf(c).Name, Time: now}
	if c.FormValue("withdraw") == "" {
		question.For = c.FormValue("for")
		length, err := text.ParseDuration(question.For)
		if err != nil {
			question.ForFault = err.Error()
		} else if length <= 0 || length > fleet.MaxAcknowledgement {
			question.ForFault = "It can last up to 30 days."
		}
		question.Note, question.NoteFault = shortText(c.FormValue("note"))
		if question.Note == "" {
			question.NoteFault = "Say what is known or being done, for whoever looks next."
		}
		if seen := c.FormValue("problem"); seen != question.Problem && question.Problem != "" {
			question.NoteFault = "The problem has changed since you opened this. Read it again."
		}
		if question.ForFault+question.NoteFault != "" || question.Problem == "" {
			return s.renderDialog(c, http.StatusUnprocessableEntity, views.AcknowledgeForm(question))
		}
		acknowledgement.Note, acknowledgement.Until = question.Note, now.Add(length)
	}
	if err := s.Store.Acknowledge(c.Request().Context(), acknowledgement); err != nil {
		return err
	}
	return closeDialog(c, question.Back)
}
