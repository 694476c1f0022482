package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

type skippedPick struct {
	name fleet.Name
	why  *fleet.Error
}

// whySkipped works out again why each pick was left out. The form's word is not taken for it, as it goes into the audit trail.
func (s *Server) whySkipped(c echo.Context, bulk views.Bulk, picks []string) (skipped []skippedPick, err error) {
	if len(picks) > 2*fleet.MaxBulk {
		return nil, fleet.TooManyForBulk(len(picks))
	}
	for _, pick := range picks {
		name, seen, err := parsePick(pick)
		if err != nil {
			return nil, err
		}
		_, _, err = s.Actions.Preview(c.Request().Context(), fleet.Intent{Verb: bulk.Verb, Target: name, CreateTime: seen, Promise: promiseOf(bulk), Actor: callerOf(c).Name})
		why, refused := fleet.AsRefusal(err)
		if err == nil {
			why = fleet.Errorf(fleet.WrongState, "The preview left it out.")
		} else if !refused {
			return nil, err
		}
		skipped = append(skipped, skippedPick{name, why})
	}
	return skipped, nil
}

// skipAgain keeps what a preview skipped, for a form that is shown again.
func (s *Server) skipAgain(c echo.Context, bulk *views.Bulk, picks []string) error {
	skipped, err := s.whySkipped(c, *bulk, picks)
	for _, pick := range skipped {
		bulk.Skip(pick.name, pick.why.Message)
	}
	return err
}

func (s *Server) recordSkipped(c echo.Context, bulk views.Bulk, picks []string) error {
	skipped, err := s.whySkipped(c, bulk, picks)
	if err != nil {
		return err
	}
	return s.auditSkipped(c, bulk.Batch, bulk.Verb.Label(), bulk.Reason, skipped)
}

func (s *Server) auditSkipped(c echo.Context, batch, what, reason string, skipped []skippedPick) error {
	if len(skipped) == 0 {
		return nil
	}
	who := callerOf(c)
	var entries []fleet.AuditEntry
	for _, pick := range skipped {
		subject := s.watchedSubject(pick.name)
		if subject == "" {
			continue
		}
		if !who.Sees(pick.name.Project) {
			pick.why = who.NoRoleIn(pick.name.Project)
		}
		entries = append(entries, fleet.AuditEntry{
			Actor: who.Name, Subject: subject, What: what + ", skipped in a bulk action", Reason: reason, Refusal: pick.why,
		})
	}
	return s.Store.AddSkipped(c.Request().Context(), batch, entries)
}

// recordDeadEnd records a posted selection of which everything was skipped, as it has no button to go on with.
func (s *Server) recordDeadEnd(c echo.Context, bulk views.Bulk) error {
	if c.Request().Method == http.MethodGet || len(bulk.Idle)+len(bulk.Running) > 0 {
		return nil
	}
	return s.recordSkipped(c, bulk, bulk.SkippedPicks())
}
