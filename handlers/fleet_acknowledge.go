package handlers

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// problemsOf finds the subject's current problems. A resource's owner may acknowledge them; an outage takes an admin.
func (s *Server) problemsOf(c echo.Context) (views.Acknowledge, error) {
	now := s.Store.Now()
	question := views.Acknowledge{Subject: c.FormValue("subject"), Back: localPath(c.FormValue("back"), "/"), For: "4h"}
	var refusal *fleet.Error
	if name, err := fleet.ParseName(question.Subject); err == nil {
		entry, err := s.findEntry(c, name)
		if err != nil {
			return question, err
		}
		question.Findings, question.Open = entry.Findings(now), entry.Unacknowledged(now)
		question.Subject, question.Title, refusal = cmp.Or(entry.Parent, entry).Name.String(), name.ID, callerOf(c).CheckAccess(entry)
	} else {
		question.Source = cmp.Or(fleet.Source(c.FormValue("source")), fleet.TPUSource)
		place, valid := fleet.ParsePlace(question.Source, question.Subject)
		if !valid || s.hides(c, fleet.Name{Project: place.Project}) {
			return question, echo.ErrNotFound
		}
		if outage, stale := s.Store.Feeds().OutageAt(place, now); stale {
			question.Findings = []fleet.Finding{outage}
		}
		question.Title, refusal = strings.TrimSuffix(place.Project+" "+place.Zone, " "+fleet.AllZones), callerOf(c).CheckRole(access.Admin, place.Project)
	}
	if refusal != nil {
		return question, s.refuse(c, question.Subject, "Acknowledge", refusal)
	}
	if len(question.Open) == 0 {
		question.Open = question.Findings // to acknowledge one again replaces its note and its time
	}
	return question, nil
}

func (s *Server) acknowledgeForm(c echo.Context) error {
	question, err := s.problemsOf(c)
	if err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.AcknowledgeForm(question))
}

func (s *Server) acknowledge(c echo.Context) error {
	question, err := s.problemsOf(c)
	if err != nil {
		return err
	}
	ctx, now, by := c.Request().Context(), s.Store.Now(), callerOf(c).Name
	if c.FormValue("withdraw") != "" {
		if err := s.Store.Withdraw(ctx, by, question.Subject, c.FormValue("finding")); err != nil {
			return err
		}
		return closeDialog(c, question.Back)
	}
	values := c.Request().Form // FormValue has parsed it
	length, chosen := readAcknowledgementTerms(&question, values), chosenFindings(question, values)
	question.Changed = len(chosen) == 0
	if question.ForFault+question.NoteFault != "" || question.Changed {
		if !question.Changed { // the dialog goes on showing what the person chose
			others := slices.DeleteFunc(slices.Clone(question.Open), func(f fleet.Finding) bool { return f.Key() == chosen[0].Key() })
			question.Open = append([]fleet.Finding{chosen[0]}, others...)
		}
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.AcknowledgeForm(question))
	}
	terms := fleet.Acknowledgement{Subject: question.Subject, By: by, Note: question.Note, Time: now, Until: now.Add(length)}
	if err := s.Store.Acknowledge(ctx, terms, chosen); err != nil {
		return err
	}
	return closeDialog(c, question.Back)
}

// readAcknowledgementTerms puts what was typed, and its faults, into the dialog.
func readAcknowledgementTerms(question *views.Acknowledge, values url.Values) time.Duration {
	question.For, question.OthersToo = values.Get("for"), values.Get("others") != ""
	length, err := text.ParseDuration(question.For)
	if err != nil {
		question.ForFault = err.Error()
	} else if length <= 0 || length > fleet.MaxAcknowledgement {
		question.ForFault = "It can last up to 30 days."
	}
	question.Note, question.NoteFault = shortText(values.Get("note"))
	if question.Note == "" {
		question.NoteFault = "Say what is known or being done, for whoever looks next."
	}
	return length
}

// chosenFindings are those that the dialog showed and that still hold, or none if the first of them is over.
// A script may give the problem's name in place of its key.
func chosenFindings(question views.Acknowledge, values url.Values) []fleet.Finding {
	key, candidates := values.Get("finding"), slices.Concat(question.Open, question.Findings)
	first := slices.IndexFunc(candidates, func(f fleet.Finding) bool { return f.Key() == key || key == "" && f.Text == values.Get("problem") })
	if first < 0 {
		return nil
	}
	chosen := []fleet.Finding{candidates[first]}
	for _, finding := range question.Open {
		if question.OthersToo && slices.Contains(values["other"], finding.Key()) {
			chosen = append(chosen, finding)
		}
	}
	return chosen
}
