package compute

import (
	"context"
	"net/http"
	"net/url"
	"path"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

// checkPart reads a template or a policy just before the call that would make or delete it. done means that there is nothing left to do.
func (c *Client) checkPart(ctx context.Context, project string, call fleet.Call) (done bool, err error) {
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
	case path.Base(path.Dir(call.Part)) == policyCollection:
		return false, c.checkPolicyUnused(ctx, project, call.Part)
	}
	return false, nil
}

// checkPolicyUnused looks for a group that uses a policy. Google documents a refusal only for a template that is in use.
func (c *Client) checkPolicyUnused(ctx context.Context, project, policy string) error {
	var user string
	pages := c.pager(http.MethodGet, "projects/"+project+"/aggregated/instanceGroupManagers", url.Values{})
	err := c.caller.EachPage(ctx, pages, func(reply client.Reply) (string, error) {
		page, err := client.Decode[struct {
			Items map[string]struct {
				Groups []group `json:"instanceGroupManagers"`
			} `json:"items"`
			NextPageToken string `json:"nextPageToken"`
		}](reply.Body)
		for _, scope := range page.Items {
			for _, g := range scope.Groups {
				if linkKey(g.ResourcePolicies.WorkloadPolicy) == linkKey(policy) {
					user = g.Name
				}
			}
		}
		return page.NextPageToken, err
	})
	if user != "" {
		return fleet.Errorf(fleet.WrongState, "The instance group %s uses it.", user)
	}
	return err
}
