package client

import (
	"cmp"
	"context"
	"slices"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

// Listing is a page of a list, or all of its pages.
type Listing struct {
	Items       []fleet.Observation
	Unreachable []string // locations, without their path
	Simulated   bool
}

// List reads one collection of a zone, or of fleet.AllZones. If any page fails, it returns nothing.
func (c *Client) List(ctx context.Context, project, zone string, collection fleet.Collection) (Listing, error) {
	var whole Listing
	err := c.Stream(ctx, project, zone, collection, nil, func(part Listing) error {
		whole = Listing{Items: append(whole.Items, part.Items...), Unreachable: append(whole.Unreachable, part.Unreachable...), Simulated: part.Simulated}
		return nil
	})
	if err != nil {
		return Listing{}, err
	}
	return whole, nil
}

// pagesAhead is how far the network may run ahead of whoever takes the pages.
const pagesAhead = 3

// Stream is List a page at a time. The next page is on its way while visit has this one.
// Documents for which known, if it is given, reports true are neither decoded nor passed on.
func (c *Client) Stream(ctx context.Context, project, zone string, collection fleet.Collection, known func([]byte) bool, visit func(Listing) error) error {
	parent := fleet.Location(project, zone)
	inStable, inAlpha := paged(c.stable.QueuedResources.List(parent)), paged(c.alpha.QueuedResources.List(parent))
	if collection == fleet.Nodes {
		inStable, inAlpha = paged(c.stable.Nodes.List(parent)), paged(c.alpha.Nodes.List(parent))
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
		var part Listing
		if part, visitErr = c.summarise(project, collection, p, known); visitErr == nil {
			visitErr = visit(part)
		}
		if visitErr != nil {
			stop()
		}
	}
	return cmp.Or(visitErr, fetchErr)
}

func (c *Client) summarise(project string, collection fleet.Collection, p page, known func([]byte) bool) (Listing, error) {
	part := Listing{Simulated: p.simulated}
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
	inStable, inAlpha := via(c.stable.QueuedResources.Get(path)), via(c.alpha.QueuedResources.Get(path))
	if name.IsNode() {
		inStable, inAlpha = via(c.stable.Nodes.Get(path)), via(c.alpha.Nodes.Get(path))
	}
	reply, err := c.send(ctx, inStable, inAlpha)
	if err != nil {
		return fleet.Observation{}, err
	}
	return c.observe(name.Project, name.Collection, reply.body)
}

func (c *Client) observe(project string, collection fleet.Collection, document []byte) (seen fleet.Observation, err error) {
	if collection == fleet.Nodes {
		var node alpha.Node
		if node, err = decode[alpha.Node](document); err != nil {
			return seen, err
		}
		seen, err = fleet.ObserveNode(project, &node, document)
	} else {
		var spec *fleet.Spec
		if spec, err = fleet.ReadSpec(document); err == nil {
			seen, err = fleet.ObserveRequest(project, spec, document, c.api)
		}
	}
	if err != nil {
		return seen, unreadable(err)
	}
	return seen, nil
}
