package handlers

import (
	"strconv"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/views"
)

// startingDraft is a blank form, a clone, a template, or the spec of an action that is to be tried again.
func (s *Server) startingDraft(c echo.Context) (form.Draft, fleet.Problems, error) {
	if name, given := views.PaneName(fleet.Requests, c.QueryParam("clone")); given {
		return s.cloneDraft(c, name)
	}
	if id := c.QueryParam("retry"); id != "" {
		return s.retryDraft(c, id)
	}
	if key := c.QueryParam("template"); key != "" {
		template, err := s.findTemplate(c, key)
		if err != nil {
			return nil, nil, err
		}
		return template.Fields, nil, nil
	}
	return form.Blank(s.Store.Scope().Projects[0]), nil, nil
}

func (s *Server) retryDraft(c echo.Context, id string) (form.Draft, fleet.Problems, error) {
	action, err := s.findAction(c, id)
	if err != nil {
		return nil, nil, err
	}
	if action.Spec == nil {
		return nil, nil, fleet.Errorf(fleet.NotFound, "That action has no spec to try again.")
	}
	draft, notes := form.Fill(action.Target, action.Spec, fleet.V2Alpha1)
	return draft, notes, nil
}

func (s *Server) cloneDraft(c echo.Context, name fleet.Name) (form.Draft, fleet.Problems, error) {
	ctx := c.Request().Context()
	original, err := s.findEntry(c, name)
	if err != nil {
		return nil, nil, err
	}
	spec, err := s.Store.Resubmittable(ctx, original.Resource)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := s.Store.Snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	readWith := fleet.V2Alpha1
	if original.Tier == fleet.UnknownTier {
		readWith = fleet.V2
	}
	draft, notes := form.Fill(name, spec, readWith)
	// While the original exists its names are taken, so the copy gets a free id, and its nodes follow that.
	for n := 1; snapshot.Find(draft.Target()) != nil; n++ {
		draft[fleet.FieldID], draft[fleet.FieldNodeID] = name.ID+"-copy"+strconv.Itoa(n), ""
	}
	return draft, notes, nil
}
