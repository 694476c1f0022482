// Package tpu is the Cloud TPU API as a source, in either version. It reads requests and nodes into fleet's types,
// and makes the calls of an action. Google's state words, error texts and advice for this API are all here.
package tpu

import (
	"cmp"
	"context"
	"errors"

	usage "google.golang.org/api/serviceusage/v1beta1"
	stable "google.golang.org/api/tpu/v2"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/tpuspec"
)

type Client struct {
	api    tpuspec.API
	caller *client.Caller
	stable *stable.ProjectsLocationsService
	alpha  *alpha.ProjectsLocationsService
	usage  *usage.APIService
}

// New uses v2alpha1 unless it is given a version.
func New(ctx context.Context, api tpuspec.API, opts client.Options) (*Client, error) {
	caller := client.NewCaller(opts, service, classifyText)
	stableService, errStable := stable.NewService(ctx, caller.ServiceOptions()...)
	alphaService, errAlpha := alpha.NewService(ctx, caller.ServiceOptions()...)
	usageService, errUsage := usage.NewService(ctx, caller.ServiceOptions()...)
	if err := errors.Join(errStable, errAlpha, errUsage); err != nil {
		return nil, err
	}
	return &Client{
		api: cmp.Or(api, tpuspec.V2Alpha1), caller: caller,
		stable: stableService.Projects.Locations, alpha: alphaService.Projects.Locations, usage: usageService,
	}, nil
}

func (c *Client) API() tpuspec.API { return c.api }

func inVersion[T client.Call | client.Pager](c *Client, inStable, inAlpha T) T {
	if c.api == tpuspec.V2 {
		return inStable
	}
	return inAlpha
}

func (c *Client) send(ctx context.Context, inStable, inAlpha client.Call) (client.Reply, error) {
	return c.caller.Send(ctx, inVersion(c, inStable, inAlpha))
}
