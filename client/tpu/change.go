package tpu

import (
	"context"

	stable "google.golang.org/api/tpu/v2"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// Send makes an action's current call.
func (c *Client) Send(ctx context.Context, action *fleet.Action) (fleet.Operation, error) {
	switch action.Step {
	case fleet.StepCreate:
		return c.create(ctx, action)
	case fleet.StepDelete, fleet.StepSweep:
		return c.delete(ctx, action.Target, action.Force && action.Step == fleet.StepDelete, action.RequestID)
	case fleet.StepReset:
		return c.reset(ctx, action.Target)
	case fleet.StepMaintain:
		return c.maintain(ctx, action.Target, action.Nodes)
	case fleet.StepStop:
		return c.stop(ctx, action.Target)
	case fleet.StepStart:
		return c.start(ctx, action.Target)
	}
	return fleet.Operation{}, fleet.Errorf(fleet.Invalid, "This version of tpuboard does not know the step %q.", action.Step)
}

func (c *Client) create(ctx context.Context, action *fleet.Action) (fleet.Operation, error) {
	name, requestID := action.Target, action.RequestID
	spec, err := tpuspec.Read(action.Spec)
	if err != nil {
		return fleet.Operation{}, err
	}
	if spec, err = tpuspec.Addressed(spec, name, action.ID); err != nil {
		return fleet.Operation{}, err
	}
	var inV2 *stable.QueuedResource
	if c.api == tpuspec.V2 {
		if inV2, err = stableSpec(name, spec); err != nil {
			return fleet.Operation{}, err
		}
	}
	return c.operation(ctx,
		client.Via(c.stable.QueuedResources.Create(name.Location(), inV2).QueuedResourceId(name.ID).RequestId(requestID)),
		client.Via(c.alpha.QueuedResources.Create(name.Location(), spec).QueuedResourceId(name.ID).RequestId(requestID)))
}

// delete sends no requestID for a node under v2, which takes none.
func (c *Client) delete(ctx context.Context, name fleet.Name, force bool, requestID string) (fleet.Operation, error) {
	if name.Collection == fleet.Nodes {
		return c.operation(ctx, client.Via(c.stable.Nodes.Delete(name.String())), client.Via(c.alpha.Nodes.Delete(name.String()).RequestId(requestID)))
	}
	return c.operation(ctx,
		client.Via(c.stable.QueuedResources.Delete(name.String()).Force(force).RequestId(requestID)),
		client.Via(c.alpha.QueuedResources.Delete(name.String()).Force(force).RequestId(requestID)))
}

func (c *Client) reset(ctx context.Context, name fleet.Name) (fleet.Operation, error) {
	return c.operation(ctx,
		client.Via(c.stable.QueuedResources.Reset(name.String(), &stable.ResetQueuedResourceRequest{})),
		client.Via(c.alpha.QueuedResources.Reset(name.String(), &alpha.ResetQueuedResourceRequest{})))
}

func (c *Client) stop(ctx context.Context, node fleet.Name) (fleet.Operation, error) {
	return c.operation(ctx,
		client.Via(c.stable.Nodes.Stop(node.String(), &stable.StopNodeRequest{})), client.Via(c.alpha.Nodes.Stop(node.String(), &alpha.StopNodeRequest{})))
}

func (c *Client) start(ctx context.Context, node fleet.Name) (fleet.Operation, error) {
	return c.operation(ctx,
		client.Via(c.stable.Nodes.Start(node.String(), &stable.StartNodeRequest{})), client.Via(c.alpha.Nodes.Start(node.String(), &alpha.StartNodeRequest{})))
}

// maintain starts pending maintenance now: on a lone node, or on some of a request's nodes.
func (c *Client) maintain(ctx context.Context, name fleet.Name, nodeIDs []string) (fleet.Operation, error) {
	inStable := func(context.Context) error { return tpuspec.NeedsAlpha("Starting maintenance") }
	if name.Collection == fleet.Nodes {
		return c.operation(ctx, inStable, client.Via(c.alpha.Nodes.PerformMaintenance(name.String(), &alpha.PerformMaintenanceRequest{})))
	}
	return c.operation(ctx, inStable,
		client.Via(c.alpha.QueuedResources.PerformMaintenanceQueuedResource(name.String(), &alpha.PerformMaintenanceQueuedResourceRequest{NodeNames: nodeIDs})))
}
