package poller

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	catalogueLifetime = time.Hour
	catalogueRetry    = 5 * time.Minute
	// reservationsLifetime is for a zone that has reservations, since their use decides what fits.
	reservationsLifetime = 5 * time.Minute
	cataloguesAtOnce     = 4
)

// watchCatalogues reads what each zone offers. A failure here only costs suggestions and options, so it marks nothing stale.
func (p *Poller) watchCatalogues(ctx context.Context, project string) {
	for failures := 0; p.awaitFleet(ctx, project); {
		var next time.Duration
		if err := p.readCatalogues(ctx, project); err == nil {
			failures, next = 0, p.shortestLifetime(ctx, project)
		} else if ctx.Err() == nil {
			p.log.Warn("cannot read a zone's catalogue", "source", p.source, "project", project, "error", err)
			failures++
			next = p.retryAfter(err, failures, catalogueRetry)
		}
		sleep(ctx, next, nil)
	}
}

// ReadCataloguesOnce reads those of every project that are due.
func (p *Poller) ReadCataloguesOnce(ctx context.Context) error {
	var reads errgroup.Group
	for _, project := range p.store.Scope().Projects {
		reads.Go(func() error { return p.readCatalogues(ctx, project) })
	}
	return reads.Wait()
}

func lifetimeOf(catalogue store.ZoneCatalogue) time.Duration {
	if len(catalogue.Reservations) > 0 {
		return reservationsLifetime
	}
	return catalogueLifetime
}

func (p *Poller) due(old store.ZoneCatalogue) bool {
	return old.Incomplete || p.store.Now().Sub(old.ReadAt) >= lifetimeOf(old)
}

func (p *Poller) shortestLifetime(ctx context.Context, project string) time.Duration {
	stored, err := p.store.Catalogues(ctx, p.source, project)
	if err != nil {
		return catalogueRetry
	}
	shortest := catalogueLifetime
	for _, catalogue := range stored {
		shortest = min(shortest, lifetimeOf(catalogue))
	}
	return shortest
}

// retryAfter doubles from two intervals up to longest, which is also the wait after a failure that will not pass by itself.
func (p *Poller) retryAfter(err error, failures int, longest time.Duration) time.Duration {
	if !fleet.IsTransient(err) {
		return longest
	}
	return backoff.Wait(failures, 2*p.store.Interval(), longest)
}

// awaitFleet waits until the project's resources have been read, so that they come first
// and an unreadable project gets no further failing calls.
func (p *Poller) awaitFleet(ctx context.Context, project string) bool {
	for ctx.Err() == nil {
		changed := p.store.Changed()
		if !p.store.Feeds().StaleAt(p.allZones(project), p.store.Now()) {
			// The limit keeps a project that hangs from holding up the catalogues of the rest.
			p.await(ctx, fleet.FreshIntervals*p.store.Interval(), func(feeds fleet.Feeds) bool { return !feeds.AwaitsRead(p.store.Now()) })
			return ctx.Err() == nil
		}
		sleep(ctx, catalogueRetry, changed)
	}
	return false
}

func (p *Poller) readCatalogues(ctx context.Context, project string) error {
	stored, err := p.store.Catalogues(ctx, p.source, project)
	if err != nil {
		return err
	}
	earlier := map[string]store.ZoneCatalogue{}
	for _, catalogue := range stored {
		earlier[catalogue.Zone] = catalogue
	}
	switch reader := p.reader.(type) {
	case ProjectCatalogues:
		return p.readAllZones(ctx, reader, project, earlier)
	case ZoneCatalogues:
		return p.readEachZone(ctx, reader, project, earlier)
	}
	return nil
}

func (p *Poller) readEachZone(ctx context.Context, reader ZoneCatalogues, project string, earlier map[string]store.ZoneCatalogue) (err error) {
	zones := p.store.Scope().Zones
	if len(zones) == 0 {
		if zones, err = p.reader.Zones(ctx, project); err != nil {
			return err
		}
	}
	var reads errgroup.Group
	reads.SetLimit(cataloguesAtOnce)
	for _, zone := range zones {
		if old := earlier[zone]; p.due(old) {
			reads.Go(func() error { return p.readCatalogue(ctx, reader, project, zone, old.Catalogue) })
		}
	}
	if err := reads.Wait(); err != nil || len(p.store.Scope().Zones) > 0 {
		return err
	}
	// The empty catalogue of AllZones says that a zone without one of its own offers nothing, and is not just unread.
	return p.store.SaveCatalogue(ctx, p.allZones(project), fleet.Catalogue{})
}

// readCatalogue replaces only what Google has answered for.
func (p *Poller) readCatalogue(ctx context.Context, reader ZoneCatalogues, project, zone string, old fleet.Catalogue) error {
	catalogue, err := reader.Catalogue(ctx, project, zone)
	if err != nil && fleet.AsError(err).Subkind != fleet.ZoneBarred {
		return err
	}
	// A zone that lists no types is not asked for reservations, unless it had some.
	if err != nil || len(catalogue.Types) == 0 && len(old.Reservations) == 0 {
		return p.store.SaveCatalogue(ctx, p.allZones(project).In(zone), catalogue)
	}
	catalogue.ReservationsReadAt = p.store.Now()
	catalogue.Reservations, err = reader.Reservations(ctx, project, zone)
	if err != nil {
		catalogue.Reservations, catalogue.ReservationsReadAt, catalogue.Incomplete = old.Reservations, old.ReservationsReadAt, fleet.IsTransient(err)
	}
	if err != nil && !catalogue.Incomplete {
		// They need another permission, and asking again soon would not bring it.
		p.log.Warn("cannot list reservations", "project", project, "zone", zone, "error", err)
		err = nil
	}
	return cmp.Or(p.store.SaveCatalogue(ctx, p.allZones(project).In(zone), catalogue), err)
}
