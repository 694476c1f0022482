package compute

import (
	"context"
	"path"
	"slices"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

// checkPart reads a template or a policy just before the call that would make or delete it. done means that there is nothing left to do.
func (c *Client) checkPart(ctx context.Context, target fleet.Name, call fleet.Call) (done bool, err error) {
	part, err := fetch[struct {
		Description string `json:"description"`
	}](ctx, c, call.Part)
	switch {
	case fleet.IsGone(err):
		return call.Step == fleet.StepDelete, nil
	case err != nil:
		return false, err
	case computespec.ActionOf(part.Description) != call.Maker:
		refusal := fleet.Errorf(fleet.Exists, "%s already exists, and tpuboard did not make it for this slice.", call.Part)
		refusal.Subkind = fleet.SomeoneElses
		return false, refusal
	case call.Step == fleet.StepCreate:
		return true, nil
	case path.Base(path.Dir(call.Part)) == policies:
		return false, c.checkPolicyUnused(ctx, target, call.Part)
	}
	return false, nil
}

// checkPolicyUnused looks for a group that uses a policy. Google documents a refusal only for a template that is in use.
func (c *Client) checkPolicyUnused(ctx context.Context, target fleet.Name, policy string) error {
	list := listRequest{project: target.Project, zone: fleet.AllZones, collection: string(fleet.Groups)}
	var user string
	covered, err := c.eachListed(ctx, list, func(document []byte, _ uint64) error {
		g, err := client.Decode[group](document)
		if linkKey(g.ResourcePolicies.WorkloadPolicy) == linkKey(policy) {
			user = g.Name
		}
		return err
	})
	region := fleet.Region(target.Zone)
	switch {
	case user != "":
		return fleet.Errorf(fleet.WrongState, "The instance group %s uses it.", user)
	case slices.ContainsFunc(covered.unreachable, func(place string) bool { return place == region || fleet.Region(place) == region }):
		return fleet.Errorf(fleet.WrongState, "Google could not list all of %s, where another group may use it.", region)
	}
	return err
}
