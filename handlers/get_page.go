package handlers

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/store"
	"tpuboard/views"
)

// defaultChips gives a first visit something to list.
const defaultChips = "8"

// getForm takes the question from the address, and the rest from the draft that it names, if that is the caller's.
func (s *Server) getForm(c echo.Context) error {
	question, saved := questionIn(c.QueryParams()), newDraft(c)
	saved.Fields = form.Draft{"key": uuid.NewString(), form.FieldWiden: c.QueryParam(string(form.FieldWiden))}
	stored, err := s.Store.Draft(c.Request().Context(), saved.Author, c.QueryParam("draft"))
	switch {
	case store.IgnoreNotFound(err) != nil:
		return err
	case err == nil && stored.IsForGetChips():
		saved.Fields = stored.Fields
	case saved.Fields[form.FieldWiden] != "":
		if err := s.fillFromWidened(c, saved.Fields, question); err != nil {
			return err
		}
	}
	question.Set("chips", cmp.Or(question.Get("chips"), defaultChips))
	order, err := s.reviewGet(c, question, saved, true)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.GetPage(order.soFar()))
}

// questionIn picks out the fields that belong in the address.
func questionIn(values url.Values) url.Values {
	question := url.Values{}
	for _, name := range []string{"chips", "min", "family", "tier", "region", "project"} {
		for _, value := range values[name] {
			if value != "" {
				question.Add(name, value)
			}
		}
	}
	return question
}

// reviewPostedGet also saves the form, with any ticks that the review has changed.
func (s *Server) reviewPostedGet(c echo.Context, maySuggest bool) (*order, error) {
	values, err := postedForm(c)
	if err != nil {
		return nil, err
	}
	saved := postedDraft(c, values)
	order, err := s.reviewGet(c, questionIn(values), saved, maySuggest)
	if err != nil {
		return nil, err
	}
	order.Saving.Stored = s.keepDraft(c, saved)
	return order, nil
}

// reviewGet lists the options and checks those that are ticked. It sends nothing.
func (s *Server) reviewGet(c echo.Context, question url.Values, saved *fleet.SavedDraft, maySuggest bool) (*order, error) {
	o := &order{Get: views.Get{Draft: saved.Fields, Saving: views.Saving{Draft: saved}, Question: question, AgainFor: autopilot.DefaultLife}}
	asked := "?" + question.Encode()
	o.newQuestion, o.Draft[fleet.FieldAsked] = o.Draft[fleet.FieldAsked] != asked, asked
	if err := s.findWidened(c, o); err != nil {
		return nil, err
	}
	if err := s.listOptions(c, o, maySuggest); err != nil {
		return nil, err
	}
	if err := s.planOrder(c, o); err != nil {
		return nil, err
	}
	o.trimNameProblems()
	// This comes last, so that a double click finds the first request, and not the quota and the name that it has taken.
	return o, s.findSent(c, o)
}

func (s *Server) previewGet(c echo.Context) error {
	order, err := s.reviewPostedGet(c, true)
	if err != nil {
		return err
	}
	digest, err := order.OptionsDigest(c.Request().Context())
	if err != nil {
		return err
	}
	if digest == c.FormValue(views.OptionsDigestField) {
		digest = ""
	}
	c.Response().Header().Set("HX-Replace-Url", order.URL())
	return s.render(c, http.StatusOK, views.GetPreview(order.soFar(), digest))
}

// postGet serves the form's three buttons. Only Request sends anything.
func (s *Server) postGet(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	button := values.Get("do")
	order, err := s.reviewPostedGet(c, button != "request")
	switch {
	case err != nil:
		return err
	case button == "request":
		return s.request(c, order)
	case button == "full":
		return s.openFullForm(c, order)
	case !order.Saving.Stored:
		return s.render(c, http.StatusOK, views.GetPage(order.soFar()))
	}
	return goTo(c, order.URL())
}

// openFullForm carries over what was typed, and the first ticked option.
func (s *Server) openFullForm(c echo.Context, o *order) error {
	draft := o.Draft.Shared()
	if len(o.Picked) > 0 {
		draft = draft.ForOffer(o.Picked[0].Offer)
	} else {
		blank := form.Blank(callerOf(c).Where(access.Researcher)[0])
		draft[fleet.FieldProject], draft[fleet.FieldSlices] = blank[fleet.FieldProject], blank[fleet.FieldSlices]
	}
	for _, field := range []fleet.Field{fleet.FieldDeadline, fleet.FieldLease, "timezone"} {
		draft[field] = o.Draft[field]
	}
	saved := newDraft(c)
	saved.Fields = draft
	if len(o.Picked) > 1 {
		saved.Notes = append(saved.Notes, "This form holds the first of the options that you ticked. Go back to request them all.")
	}
	if o.Draft.Ticked(fleet.FieldAgain) {
		saved.Notes = append(saved.Notes, "This form does not try again after a preemption. Turn on auto-requeue in the request's details.")
	}
	if err := s.Store.SaveDraft(c.Request().Context(), saved); err != nil {
		return err
	}
	return goTo(c, views.DraftURL(saved.ID))
}
