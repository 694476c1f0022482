package poller

import (
	"context"

	"tpuboard/internal/fleet"
)

// Reader reads one source. Its errors are fleet.Errors, and fleet.IsGone is true only when Google says that a name does not exist.
type Reader interface {
	// Stream lists a collection of a zone, or of fleet.AllZones, a part of bounded size at a time.
	// Documents whose jsonscan.Digest is known are neither decoded nor passed on. known may run while visit does.
	Stream(ctx context.Context, project, zone string, collection fleet.Collection, known func(digest uint64) bool, visit func(fleet.Listing) error) error
	Get(ctx context.Context, name fleet.Name) (fleet.Observation, error)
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
