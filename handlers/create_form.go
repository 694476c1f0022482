package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/gcloud"
	"tpuboard/internal/tpuspec"
	"tpuboard/views"
)

func (s *Server) createForm(c echo.Context) error {
	if id := c.QueryParam("draft"); id != "" {
		return s.reopenDraft(c, id)
	}
	draft, notes, err := s.startingDraft(c)
	if err != nil {
		return err
	}
	saved := newDraft(c)
	saved.Notes = messages(notes)
	return s.offerDraft(c, draft, notes, views.Saving{Draft: saved})
}

// offerDraft shows a form that has not been sent yet.
func (s *Server) offerDraft(c echo.Context, draft form.Draft, notes fleet.Problems, saving views.Saving) error {
	page, err := s.review(c, draft)
	if err != nil {
		return err
	}
	page.Key, page.Saving, page.Problems = uuid.NewString(), saving, slices.Concat(notes, problemsSoFar(page))
	return s.renderCreate(c, http.StatusOK, page)
}

func (s *Server) renderCreate(c echo.Context, status int, page views.Create) (err error) {
	if page.Templates, err = s.templates(c); err != nil {
		return err
	}
	if c.Request().Method == http.MethodPost {
		page.Saving.Stored = s.keepDraft(c, page.Saving.Draft)
	}
	if page.Saving.Others, err = s.otherDrafts(c, page.Saving.Draft); err != nil {
		return err
	}
	return s.render(c, status, views.CreatePage(page))
}

func (s *Server) previewCreate(c echo.Context) error {
	page, err := s.reviewPosted(c)
	if err != nil {
		return err
	}
	page.Problems = problemsSoFar(page)
	return s.render(c, http.StatusOK, views.CreatePreview(page))
}

// problemsSoFar leaves out problems with empty fields, which the person may not have reached yet.
func problemsSoFar(page views.Create) fleet.Problems {
	return slices.DeleteFunc(page.Problems, func(p fleet.Problem) bool { return page.Draft.Text(p.Field) == "" && blocksSpec(p) })
}

func (s *Server) create(c echo.Context) error {
	page, err := s.reviewPosted(c)
	if err != nil {
		return err
	}
	if page.Draft.Ticked("check_only") {
		page.Problems = problemsSoFar(page)
		return s.renderCreate(c, http.StatusOK, page)
	}
	page.Problems = append(page.Problems, rerouted(page, c.FormValue(views.RouteField))...)
	// Some problems are left to Submit: an id in use, which may come from a double click on this form, and a lack of rights or a limit, which it records.
	if !slices.ContainsFunc(page.Problems, blocksSpec) {
		next, err := s.submitCreate(c, page)
		if err == nil {
			if page.Race == nil {
				s.finishDraft(c, page.Saving.Draft, page.Route.Target)
			} else {
				s.keepDraft(c, page.Saving.Draft) // if every zone refuses, no action holds the whole race to try again from
			}
			return c.Redirect(http.StatusSeeOther, next)
		}
		if problems, ok := errors.AsType[fleet.Problems](err); ok {
			page.Problems = problems
		} else {
			_, failure := s.explain(c, err)
			page.Problems = fleet.Problems{{Message: failure.Message}}
		}
	}
	page.Refused = true
	return s.renderCreate(c, http.StatusUnprocessableEntity, page)
}

// submitCreate submits a create or starts a race, and returns the URL of the page that shows its progress.
func (s *Server) submitCreate(c echo.Context, page views.Create) (string, error) {
	target := page.Route.Target
	if page.Race != nil {
		page.Race.LeaseUntil = page.LeaseUntil
		rule, err := s.startRace(c, *page.Race, formKey(page))
		if err != nil {
			return "", err
		}
		return views.RacePaneURL(rule.ID), nil
	}
	intent := fleet.Intent{Verb: fleet.Create, Target: target, Actor: callerOf(c).Name, IdempotencyKey: formKey(page)}
	if page.Route.IsCompute() {
		intent.Spec = page.Compute.Raw()
	} else {
		intent.Spec = tpuspec.Raw(page.Spec)
	}
	if !page.LeaseUntil.IsZero() {
		return views.PaneURL(target), s.Pilot.CreateLeased(c.Request().Context(), intent, page.LeaseUntil)
	}
	_, err := s.Actions.Submit(c.Request().Context(), intent)
	return views.PaneURL(target), err
}

// blocksSpec is false for an id in use, a lack of rights or a limit, which are no fault of the spec.
func blocksSpec(p fleet.Problem) bool { return p.Kind == "" }

// formKey is the idempotency key. It hashes the fields too, so that going back, editing the form and sending it again makes a new request.
func formKey(page views.Create) string {
	if page.Key == "" {
		return ""
	}
	values := url.Values{}
	for field, value := range page.Draft {
		values.Set(string(field), value)
	}
	return uuid.NewSHA1(uuid.Nil, []byte(values.Encode())).String()
}

func (s *Server) reviewPosted(c echo.Context) (views.Create, error) {
	values, err := postedForm(c)
	if err != nil {
		return views.Create{}, err
	}
	saved := postedDraft(c, values)
	page, err := s.review(c, saved.Fields)
	page.Saving.Draft = saved
	page.Key = values.Get("key")
	return page, err
}

// review checks a draft as Submit would, and sends nothing.
func (s *Server) review(c echo.Context, draft form.Draft) (views.Create, error) {
	page := views.Create{Draft: draft, Projects: callerOf(c).Where(access.Researcher)}
	if err := s.route(c, &page); err != nil {
		return page, err
	}
	var err error
	if page.Limit, err = s.limitUse(c); err != nil {
		return page, err
	}
	page.Problems = draft.Misplaced(page.Route)
	s.reviewLease(&page)
	if page.Route.IsCompute() {
		err := s.reviewCompute(c, &page)
		return page, err
	}
	return s.reviewQueued(c, page)
}

// reviewQueued is review for a draft that goes to the Cloud TPU API.
func (s *Server) reviewQueued(c echo.Context, page views.Create) (views.Create, error) {
	ctx, draft, target := c.Request().Context(), page.Draft, page.Route.Target
	spec, unreadable := draft.Spec(s.clockOf(draft))
	page.Spec, page.Problems = spec, append(page.Problems, unreadable...)
	page.Times = draft.Times(s.clockOf(draft))
	found, err := s.Actions.Check(ctx, callerOf(c).Name, target, tpuspec.Raw(page.Spec))
	if err != nil {
		return page, err
	}
	page.Race = draft.Race(page.Spec, s.Store.Now())
	if page.Race != nil && !slices.ContainsFunc(found, blocksSpec) {
		if found, err = s.Pilot.CheckRace(ctx, callerOf(c).Name, *page.Race); err != nil {
			return page, err
		}
	} else if page.Race == nil && draft.Ticked(fleet.FieldKeepWinner) {
		found.Addf(fleet.FieldKeepWinner, "This is for a race. Name other zones, or untick it and choose Auto-requeue on the request's page.")
	}
	for _, problem := range found {
		// What could not be read is missing from the spec, and one message about it is enough.
		if unreadable.Of(problem.Field) == "" && (problem.Field != fleet.FieldRuntime || found.Of(fleet.FieldType) == "") {
			page.Problems = append(page.Problems, problem)
		}
	}
	if !slices.ContainsFunc(page.Problems, blocksSpec) && page.Race == nil {
		page.Command, _ = gcloud.Command(target, page.Spec, false)
	}
	page.Warnings = form.Warnings(target, page.Spec, page.Offer().Catalogue)
	if len(page.Zones) > 0 && page.Offer().Zone == "" && fleet.ValidZone(target.Zone) {
		page.Warnings.Addf(fleet.FieldZone, "Google lists no TPUs in %s for %s.", target.Zone, target.Project)
	}
	err = cmp.Or(s.advise(c, &page), s.warnOfRaceClashes(c, &page))
	return page, err
}

// clockOf has no zone when the browser did not say, so that a time without one is refused and not guessed.
func (s *Server) clockOf(draft form.Draft) form.Clock {
	clock, name := form.Clock{Now: s.Store.Now()}, draft.Text("timezone")
	if zone, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		clock.Zone = zone
	}
	return clock
}
