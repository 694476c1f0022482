package client

import (
	"context"

	"tpuboard/internal/fleet"
)

// RawPage is one reply to a list, as Google sent it.
type RawPage struct {
	Body      []byte
	Simulated bool
}

// RawList reads every page of a collection, in a zone or in fleet.AllZones. If any page fails, it returns nothing.
func (c *Client) RawList(ctx context.Context, project, zone string, collection fleet.Collection) ([]RawPage, error) {
	parent := fleet.Location(project, zone)
	if collection == fleet.Nodes {
		return c.rawPages(ctx, paged(c.stable.Nodes.List(parent)), paged(c.alpha.Nodes.List(parent)))
	}
	return c.rawPages(ctx, paged(c.stable.QueuedResources.List(parent)), paged(c.alpha.QueuedResources.List(parent)))
}

// RawOperations is RawList for the operations of a zone.
func (c *Client) RawOperations(ctx context.Context, project, zone string) ([]RawPage, error) {
	parent := fleet.Location(project, zone)
	return c.rawPages(ctx, paged(c.stable.Operations.List(parent)), paged(c.alpha.Operations.List(parent)))
}

func (c *Client) rawPages(ctx context.Context, inStable, inAlpha pager) ([]RawPage, error) {
	var pages []RawPage
	err := c.eachPage(ctx, inStable, inAlpha, func(p page) error {
		pages = append(pages, RawPage{Body: p.body, Simulated: p.simulated})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return pages, nil
}
