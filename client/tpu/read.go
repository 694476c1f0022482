package tpu

import (
	"context"
	"slices"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// Read lists requests and nodes side by side, as neither depends on the other.
func (c *Client) Read(ctx context.Context, poll fleet.Poll) map[fleet.Collection]error {
	stream := func(collection fleet.Collection) error {
		return c.Stream(ctx, poll.Project, poll.Zone, collection,
			func(digest uint64) bool { return poll.Known(collection, digest) },
			func(part fleet.Listing) error { return poll.Visit(collection, part) })
	}
	nodes := make(chan error)
	go func() { nodes <- stream(fleet.Nodes) }()
	return map[fleet.Collection]error{fleet.Requests: stream(fleet.Requests), fleet.Nodes: <-nodes}
}

// Fate is always zero, since what this API ends stays listed until someone deletes it.
func (c *Client) Fate(context.Context, *fleet.Resource) (fleet.Fate, error) { return fleet.Fate{}, nil }

// List reads one collection of a zone, or of fleet.AllZones. If any page fails, it returns nothing.
func (c *Client) List(ctx context.Context, project, zone string, collection fleet.Collection) (fleet.Listing, error) {
	var whole fleet.Listing
	err := c.Stream(ctx, project, zone, collection, nil, func(part fleet.Listing) error {
		whole = fleet.Listing{Items: append(whole.Items, part.Items...), Unreachable: append(whole.Unreachable, part.Unreachable...), Simulated: part.Simulated}
		return nil
	})
	if err != nil {
		return fleet.Listing{}, err
	}
	return whole, nil
}

func (c *Client) Get(ctx context.Context, name fleet.Name) (fleet.Observation, error) {
	path := name.String()
	inStable, inAlpha := client.Via(c.stable.QueuedResources.Get(path)), client.Via(c.alpha.QueuedResources.Get(path))
	if name.Collection == fleet.Nodes {
		inStable, inAlpha = client.Via(c.stable.Nodes.Get(path)), client.Via(c.alpha.Nodes.Get(path))
	}
	reply, err := c.send(ctx, inStable, inAlpha)
	if err != nil {
		return fleet.Observation{}, err
	}
	return c.observe(name.Project, name.Collection, reply.Body)
}

// Members asks Google for a request's nodes. A node has none.
func (c *Client) Members(ctx context.Context, name fleet.Name) ([]fleet.Observation, error) {
	nodes, err := c.List(ctx, name.Project, name.Zone, fleet.Nodes)
	if err != nil {
		return nil, err
	}
	if len(nodes.Unreachable) > 0 {
		return nil, fleet.Errorf(fleet.Unavailable, "Google cannot reach %s.", name.Zone)
	}
	return slices.DeleteFunc(nodes.Items, func(node fleet.Observation) bool { return node.Facts.PartOf != name }), nil
}

// Listed reports whether its zone's list has the name.
func (c *Client) Listed(ctx context.Context, name fleet.Name) (bool, error) {
	listing, err := c.List(ctx, name.Project, name.Zone, name.Collection)
	return slices.ContainsFunc(listing.Items, func(item fleet.Observation) bool { return item.Name == name }), err
}
