package client

import (
	"context"

	stable "google.golang.org/api/tpu/v2"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

func (c *Client) Create(ctx context.Context, name fleet.Name, spec *fleet.Spec, requestID string) (Operation, error) {
	var inV2 *stable.QueuedResource
	if c.api == fleet.V2 {
		var err error
		if inV2, err = stableSpec(name, spec); err != nil {
			return Operation{}, err
		}
	}
	return c.operation(ctx,
		via(c.stable.QueuedResources.Create(name.Location(), inV2).QueuedResourceId(name.ID).RequestId(requestID)),
		via(c.alpha.QueuedResources.Create(name.Location(), spec).QueuedResourceId(name.ID).RequestId(requestID)))
}

// Delete sends no requestID for a node under v2, which takes none.
func (c *Client) Delete(ctx context.Context, name fleet.Name, force bool, requestID string) (Operation, error) {
	if name.IsNode() {
		return c.operation(ctx, via(c.stable.Nodes.Delete(name.String())), via(c.alpha.Nodes.Delete(name.String()).RequestId(requestID)))
	}
	return c.operation(ctx,
		via(c.stable.QueuedResources.Delete(name.String()).Force(force).RequestId(requestID)),
		via(c.alpha.QueuedResources.Delete(name.String()).Force(force).RequestId(requestID)))
}

func (c *Client) Reset(ctx context.Context, name fleet.Name) (Operation, error) {
	return c.operation(ctx,
		via(c.stable.QueuedResources.Reset(name.String(), &stable.ResetQueuedResourceRequest{})),
		via(c.alpha.QueuedResources.Reset(name.String(), &alpha.ResetQueuedResourceRequest{})))
}

func (c *Client) Stop(ctx context.Context, node fleet.Name) (Operation, error) {
	return c.operation(ctx,
		via(c.stable.Nodes.Stop(node.String(), &stable.StopNodeRequest{})), via(c.alpha.Nodes.Stop(node.String(), &alpha.StopNodeRequest{})))
}

func (c *Client) Start(ctx context.Context, node fleet.Name) (Operation, error) {
	return c.operation(ctx,
		via(c.stable.Nodes.Start(node.String(), &stable.StartNodeRequest{})), via(c.alpha.Nodes.Start(node.String(), &alpha.StartNodeRequest{})))
}

// Maintain starts pending maintenance now: on a lone node, or on some of a request's nodes.
func (c *Client) Maintain(ctx context.Context, name fleet.Name, nodeIDs []string) (Operation, error) {
	inStable := func(context.Context) error { return fleet.NeedsAlpha("Starting maintenance") }
	if name.IsNode() {
		return c.operation(ctx, inStable, via(c.alpha.Nodes.PerformMaintenance(name.String(), &alpha.PerformMaintenanceRequest{})))
	}
	return c.operation(ctx, inStable,
		via(c.alpha.QueuedResources.PerformMaintenanceQueuedResource(name.String(), &alpha.PerformMaintenanceQueuedResourceRequest{NodeNames: nodeIDs})))
}
