package tpu

import (
	"cmp"
	"context"
	"slices"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// Zones lists where the project can use the API.
func (c *Client) Zones(ctx context.Context, project string) ([]string, error) {
	var zones []string
	name := "projects/" + project
	err := c.eachPage(ctx, client.Paged(c.stable.List(name)), client.Paged(c.alpha.List(name)), func(p page) error {
		for _, location := range p.Locations {
			if zone := cmp.Or(location.LocationId, fleet.LastSegment(location.Name)); fleet.ValidZone(zone) {
				zones = append(zones, zone)
			}
		}
		return nil
	})
	return zones, err
}

func (c *Client) Catalogue(ctx context.Context, project, zone string) (fleet.Catalogue, error) {
	var catalogue fleet.Catalogue
	collect := func(p page) error {
		for _, accelerator := range p.AcceleratorTypes {
			catalogue.Types = append(catalogue.Types, cmp.Or(accelerator.Type, fleet.LastSegment(accelerator.Name)))
		}
		for _, runtime := range p.RuntimeVersions {
			catalogue.Runtimes = append(catalogue.Runtimes, cmp.Or(runtime.Version, fleet.LastSegment(runtime.Name)))
		}
		return nil
	}
	parent := fleet.Location(project, zone)
	if err := c.eachPage(ctx, client.Paged(c.stable.AcceleratorTypes.List(parent)), client.Paged(c.alpha.AcceleratorTypes.List(parent)), collect); err != nil {
		return fleet.Catalogue{}, err
	}
	if err := c.eachPage(ctx, client.Paged(c.stable.RuntimeVersions.List(parent)), client.Paged(c.alpha.RuntimeVersions.List(parent)), collect); err != nil {
		return fleet.Catalogue{}, err
	}
	slices.SortFunc(catalogue.Types, text.CompareNatural)
	slices.Sort(catalogue.Runtimes)
	return catalogue, nil
}

// Reservations is empty under v2, which cannot list them.
func (c *Client) Reservations(ctx context.Context, project, zone string) ([]fleet.Reservation, error) {
	if c.api == tpuspec.V2 {
		return nil, nil
	}
	var reservations []fleet.Reservation
	list := client.Paged(c.alpha.Reservations.List(fleet.Location(project, zone)))
	err := c.eachPage(ctx, list, list, func(p page) error {
		for _, wire := range p.Reservations {
			standard := cmp.Or(wire.Standard, &alpha.Standard{})
			reservations = append(reservations, fleet.Reservation{
				ID: fleet.LastSegment(wire.Name), State: wire.State, Type: standard.ResourceType, Size: int(standard.Size), Unit: standard.CapacityUnits,
				Used: int(cmp.Or(standard.Usage, &alpha.Usage{}).Total), End: text.ReadTime(cmp.Or(standard.Interval, &alpha.Interval{}).EndTime),
			})
		}
		return nil
	})
	return reservations, err
}
