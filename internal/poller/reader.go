package poller

import (
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// Reader reads one source. Its errors are fleet.Errors, and fleet.IsGone is true only when Google says that a name does not exist.
type Reader interface {
	// Read lists all of the source's collections, since what one holds can decide the state of another. It returns the error of each that failed.
	Read(ctx context.Context, poll fleet.Poll) map[fleet.Collection]error
	Get(ctx context.Context, name fleet.Name) (fleet.Observation, error)
	store.FateFinder
	// Zones lists where the project can use the source.
	Zones(ctx context.Context, project string) ([]string, error)
	// Limits and catalogues only inform people, so their failures make nothing stale.
	Limits(ctx context.Context, project string) ([]fleet.Limit, error)
}

// ZoneCatalogues is a Reader that tells what is on offer one zone at a time.
type ZoneCatalogues interface {
	Catalogue(ctx context.Context, project, zone string) (fleet.Catalogue, error)
	Reservations(ctx context.Context, project, zone string) ([]fleet.Reservation, error)
}

// ProjectCatalogues is a Reader that tells it for all zones at once. With an error, each method returns the zones that did answer.
type ProjectCatalogues interface {
	TypesByZone(ctx context.Context, project string) (map[string][]string, error)
	ReservationsByZone(ctx context.Context, project string) (map[string][]fleet.Reservation, error)
}
