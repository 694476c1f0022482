package handlers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/query"
	"tpuboard/internal/tpuspec"
)

// startingDraft is a blank form, a clone, a template, or the spec of an action that is to be tried again.
func (s *Server) startingDraft(c echo.Context) (form.Draft, fleet.Problems, error) {
	if name, given := paneName(fleet.Requests, c.QueryParam("clone")); given {
		return s.cloneDraft(c, name)
	}
	if id := c.QueryParam("retry"); id != "" {
		draft, notes, err := s.retryDraft(c, id)
		if err == nil {
			err = s.refillLease(c, id, draft)
		}
		return draft, notes, err
	}
	if key := c.QueryParam("template"); key != "" {
		return s.templateDraft(c, key)
	}
	return form.Blank(callerOf(c).Where(access.Researcher)[0]), nil, nil
}

func (s *Server) templateDraft(c echo.Context, key string) (form.Draft, fleet.Problems, error) {
	template, err := s.findTemplate(c, key)
	if err != nil {
		return nil, nil, err
	}
	draft := form.Draft(template.Fields)
	draft.CarryUnsent() // saving drops these, so only an older template has any, and it has always sent them
	var notes fleet.Problems
	if !callerOf(c).Manages(template) {
		notes = withheldNote(draft.WithholdMetadata(), template.Author)
	}
	for _, field := range draft.Zoneless() {
		notes.Addf("", "The template does not say in which time zone %s is. Add the zone that %s meant, or it is read in yours.", draft.Text(field), template.Author)
	}
	return draft, notes, nil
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
		return nil, nil, fleet.Errorf(fleet.NotFound, "That action has no request to try again.")
	}
	if action.Target.Source() == fleet.ComputeSource {
		return s.retryComputeDraft(c, action)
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
	draft.FollowDefaultRuntime()
	return draft, slices.Concat(notes, gapNotes(action.Warnings), withheld), nil
}

func (s *Server) cloneDraft(c echo.Context, name fleet.Name) (form.Draft, fleet.Problems, error) {
	original, errFind := s.findEntry(c, name)
	snapshot, errSnapshot := s.snapshot(c)
	if err := cmp.Or(errFind, errSnapshot); err != nil {
		return nil, nil, err
	}
	draft, notes, err := s.copyDraft(c, original)
	switch {
	case err != nil:
		return nil, nil, err
	case name.Source() == fleet.ComputeSource:
		draft[fleet.FieldID] = freeComputeID(copyTarget(original), snapshot)
		return draft, notes, nil
	}
	return draft, append(notes, renameCopy(draft, snapshot)...), nil
}

// copyDraft is a resource as a form, without the secrets that the caller may not see. The notes say what it lacks.
func (s *Server) copyDraft(c echo.Context, original *fleet.Entry) (form.Draft, fleet.Problems, error) {
	if original.InCompute() {
		return s.copyComputeDraft(c, original)
	}
	copied, err := s.Actions.Copy(c.Request().Context(), original.Resource)
	if err != nil {
		return nil, nil, err
	}
	spec, err := tpuspec.Read(copied.Spec)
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
	draft, notes := form.Fill(original.Name, spec, readWith)
	draft.FollowDefaultRuntime()
	return draft, slices.Concat(notes, gapNotes(copied.Gaps), withheld), nil
}

// renameCopy gives a clone free names, since the original's are taken while it exists. Its note is for a node id that was chosen by hand.
func renameCopy(draft form.Draft, snapshot *query.Snapshot) (notes fleet.Problems) {
	id, nodeID, suffix := draft[fleet.FieldID], draft[fleet.FieldNodeID], ""
	for n := 1; snapshot.Find(draft.Target()) != nil; n++ {
		suffix = "-copy" + strconv.Itoa(n)
		draft[fleet.FieldID] = id + suffix
	}
	if nodeID != "" && suffix != "" {
		draft[fleet.FieldNodeID] = nodeID + suffix
		notes.Addf("", "The node id %s belongs to the original, so the copy has %s. In another zone or project you can change it back.", nodeID, nodeID+suffix)
	}
	return notes
}
