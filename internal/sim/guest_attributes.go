package sim

import (
	"slices"
	"strconv"
	"strings"
)

const methodGuestAttributes = "nodes.getGuestAttributes"

type wireGuestAttributes struct {
	QueryPath  string `json:"queryPath"`
	QueryValue struct {
		Items []wireGuestAttribute `json:"items,omitempty"`
	} `json:"queryValue"`
}

type wireGuestAttribute struct {
	Namespace string `json:"namespace"`
	Key       string `json:"key"`
	Value     string `json:"value"`
}

// getGuestAttributes knows one attribute of each worker, its host name.
func (s *Sim) getGuestAttributes(c *call) ([]byte, *Status) {
	body, refusal := decode[struct {
		QueryPath string   `json:"queryPath"`
		WorkerIDs []string `json:"workerIds"`
	}](c, "")
	n := c.site.nodes.get(c.id)
	switch {
	case refusal != nil:
		return nil, refusal
	case n == nil || s.hidden(n):
		return nil, NotFound(c.name())
	case s.history.Project(c.projectID).Quirks.BlockGuestAttributes:
		return nil, withErrorID(codePrecondition, "Constraint constraints/compute.disableGuestAttributesAccess violated for project "+c.projectID+".")
	case !n.machine.Running():
		return nil, withErrorID(codePrecondition, "GetGuestAttributes is not supported while in state "+n.state)
	}
	var reply struct {
		Workers []wireGuestAttributes `json:"guestAttributes"`
	}
	for worker := range n.shape.workers {
		if len(body.WorkerIDs) > 0 && !slices.Contains(body.WorkerIDs, strconv.Itoa(worker)) {
			continue
		}
		attributes := wireGuestAttributes{QueryPath: body.QueryPath}
		if slices.Contains([]string{"", "deviceInfo", "deviceInfo/hostname"}, strings.Trim(body.QueryPath, "/")) {
			attributes.QueryValue.Items = []wireGuestAttribute{{"deviceInfo", "hostname", n.machine.HostName(worker)}}
		}
		reply.Workers = append(reply.Workers, attributes)
	}
	if len(reply.Workers) < len(body.WorkerIDs) {
		return nil, badRequest("Worker ids must differ, and be from 0 to " + strconv.Itoa(n.shape.workers-1) + ".")
	}
	return encode(reply), nil
}
