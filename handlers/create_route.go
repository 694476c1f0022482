package handlers

import (
	"maps"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/store"
	"tpuboard/views"
)

// route fills in what each API offers in the draft's project, and which of them the draft goes to.
func (s *Server) route(c echo.Context, page *views.Create) error {
	target, feeds := page.Draft.Target(), s.Store.Feeds()
	offers := form.Offers{TPU: true}
	if callerOf(c).Sees(target.Project) {
		offers.TPU = feeds.Offers(fleet.TPUSource, target.Project)
		offers.Compute = !offers.TPU || feeds.Offers(fleet.ComputeSource, target.Project) && feeds.EverRead(fleet.ComputeSource, target.Project)
	}
	queued, err := s.cataloguesOf(c, fleet.TPUSource, target.Project)
	if err != nil {
		return err
	}
	for _, catalogue := range queued {
		if len(catalogue.Types) > 0 {
			page.Zones = append(page.Zones, views.ZoneOffer{Zone: catalogue.Zone, Catalogue: catalogue.Catalogue})
		}
	}
	answers := func(z store.ZoneCatalogue) bool { return z.Zone == target.Zone || z.Zone == fleet.AllZones }
	offers.TPUTypes, offers.TPUListed = page.Offer().Types, len(page.Zones) > 0 && slices.ContainsFunc(queued, answers)
	if offers.Compute {
		if page.ComputeZones, err = s.computeZones(c, target.Project); err != nil {
			return err
		}
	}
	offers.ComputeTypes = page.ComputeOffer().Types
	page.Route = page.Draft.Route(offers)
	return nil
}

// cataloguesOf has only the zones that are watched, and none of a project that the caller cannot see.
func (s *Server) cataloguesOf(c echo.Context, source fleet.Source, project string) ([]store.ZoneCatalogue, error) {
	all, err := s.Store.Catalogues(c.Request().Context(), source, project)
	return slices.DeleteFunc(all, func(z store.ZoneCatalogue) bool {
		return !callerOf(c).Sees(project) || !s.Store.Scope().Covers(project, z.Zone)
	}), err
}

// computeZones are those of the project's catalogue. Until its sizes have been read, Google's documents stand in for them.
func (s *Server) computeZones(c echo.Context, project string) ([]views.ZoneOffer, error) {
	read, err := s.cataloguesOf(c, fleet.ComputeSource, project)
	listed, byZone := false, map[string]fleet.Catalogue{}
	for _, z := range read {
		byZone[z.Zone], listed = z.Catalogue, listed || len(z.Types) > 0
	}
	for _, family := range computespec.Families() {
		for _, zone := range family.Zones {
			if !listed && s.Store.Scope().Covers(project, zone) {
				catalogue := byZone[zone]
				catalogue.Types = append(catalogue.Types, family.Types()...)
				byZone[zone] = catalogue
			}
		}
	}
	var zones []views.ZoneOffer
	for _, zone := range slices.Sorted(maps.Keys(byZone)) {
		zones = append(zones, views.ZoneOffer{Zone: zone, Catalogue: byZone[zone]})
	}
	return zones, err
}

// rerouted reports a form that named one API, and with nothing changed by the person would now go to the other.
func rerouted(page views.Create, shown string) (problems fleet.Problems) {
	shownSource, shownInputs, _ := strings.Cut(shown, " ")
	source, inputs, _ := strings.Cut(page.RouteStamp(), " ")
	if shownInputs == inputs && shownSource != source {
		problems.Addf(form.FieldAPI, "The API has changed since the form was shown. %s Check the summary, and send it again.", page.Route.Why)
	}
	return problems
}
