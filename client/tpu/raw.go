package tpu

import (
	"context"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// RawList reads every page of a collection, in a zone or in fleet.AllZones. If any page fails, it returns nothing.
func (c *Client) RawList(ctx context.Context, project, zone string, collection fleet.Collection) ([]client.Reply, error) {
	list := c.listOf(fleet.Location(project, zone), collection)
	return c.rawPages(ctx, list, list)
}

// RawOperations is RawList for the operations of a zone.
func (c *Client) RawOperations(ctx context.Context, project, zone string) ([]client.Reply, error) {
	parent := fleet.Location(project, zone)
	return c.rawPages(ctx, client.Paged(c.stable.Operations.List(parent)), client.Paged(c.alpha.Operations.List(parent)))
}

func (c *Client) rawPages(ctx context.Context, inStable, inAlpha client.Pager) ([]client.Reply, error) {
	var pages []client.Reply
	err := c.eachPage(ctx, inStable, inAlpha, func(p page) error {
		pages = append(pages, p.reply)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return pages, nil
}
