package handlers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/tpuspec"
)

// startingDraft is a blank form, a clone, a template, or the spec of an action that is to be tried again.
func (s *Server) startingDraft(c echo.Context) (form.Draft, fleet.Problems, error) {
	if name, given := paneName(fleet.Requests, c.QueryParam("clone")); given {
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
		draft := form.Draft(template.Fields)
		if !callerOf(c).Manages(template) {
			return draft, withheldNote(draft.WithholdMetadata(), template.Author), nil
		}
		return draft, nil, nil
	}
	return form.Blank(callerOf(c).Where(access.Researcher)[0]), nil, nil
}

func gapNotes(gaps []string) (notes fleet.Problems) {
	for _, gap := range gaps {
		notes.Addf("", "%s", gap)
	}
	return notes
}

func withheldNote(keys []string, owner string) (notes fleet.Problems) {
	if len(keys) > 0 {
		notes.Addf(fleet.FieldMetadata, "Metadata was withheld, as only %s and admins may see its values: %s.", owner, strings.Join(keys, ", "))
	}
	return notes
}

func (s *Server) retryDraft(c echo.Context, id string) (form.Draft, fleet.Problems, error) {
	action, err := s.findAction(c, id)
	if err != nil {
		return nil, nil, err
	}
	if action.Spec == nil {
		return nil, nil, fleet.Errorf(fleet.NotFound, "That action has no spec to try again.")
	}
	spec, err := tpuspec.Read(action.Spec)
	if err != nil {
		return nil, nil, err
	}
	var withheld fleet.Problems
	if secret, err := s.withholdsSpecOf(c, action); err != nil {
		return nil, nil, err
	} else if secret {
		withheld = withheldNote(tpuspec.WithholdSpec(spec), "its owner")
	}
	draft, notes := form.Fill(action.Target, spec, tpuspec.V2Alpha1)
	return draft, slices.Concat(notes, gapNotes(action.Warnings), withheld), nil
}

func (s *Server) cloneDraft(c echo.Context, name fleet.Name) (form.Draft, fleet.Problems, error) {
	ctx := c.Request().Context()
	original, err := s.findEntry(c, name)
	if err != nil {
		return nil, nil, err
	}
	copied, err := s.Actions.Copy(ctx, original.Resource)
	if err != nil {
		return nil, nil, err
	}
	spec, err := tpuspec.Read(copied.Spec)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return nil, nil, err
	}
	readWith := tpuspec.V2Alpha1
	if original.Tier == fleet.UnknownTier && !copied.Sent {
		readWith = tpuspec.V2
	}
	var withheld fleet.Problems
	if secret, err := s.withholds(c, original); err != nil {
		return nil, nil, err
	} else if secret {
		withheld = withheldNote(tpuspec.WithholdSpec(spec), "its owner")
	}
	draft, notes := form.Fill(name, spec, readWith)
	notes = append(notes, gapNotes(copied.Gaps)...)
	// While the original exists its names are taken, so the copy gets a free id, and its nodes follow that.
	for n := 1; snapshot.Find(draft.Target()) != nil; n++ {
		draft[fleet.FieldID], draft[fleet.FieldNodeID] = name.ID+"-copy"+strconv.Itoa(n), ""
	}
	return draft, append(notes, withheld...), nil
}
