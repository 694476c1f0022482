package poller

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// readAllZones reads a project's catalogues with a few calls, unless those stored are recent. It replaces only what Google has answered for.
func (p *Poller) readAllZones(ctx context.Context, reader ProjectCatalogues, project string, earlier map[string]store.ZoneCatalogue) error {
	if len(earlier) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(earlier)), p.due) {
		return nil
	}
	types, errTypes := reader.TypesByZone(ctx, project)
	reservations, errReservations := reader.ReservationsByZone(ctx, project)
	failure := cmp.Or(p.passing(errTypes, project), p.passing(errReservations, project))
	zones := slices.AppendSeq(slices.AppendSeq(slices.Collect(maps.Keys(earlier)), maps.Keys(types)), maps.Keys(reservations))
	slices.Sort(zones)
	for _, zone := range slices.Compact(zones) {
		catalogue := earlier[zone].Catalogue
		catalogue.Incomplete = failure != nil
		if errTypes == nil || types[zone] != nil {
			catalogue.Types = types[zone]
		}
		if errReservations == nil || reservations[zone] != nil {
			catalogue.Reservations, catalogue.ReservationsReadAt = reservations[zone], p.store.Now()
		}
		if err := p.store.SaveCatalogue(ctx, p.allZones(project).In(zone), catalogue); err != nil {
			return err
		}
	}
	return failure
}

// passing returns a failure that is worth another try soon. Any other, such as a missing permission, is only logged.
func (p *Poller) passing(err error, project string) error {
	if err == nil || fleet.IsTransient(err) {
		return err
	}
	p.log.Warn("cannot list machine types or reservations", "source", p.source, "project", project, "error", err)
	return nil
}
