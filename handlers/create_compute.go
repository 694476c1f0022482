package handlers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/gcloud"
	"tpuboard/internal/query"
	"tpuboard/views"
)

// reviewCompute is review for a draft that goes to Compute Engine.
func (s *Server) reviewCompute(c echo.Context, page *views.Create) error {
	target := page.Route.Target
	spec, unreadable := page.Draft.ComputeSpec()
	page.Compute, page.Problems = spec, append(page.Problems, unreadable...)
	found, err := s.Actions.Check(c.Request().Context(), callerOf(c).Name, target, spec.Raw())
	if err != nil {
		return err
	}
	for _, problem := range found {
		if unreadable.Of(problem.Field) == "" {
			page.Problems = append(page.Problems, problem)
		}
	}
	if !slices.ContainsFunc(page.Problems, blocksSpec) {
		page.Command = gcloud.ComputeCommands(target, *spec, false, nil)
	}
	if len(page.ComputeZones) > 0 {
		page.Warnings = form.ComputeWarnings(target, spec, page.ComputeOffer().Catalogue)
	}
	return s.adviseCompute(c, page)
}

// computeDraft fills in the form from a spec for Compute Engine.
func computeDraft(target fleet.Name, raw fleet.RawSpec, withhold bool) (form.Draft, fleet.Problems, error) {
	spec, err := computespec.Parse(raw)
	if err != nil {
		return nil, nil, err
	}
	var withheld fleet.Problems
	if withhold {
		withheld = withheldNote(spec.Withhold(), "its owner")
	}
	return form.FillCompute(target, spec), withheld, nil
}

func (s *Server) retryComputeDraft(c echo.Context, action *fleet.Action) (form.Draft, fleet.Problems, error) {
	secret, err := s.withholdsSpecOf(c, action)
	if err != nil {
		return nil, nil, err
	}
	draft, withheld, err := computeDraft(action.Target, action.Spec, secret)
	return draft, slices.Concat(gapNotes(action.Warnings), withheld), err
}

// copyTarget is where a copy would be made: in one zone, and as one VM if the original is a pool of them.
func copyTarget(original *fleet.Entry) fleet.Name {
	target := original.Name
	if !fleet.ValidZone(target.Zone) {
		target.Zone = original.RunsIn
	}
	if original.Pool {
		target.Collection = fleet.Instances
	}
	return target
}

func (s *Server) copyComputeDraft(c echo.Context, original *fleet.Entry) (form.Draft, fleet.Problems, error) {
	switch {
	case original.Managed():
		return nil, nil, fleet.Errorf(fleet.WrongState, "GKE manages %s, and a copy would not join its cluster. Add a node pool in GKE instead.", original.Name.ID)
	case !original.Standalone():
		return nil, nil, fleet.Errorf(fleet.WrongState, "This VM belongs to the instance group %s. Clone that instead.", original.PartOf.ID)
	}
	copied, errCopy := s.Actions.Copy(c.Request().Context(), original.Resource)
	secret, errSecret := s.withholds(c, original)
	if err := cmp.Or(errCopy, errSecret); err != nil {
		return nil, nil, err
	}
	draft, withheld, err := computeDraft(copyTarget(original), copied.Spec, secret)
	return draft, slices.Concat(gapNotes(copied.Gaps), withheld), err
}

// freeComputeID shortens a long id to make room for what it adds.
func freeComputeID(target fleet.Name, snapshot *query.Snapshot) string {
	id := target.ID
	for n := 1; snapshot.Find(target) != nil; n++ {
		suffix := "-copy" + strconv.Itoa(n)
		target.ID = strings.TrimRight(id[:min(len(id), computespec.MaxID(target.Collection)-len(suffix))], "-") + suffix
	}
	return target.ID
}

// computeCommands are the gcloud commands that would create a VM or a slice again.
func (s *Server) computeCommands(c echo.Context, d views.Detail) (string, error) {
	copied, err := s.Actions.Copy(c.Request().Context(), d.Entry.Resource)
	if err != nil {
		return "", err
	}
	spec, err := computespec.Parse(copied.Spec)
	if err != nil {
		return "", err
	}
	return gcloud.ComputeCommands(copyTarget(d.Entry), *spec, d.Withheld, copied.Gaps), nil
}
