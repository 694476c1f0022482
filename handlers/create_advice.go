package handlers

import (
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/tpuspec"
	"tpuboard/views"
)

// advise compares the zones that offer the draft's type, and warns of what may stop it or be billed.
func (s *Server) advise(c echo.Context, page *views.Create) error {
	target, shape, tier := page.Draft.Target(), tpuspec.ShapeOf(page.Spec), tpuspec.TierOf(page.Spec, tpuspec.V2Alpha1)
	if !shape.Known() || !callerOf(c).Sees(target.Project) || page.Draft.Text(fleet.FieldTier) == "" {
		return nil
	}
	ledger, err := s.ledger(c, target.Project)
	if err != nil {
		return err
	}
	experiences, err := s.advisor.WaitStatsByKind(c.Request().Context(), callerOf(c).Projects)
	policy := s.Store.Policy()
	prices := capacity.NewPrices(policy)
	for _, offer := range page.Zones {
		if slices.Contains(offer.Types, shape.Type) || offer.Zone == target.Zone {
			at := fleet.Name{Project: target.Project, Zone: offer.Zone}
			account := capacity.AccountOf(at, shape, tier).Charged(tpuspec.IsCalendar(page.Spec))
			choice := views.ZoneChoice{Zone: offer.Zone, WaitStats: experiences[capacity.KindOf(fleet.TPUSource, offer.Zone, shape, tier)], Estimating: experiences == nil, Line: ledger.Line(account)}
			choice.Free, choice.FreeKnown = ledger.Free(account)
			choice.USD, choice.Priced = prices.Now(at, shape, tier, s.Store.Now())
			page.Choices = append(page.Choices, choice)
		}
	}
	if fleet.ValidZone(target.Zone) {
		page.USD, page.Priced = prices.Now(target, shape, tier, s.Store.Now())
		page.Advice = ledger.Warnings(target, tpuspec.Summarise(target, page.Spec), policy.Allowances)
	}
	if page.Race != nil && page.Problems.Of(fleet.FieldRaceZones) == "" {
		var byZone []capacity.ZoneWarnings
		for _, target.Zone = range page.Race.Zones() {
			usd, priced := prices.Now(target, shape, tier, s.Store.Now())
			page.USD, page.Priced = max(page.USD, usd), page.Priced && priced // any of its zones may win
			warnings := ledger.Warnings(target, tpuspec.Summarise(target, page.Spec), policy.Allowances)
			offers := func(offer views.ZoneOffer) bool {
				return offer.Zone == target.Zone && slices.Contains(offer.Types, shape.Type)
			}
			// The form's own fields already warn of the first zone.
			if len(byZone) > 0 && len(page.Zones) > 0 && !slices.ContainsFunc(page.Zones, offers) {
				warnings = append(warnings, capacity.Warning{Place: target.Zone, Message: "Google does not list " + shape.Type + " in " + target.Zone + " for this project."})
			}
			byZone = append(byZone, capacity.ZoneWarnings{Zone: target.Zone, Warnings: warnings})
		}
		page.Advice = capacity.MergeWarnings(byZone)
	}
	return err
}

// warnOfRaceClashes notes, beside the id, the other uses of a race's names that do not stop it.
func (s *Server) warnOfRaceClashes(c echo.Context, page *views.Create) error {
	if page.Race == nil || page.Problems.Of(fleet.FieldRaceZones) != "" {
		return nil
	}
	warnings, err := s.Pilot.RaceWarnings(c.Request().Context(), callerOf(c).Name, *page.Race)
	for _, warning := range warnings {
		page.Warnings.Addf(fleet.FieldID, "%s", warning)
	}
	return err
}

// adviseCompute is advise for a draft that goes to Compute Engine, whose quota is in chips and by region.
func (s *Server) adviseCompute(c echo.Context, page *views.Create) error {
	target, summary := page.Route.Target, computespec.Summarise(page.Route.Target, page.Compute)
	shape, tier, policy := summary.Shape, summary.Tier, s.Store.Policy()
	if !shape.Known() || !callerOf(c).Sees(target.Project) || tier == "" {
		return nil
	}
	ledger, err := s.ledgerOf(c, fleet.ComputeSource, target.Project)
	if err != nil {
		return err
	}
	experiences, err := s.advisor.WaitStatsByKind(c.Request().Context(), callerOf(c).Projects)
	prices := capacity.NewPrices(policy)
	for _, offer := range page.ComputeZones {
		if form.HasFamily(offer.Types, shape.Family) || offer.Zone == target.Zone {
			at := fleet.Name{Project: target.Project, Zone: offer.Zone}
			account := ledger.Charged(at, shape, tier, summary.Calendar)
			choice := views.ZoneChoice{Zone: offer.Zone, Estimating: experiences == nil, Line: ledger.Line(account)}
			choice.WaitStats = experiences[capacity.KindOf(fleet.ComputeSource, offer.Zone, shape, tier)]
			choice.Free, choice.FreeKnown = ledger.Free(account)
			choice.USD, choice.Priced = prices.Now(at, shape, tier, s.Store.Now())
			page.Choices = append(page.Choices, choice)
		}
	}
	if fleet.ValidZone(target.Zone) {
		page.USD, page.Priced = prices.Now(target, shape, tier, s.Store.Now())
		page.Advice = ledger.Warnings(target, summary, policy.Allowances)
	}
	return err
}
