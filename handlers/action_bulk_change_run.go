package handlers

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// runChange changes the incarnations that the preview listed. The audit trail holds each one's result under the batch,
// so sending the form again, after a crash or a second press, does only what is missing and undoes nothing done since.
func (s *Server) runChange(c echo.Context, changer bulkChanger, values url.Values) error {
	// A browser that leaves must not cut the batch short.
	c.SetRequest(c.Request().WithContext(context.WithoutCancel(c.Request().Context())))
	s.changing.Lock()
	defer s.changing.Unlock()
	ctx, b := c.Request().Context(), postedChange(values)
	results, err := s.Store.BatchResults(ctx, b.Batch, callerOf(c).Name, callerOf(c).Projects)
	if err != nil {
		return err
	}
	unsettled := func(picks []string) []string {
		return slices.DeleteFunc(slices.Clone(picks), func(pick string) bool {
			name, _, _ := parsePick(pick) // admitPicks reports one that is malformed
			_, settled := results[name]
			return settled
		})
	}
	skipped, err := s.admitPicks(c, changer, &b, unsettled(values["chosen"]))
	if err != nil {
		return err
	}
	left, err := s.leftOut(c, changer, unsettled(values["skipped"]))
	if err != nil {
		return err
	}
	skipped = append(skipped, left...)
	if len(b.Entries) > 0 {
		b.Problems = changer.read(&b)
	}
	for i := 0; i < len(b.Entries) && len(b.Problems) == 0; i++ {
		e := b.Entries[i]
		err := changer.apply(ctx, b.Batch, e)
		problems, inTerms := errors.AsType[fleet.Problems](err)
		switch why, refused := fleet.AsRefusal(err); {
		case inTerms && i == 0: // all have the same terms, and none is changed yet
			b.Problems = problems
		case refused:
			skipped = append(skipped, skippedPick{e.Name, why})
		case err != nil:
			return err
		default:
			results[e.Name] = nil
		}
	}
	if len(b.Problems) > 0 {
		b.Skipped = shownSkips(skipped)
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.BulkChangeForm(b))
	}
	if err := s.auditSkipped(c, b.Batch, b.Change.Label(), "", skipped); err != nil {
		return err
	}
	for _, pick := range skipped {
		results[pick.name] = pick.why
	}
	return s.renderChangeResult(c, b, slices.Concat(values["chosen"], values["skipped"]), results)
}

// renderChangeResult lists the results in the order of the form. A nil one is a success.
func (s *Server) renderChangeResult(c echo.Context, b views.BulkChange, picks []string, results map[fleet.Name]*fleet.Error) error {
	for _, pick := range picks {
		name, _, _ := parsePick(pick)
		switch why, found := results[name]; {
		case why != nil:
			b.Skipped = append(b.Skipped, views.Skipped{Name: name, Why: why.Message})
		case found:
			b.Changed = append(b.Changed, name)
		}
		delete(results, name)
	}
	return s.renderDialog(c, http.StatusOK, views.BulkChangeResult(b))
}
