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

// part is some of a page. Its items have only their documents and digests until it is decoded.
type part struct {
	fleet.Listing
	bytes int
}

// Stream is List a part at a time, which bounds its memory. The next part is on its way while visit has this one.
// Documents whose digest known, if it is given, reports as true are neither copied, decoded nor passed on.
func (c *Client) Stream(ctx context.Context, project, zone string, collection fleet.Collection, known func(digest uint64) bool, visit func(fleet.Listing) error) error {
	parts := make(chan fleet.Listing, partsAhead)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var fetchErr, visitErr error
	go func() {
		defer close(parts)
		fetchErr = c.fetchParts(ctx, c.listOf(fleet.Location(project, zone), collection), collection, known, parts)
	}()
	for listing := range parts {
		if visitErr != nil {
			continue
		}
		visitErr = c.decodeItems(project, collection, listing.Items)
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

func (c *Client) fetchParts(ctx context.Context, list client.Pager, collection fleet.Collection, known func(uint64) bool, parts chan<- fleet.Listing) error {
	var current part
	send := func(simulated bool) {
		current.Simulated = simulated
		parts <- current.Listing
		current = part{}
	}
	return c.caller.EachItem(ctx, list, client.Items{
		Key: string(collection),
		Visit: func(document []byte, digest uint64, simulated bool) {
			if known != nil && known(digest) {
				return
			}
			current.Items = append(current.Items, fleet.Observation{Document: slices.Clone(document), Digest: digest})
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
			for _, location := range p.Unreachable {
				current.Unreachable = append(current.Unreachable, fleet.LastSegment(location))
			}
			send(rest.Simulated)
			return p.NextPageToken, nil
		},
	})
}

func (c *Client) decodeItems(project string, collection fleet.Collection, items []fleet.Observation) error {
	for i, item := range items {
		seen, err := c.observe(project, collection, item.Document)
		if err != nil {
			return err
		}
		seen.Digest = item.Digest
		items[i] = seen
	}
	return nil
}
