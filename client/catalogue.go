package client

import (
	"cmp"
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// Zones lists where the project can use the API.
func (c *Client) Zones(ctx context.Context, project string) ([]string, error) {
	var zones []string
	name := "projects/" + project
	err := c.eachPage(ctx, paged(c.stable.List(name)), paged(c.alpha.List(name)), func(p page) error {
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
	if err := c.eachPage(ctx, paged(c.stable.AcceleratorTypes.List(parent)), paged(c.alpha.AcceleratorTypes.List(parent)), collect); err != nil {
		return fleet.Catalogue{}, err
	}
	if err := c.eachPage(ctx, paged(c.stable.RuntimeVersions.List(parent)), paged(c.alpha.RuntimeVersions.List(parent)), collect); err != nil {
		return fleet.Catalogue{}, err
	}
	slices.SortFunc(catalogue.Types, fleet.CompareNatural)
	slices.Sort(catalogue.Runtimes)
	return catalogue, nil
}
