package compute

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// Operation takes the name that Send gave it, which is its path from projects/.
func (c *Client) Operation(ctx context.Context, name string) (fleet.Operation, error) {
	reply, err := c.send(ctx, http.MethodGet, name, nil, nil)
	if err != nil {
		return fleet.Operation{}, err
	}
	return decodeOperation(reply.Body, scopeOfPath(name))
}

// Operations lists those that Google still holds for the resource.
func (c *Client) Operations(ctx context.Context, name fleet.Name) (found []fleet.Operation, err error) {
	filter := fmt.Sprintf(`targetLink eq ".*/%s/%s"`, name.Collection, regexp.QuoteMeta(name.ID))
	all, err := c.listOperations(ctx, name.Project, name.Zone, filter)
	for _, wire := range all {
		if nameOfLink(name.Project, wire.TargetLink) == name {
			found = append(found, wire.neutral(scopePath(name.Project, name.Zone)))
		}
	}
	return found, err
}

// scopeOfPath cuts a path down to projects/P/zones/Z or projects/P/regions/R. An operation lives in the scope of its target.
func scopeOfPath(path string) string {
	const segments = 4
	parts := strings.Split(path, "/")
	return strings.Join(parts[:min(len(parts), segments)], "/")
}

func decodeOperation(body []byte, scope string) (fleet.Operation, error) {
	wire, err := client.Decode[operation](body)
	if err == nil && wire.Name == "" {
		err = client.Unreadable(errors.New("it names no operation"))
	}
	return wire.neutral(scope), err
}

func (o operation) neutral(scope string) fleet.Operation {
	return fleet.Operation{
		Name: scope + "/operations/" + o.Name, Step: map[string]fleet.Step{"insert": fleet.StepCreate, "delete": fleet.StepDelete}[o.kind()],
		Done: o.done(), Error: o.failure(), Created: o.began(), RequestID: o.ClientOperationID,
	}
}
