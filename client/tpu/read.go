package tpu

import (
	"cmp"
	"context"
	"slices"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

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

// pagesAhead is how far the network may run ahead of whoever takes the pages.
const pagesAhead = 3

// Stream is List a page at a time. The next page is on its way while visit has this one.
// Documents for which known, if it is given, reports true are neither decoded nor passed on.
func (c *Client) Stream(ctx context.Context, project, zone string, collection fleet.Collection, known func([]byte) bool, visit func(fleet.Listing) error) error {
	parent := fleet.Location(project, zone)
	inStable, inAlpha := client.Paged(c.stable.QueuedResources.List(parent)), client.Paged(c.alpha.QueuedResources.List(parent))
	if collection == fleet.Nodes {
		inStable, inAlpha = client.Paged(c.stable.Nodes.List(parent)), client.Paged(c.alpha.Nodes.List(parent))
	}
	pages := make(chan page, pagesAhead)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var fetchErr, visitErr error
	go func() {
		defer close(pages)
		fetchErr = c.eachPage(ctx, inStable, inAlpha, func(p page) error {
			pages <- p
			return nil
		})
	}()
	for p := range pages {
		if visitErr != nil {
			continue
		}
		var part fleet.Listing
		part, visitErr = c.summarise(project, collection, p, known)
		if visitErr == nil {
			visitErr = visit(part)
		}
		if visitErr != nil {
			stop()
		}
	}
	return cmp.Or(visitErr, fetchErr)
}

func (c *Client) summarise(project string, collection fleet.Collection, p page, known func([]byte) bool) (fleet.Listing, error) {
	part := fleet.Listing{Simulated: p.reply.Simulated}
	for _, location := range p.Unreachable {
		part.Unreachable = append(part.Unreachable, fleet.LastSegment(location))
	}
	for _, document := range slices.Concat(p.QueuedResources, p.Nodes) {
		if known != nil && known(document) {
			continue
		}
		item, err := c.observe(project, collection, document)
		if err != nil {
			return part, err
		}
		part.Items = append(part.Items, item)
	}
	return part, nil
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

func (c *Client) observe(project string, collection fleet.Collection, document []byte) (seen fleet.Observation, err error) {
	if collection == fleet.Nodes {
		var node alpha.Node
		if node, err = client.Decode[alpha.Node](document); err != nil {
			return seen, err
		}
		seen, err = ObserveNode(project, &node, document)
	} else {
		var spec *tpuspec.Spec
		spec, err = tpuspec.Read(document)
		if err == nil {
			seen, err = ObserveRequest(project, spec, document, c.api)
		}
	}
	if err != nil {
		return seen, client.Unreadable(err)
	}
	return seen, nil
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
