package handlers

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/store"
	"tpuboard/views"
)

// bulkChanger is one kind of views.Change, for one request. Each kind goes through the same checks as its dialog for one resource.
type bulkChanger interface {
	// defaults fill in the preview's form.
	defaults() form.Draft
	// admit refuses a resource that cannot be changed on any terms, and adds its warnings to the preview.
	admit(ctx context.Context, b *views.BulkChange, e *fleet.Entry) error
	// read takes the terms from the form, for the resources that were admitted.
	read(b *views.BulkChange) fleet.Problems
	// apply marks its line of the audit trail with the batch.
	apply(ctx context.Context, batch string, e *fleet.Entry) error
}

// changerFor is nil for a verb that is sent to Google.
func (s *Server) changerFor(c echo.Context, verb string) bulkChanger {
	switch who := callerOf(c).Person; views.Change(verb) {
	case views.AutoRequeue:
		return &bulkKeepAlive{Server: s, actor: who.Name}
	case views.Lease:
		return &bulkLease{Server: s, actor: who.Name}
	case views.Assign:
		return &bulkAssign{Server: s, who: who}
	}
	return nil
}

func postedChange(values url.Values) views.BulkChange {
	return views.BulkChange{
		Change: views.Change(values.Get("verb")), Batch: values.Get("batch"), Back: localPath(values.Get("back"), "/"),
		Typed: form.Posted(values), Warnings: map[fleet.Name][]string{},
	}
}

func (s *Server) previewChange(c echo.Context, changer bulkChanger, values url.Values, picks []string) error {
	b := postedChange(values)
	b.Batch, b.Typed = uuid.NewString(), changer.defaults()
	skipped, err := s.admitPicks(c, changer, &b, picks)
	if err == nil && len(b.Entries) == 0 {
		err = s.auditSkipped(c, b.Batch, b.Change.Label(), "", skipped) // it has no button to go on with
	}
	if err != nil {
		return err
	}
	b.Skipped = shownSkips(skipped)
	return s.renderDialog(c, http.StatusOK, views.BulkChangeForm(b))
}

// admitPicks adds to b.Entries the picks that can be changed now, and returns the rest.
func (s *Server) admitPicks(c echo.Context, changer bulkChanger, b *views.BulkChange, picks []string) (skipped []skippedPick, err error) {
	if len(picks) > fleet.MaxBulk {
		return nil, fleet.TooManyForBulk(len(picks))
	}
	ctx, seen := c.Request().Context(), map[fleet.Name]bool{}
	for _, pick := range picks {
		name, created, err := parsePick(pick)
		if err != nil {
			return nil, err
		}
		if seen[name] {
			continue
		}
		seen[name] = true
		entry, err := s.Store.Find(ctx, name)
		switch {
		case !callerOf(c).Sees(name.Project), errors.Is(err, store.ErrNotFound):
			err = notSeen(name)
		case err != nil:
		case entry.Deleted():
			err = fleet.Errorf(fleet.NotFound, "%s has been deleted.", name.ID)
		case !created.IsZero() && !created.Equal(entry.CreateTime):
			err = fleet.Replaced(name)
		default:
			err = changer.admit(ctx, b, entry)
		}
		switch why, refused := fleet.AsRefusal(err); {
		case refused:
			skipped = append(skipped, skippedPick{name, why})
		case err != nil:
			return nil, err
		default:
			b.Entries = append(b.Entries, entry)
		}
	}
	return skipped, nil
}

func shownSkips(skipped []skippedPick) (shown []views.Skipped) {
	for _, pick := range skipped {
		shown = append(shown, views.Skipped{Name: pick.name, Why: pick.why.Message})
	}
	return shown
}

// leftOut works out again why the preview skipped each pick. One that could be changed by now is still left alone.
func (s *Server) leftOut(c echo.Context, changer bulkChanger, picks []string) ([]skippedPick, error) {
	trial := postedChange(nil)
	skipped, err := s.admitPicks(c, changer, &trial, picks)
	for _, e := range trial.Entries {
		skipped = append(skipped, skippedPick{e.Name, fleet.Errorf(fleet.WrongState, "The preview left it out.")})
	}
	return slices.Clip(skipped), err
}
