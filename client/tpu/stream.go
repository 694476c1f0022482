package tpu

import (
	"cmp"
	"context"
	"slices"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

const (
	// partBytes of documents make a part of a list, unless its page ends first.
	partBytes = 192 << 10
	// partsAhead is how far the network may run ahead of whoever takes the parts.
	partsAhead = 2
)

// part is some of a page, not yet decoded.
type part struct {
	items       []rawItem
	bytes       int
	unreachable []string
	simulated   bool
}

type rawItem struct {
	document []byte
	digest   uint64
}

// Stream is List a part at a time, which bounds its memory. The next part is on its way while visit has this one.
// Documents whose digest known, if it is given, reports as true are neither copied, decoded nor passed on.
func (c *Client) Stream(ctx context.Context, project, zone string, collection fleet.Collection, known func(digest uint64) bool, visit func(fleet.Listing) error) error {
	parts := make(chan part, partsAhead)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var fetchErr, visitErr error
	go func() {
		defer close(parts)
		fetchErr = c.fetchParts(ctx, c.listOf(fleet.Location(project, zone), collection), collection, known, parts)
	}()
	for next := range parts {
		if visitErr != nil {
			continue
		}
		var listing fleet.Listing
		listing, visitErr = c.decodePart(project, collection, next)
		if visitErr == nil {
			visitErr = visit(listing)
		}
		if visitErr != nil {
			stop()
		}
	}
	return cmp.Or(visitErr, fetchErr)
}

func (c *Client) listOf(parent string, collection fleet.Collection) client.Pager {
	if collection == fleet.Nodes {
		return inVersion(c, client.Paged(c.stable.Nodes.List(parent)), client.Paged(c.alpha.Nodes.List(parent)))
	}
	return inVersion(c, client.Paged(c.stable.QueuedResources.List(parent)), client.Paged(c.alpha.QueuedResources.List(parent)))
}

func (c *Client) fetchParts(ctx context.Context, list client.Pager, collection fleet.Collection, known func(uint64) bool, parts chan<- part) error {
	var current part
	send := func(simulated bool) {
		current.simulated = simulated
		parts <- current
		current = part{}
	}
	return c.caller.EachItem(ctx, list, client.Items{
		Key: string(collection),
		Visit: func(document []byte, digest uint64, simulated bool) {
			if known != nil && known(digest) {
				return
			}
			current.items = append(current.items, rawItem{slices.Clone(document), digest})
			current.bytes += len(document)
			if current.bytes >= partBytes {
				send(simulated)
			}
		},
		EndPage: func(rest client.Reply) (string, error) {
			p, err := client.Decode[page](rest.Body)
			if err != nil {
				return "", err
			}
			current.unreachable = p.Unreachable
			send(rest.Simulated)
			return p.NextPageToken, nil
		},
	})
}

func (c *Client) decodePart(project string, collection fleet.Collection, p part) (fleet.Listing, error) {
	listing := fleet.Listing{Items: make([]fleet.Observation, 0, len(p.items)), Simulated: p.simulated}
	for _, location := range p.unreachable {
		listing.Unreachable = append(listing.Unreachable, fleet.LastSegment(location))
	}
	for _, item := range p.items {
		seen, err := c.observe(project, collection, item.document)
		if err != nil {
			return listing, err
		}
		seen.Digest = item.digest
		listing.Items = append(listing.Items, seen)
	}
	return listing, nil
}
