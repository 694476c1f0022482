package compute

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strconv"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

// change is one call that changes something.
type change struct {
	method, path string
	query        url.Values
	body         []byte
}

// Send makes an action's current call.
func (c *Client) Send(ctx context.Context, action *fleet.Action) (fleet.Operation, error) {
	call := action.Plan[action.At]
	if call.Part != "" {
		if done, err := c.checkPart(ctx, action.Target, call); done || err != nil {
			return fleet.Operation{Done: done}, err
		}
	}
	next, err := changeOf(action, call)
	if err != nil {
		return fleet.Operation{}, err
	}
	next.query.Set("requestId", action.RequestID)
	reply, err := c.send(ctx, next.method, next.path, next.query, next.body)
	if err != nil {
		return fleet.Operation{}, err
	}
	return decodeOperation(reply.Body, scopeOfPath(next.path))
}

func changeOf(action *fleet.Action, call fleet.Call) (change, error) {
	subject := cmp.Or(call.Part, pathOf(cmp.Or(call.Member, action.Target)))
	switch call.Step {
	case fleet.StepCreate:
		body, err := createBody(action, call.Part)
		return change{http.MethodPost, path.Dir(subject), url.Values{}, body}, err
	case fleet.StepDelete:
		return change{http.MethodDelete, subject, url.Values{}, nil}, nil
	case fleet.StepShrink, fleet.StepGrow:
		return change{http.MethodPost, subject + "/resize", url.Values{"size": {strconv.Itoa(call.Size)}}, nil}, nil
	case fleet.StepReset:
		return change{http.MethodPost, subject + "/reset", url.Values{}, nil}, nil
	case fleet.StepMaintain:
		return change{http.MethodPost, subject + "/performMaintenance", url.Values{}, nil}, nil
	}
	return change{}, fleet.Errorf(fleet.Invalid, "Compute Engine has no call for the step %q.", call.Step)
}

// createBody is that of the part, or with none that of the target.
func createBody(action *fleet.Action, part string) ([]byte, error) {
	spec, err := computespec.Parse(action.Spec)
	if err != nil {
		return nil, err
	}
	bodies, err := computespec.BodiesOf(action.Target, spec, action.ID)
	if err != nil {
		return nil, err
	}
	template, policy := partPath(action.Target, templates, action.ID), partPath(action.Target, policies, action.ID)
	switch {
	case bodies.Instance != nil:
		return json.Marshal(bodies.Instance)
	case part == template:
		bodies.Template.Name = path.Base(part)
		return json.Marshal(bodies.Template)
	case part == policy:
		bodies.Policy.Name = path.Base(part)
		return json.Marshal(bodies.Policy)
	}
	bodies.Group.InstanceTemplate, bodies.Group.ResourcePolicies.WorkloadPolicy = template, policy
	return json.Marshal(bodies.Group)
}
