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

func (c *Client) Delete(ctx context.Context, name fleet.Name, force bool, requestID string) (Operation, error) {
	return c.operation(ctx,
		via(c.stable.QueuedResources.Delete(name.String()).Force(force).RequestId(requestID)),
		via(c.alpha.QueuedResources.Delete(name.String()).Force(force).RequestId(requestID)))
}

func (c *Client) Reset(ctx context.Context, name fleet.Name) (Operation, error) {
	return c.operation(ctx,
		via(c.stable.QueuedResources.Reset(name.String(), &stable.ResetQueuedResourceRequest{})),
		via(c.alpha.QueuedResources.Reset(name.String(), &alpha.ResetQueuedResourceRequest{})))
}
