package poller

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"tpuboard/internal/fleet"
)

const (
	catalogueLifetime = time.Hour
	catalogueRetry    = 5 * time.Minute
	cataloguesAtOnce  = 4
)

// watchCatalogues reads what each zone offers. A failure here only costs suggestions, so it marks nothing stale.
func (p *Poller) watchCatalogues(ctx context.Context, project string) {
	for p.awaitFleet(ctx, project) {
		next := catalogueLifetime
		if err := p.readCatalogues(ctx, project); err != nil && ctx.Err() == nil {
			p.log.Warn("cannot read a zone's catalogue", "project", project, "error", err)
			next = catalogueRetry
		}
		sleep(ctx, next, nil)
	}
}

// awaitFleet lets the fleet go first, and spares an unreadable project a second stream of failing calls.
func (p *Poller) awaitFleet(ctx context.Context, project string) bool {
	for ctx.Err() == nil {
		changed := p.store.Changed()
		for _, status := range p.store.Sources().Status(p.store.Now()) {
			if status.Project == project && !status.Stale {
				return true
			}
		}
		sleep(ctx, catalogueRetry, changed)
	}
	return false
}

func (p *Poller) readCatalogues(ctx context.Context, project string) error {
	stored, err := p.store.Catalogues(ctx, project)
	if err != nil {
		return err
	}
	fresh := map[string]bool{}
	for _, catalogue := range stored {
		fresh[catalogue.Zone] = p.store.Now().Sub(catalogue.ReadAt) < catalogueLifetime
	}
	zones := p.store.Scope().Zones
	if len(zones) == 0 {
		if zones, err = p.google.Zones(ctx, project); err != nil {
			return err
		}
	}
	var reads errgroup.Group
	reads.SetLimit(cataloguesAtOnce)
	for _, zone := range zones {
		if !fresh[zone] {
			reads.Go(func() error { return p.readCatalogue(ctx, project, zone) })
		}
	}
	return reads.Wait()
}

func (p *Poller) readCatalogue(ctx context.Context, project, zone string) error {
	catalogue, err := p.google.Catalogue(ctx, project, zone)
	if err != nil && fleet.AsError(err).Cause != fleet.ZoneBarred {
		return err
	}
	if len(catalogue.Types) > 0 {
		// They need another permission, so the rest is kept without them.
		if catalogue.Reservations, err = p.google.Reservations(ctx, project, zone); err != nil && ctx.Err() == nil {
			p.log.Warn("cannot list reservations", "project", project, "zone", zone, "error", err)
		}
	}
	return p.store.SaveCatalogue(ctx, project, zone, catalogue)
}
