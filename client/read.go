package client

import (
	"context"
	"crypto/sha256"
	"slices"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

// Listing is a list that was followed to its last page.
type Listing struct {
	Items       []fleet.Observation
	Unreachable []string // locations, without their path
	Simulated   bool
}

// List reads one collection of a zone, or of fleet.AllZones. If any page fails, it returns nothing.
func (c *Client) List(ctx context.Context, project, zone string, collection fleet.Collection) (Listing, error) {
	parent := fleet.Location(project, zone)
	inStable, inAlpha := paged(c.stable.QueuedResources.List(parent)), paged(c.alpha.QueuedResources.List(parent))
	if collection == fleet.Nodes {
		inStable, inAlpha = paged(c.stable.Nodes.List(parent)), paged(c.alpha.Nodes.List(parent))
	}
	var listing Listing
	list := parent + "/" + string(collection)
	known, latest := c.memo.last(list), summaries{}
	err := c.eachPage(ctx, inStable, inAlpha, func(p page) error {
		listing.Simulated = p.simulated
		for _, location := range p.Unreachable {
			listing.Unreachable = append(listing.Unreachable, fleet.LastSegment(location))
		}
		for _, document := range slices.Concat(p.QueuedResources, p.Nodes) {
			sum := sha256.Sum256(document)
			item, unchanged := known[sum]
			if !unchanged {
				var err error
				if item, err = c.observe(project, collection, document); err != nil {
					return err
				}
			}
			item.Document = nil
			latest[sum] = item
			item.Document = document
			listing.Items = append(listing.Items, item)
		}
		return nil
	})
	if err != nil {
		return Listing{}, err
	}
	c.memo.keep(list, latest)
	return listing, nil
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
