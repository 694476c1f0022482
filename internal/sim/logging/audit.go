package logging

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/sim/filter"
	"tpuboard/internal/sim/history"
)

const (
	tpuService     = "tpu.googleapis.com"
	computeService = "compute.googleapis.com"
	gcloudAgent    = "google-cloud-sdk gcloud/540.0.0,gzip(gfe)"
)

type auditLog struct {
	Type     string           `json:"@type"`
	Status   *history.Failure `json:"status,omitempty"`
	Caller   authentication   `json:"authenticationInfo"`
	From     requestMetadata  `json:"requestMetadata,omitzero"`
	Service  string           `json:"serviceName"`
	Method   string           `json:"methodName"`
	Resource string           `json:"resourceName"`
	Request  *request         `json:"request,omitempty"`
	Metadata struct {
		TerminateReason string `json:"terminateReason"`
	} `json:"metadata,omitzero"`
}

type authentication struct {
	Email      string       `json:"principalEmail,omitempty"`
	Subject    string       `json:"principalSubject,omitempty"`
	Delegation []delegation `json:"serviceAccountDelegationInfo,omitempty"`
}

type delegation struct {
	Principal struct {
		Email string `json:"principalEmail"`
	} `json:"firstPartyPrincipal"`
}

type requestMetadata struct {
	UserAgent string `json:"callerSuppliedUserAgent"`
}

// request holds a node's metadata as it was sent, secrets and all.
type request struct {
	Type           string            `json:"@type"`
	Node           *requestedNode    `json:"node,omitempty"`
	QueuedResource *requestedSlices  `json:"queued_resource,omitempty"`
	MachineType    string            `json:"machineType,omitempty"`
	Metadata       map[string]string `json:"metadata,omitempty"`
}

type requestedNode struct {
	AcceleratorType string            `json:"accelerator_type"`
	Metadata        map[string]string `json:"metadata,omitempty"`
}

type requestedSlices struct {
	TPU struct {
		Specs [1]struct {
			Node *requestedNode `json:"node"`
		} `json:"node_spec"`
	} `json:"tpu"`
}

func (c *Call) findAuditEntries(p *history.Project) {
	activity := "projects/" + p.ID + "/logs/cloudaudit.googleapis.com%2Factivity"
	system := "projects/" + p.ID + "/logs/cloudaudit.googleapis.com%2Fsystem_event"
	for _, event := range p.Events {
		log := activity
		if event.Caller == history.System {
			log = system
		}
		// An operation that ends at once has one entry, which is both its first and its last.
		single := !event.Ended.IsZero() && !event.Ended.After(event.At)
		if c.mayMatch(log, event.Method, event.At) {
			for _, e := range c.auditEntries(p, event, log, true, single) {
				c.offer(e)
			}
		}
		if !single && c.mayMatch(log, event.Method, event.Ended) {
			for _, e := range c.auditEntries(p, event, log, false, true) {
				c.offer(e)
			}
		}
	}
}

// mayMatch rules most events out before their entries are built.
func (c *Call) mayMatch(log, method string, at time.Time) bool {
	return c.readable(at, history.AuditRetention) && c.filter.Matches(func(path string) filter.Value {
		switch path {
		case "logName":
			return filter.Value{Text: log}
		case "timestamp":
			return filter.Value{Time: at}
		case "protoPayload.methodName":
			return filter.Value{Text: method}
		}
		return filter.Value{Unknown: true}
	})
}

// auditEntries returns one entry, or one for each worker if the event befell a node's hosts.
func (c *Call) auditEntries(p *history.Project, event *history.Event, log string, first, last bool) (entries []*entry) {
	if event.Hosts == nil {
		return []*entry{c.auditEntry(p, event, log, first, last)}
	}
	for worker := range event.Hosts.Workers {
		own := *event
		own.Name, own.TargetID = event.Hosts.HostName(worker), event.Hosts.InstanceID(worker)
		e := c.auditEntry(p, &own, log, first, last)
		e.InsertID += "w" + strconv.Itoa(worker)
		e.Operation.ID += "-" + strconv.Itoa(worker)
		entries = append(entries, e)
	}
	return entries
}

func (c *Call) auditEntry(p *history.Project, event *history.Event, log string, first, last bool) *entry {
	e := &entry{LogName: log, Timestamp: event.At, Severity: "NOTICE", InsertID: fmt.Sprintf("a%09xf", event.Serial)}
	e.Audit = auditLog{Type: "type.googleapis.com/google.cloud.audit.AuditLog", Method: event.Method}
	c.locate(e, p, event)
	if first || !c.Quirks.CallerOnlyFirst {
		e.Audit.Caller = c.authentication(event.Caller)
	}
	switch {
	case event.Caller == history.System:
		e.Severity = "INFO"
	case first:
		e.Audit.From.UserAgent = cmp.Or(c.Callers[event.Caller].UserAgent, event.UserAgent, gcloudAgent)
		e.Audit.Request = c.request(event, e.Audit.Service)
	default:
		e.Timestamp, e.InsertID = event.Ended, fmt.Sprintf("a%09xl", event.Serial)
	}
	if last && event.Failure != nil {
		e.Severity, e.Audit.Status = "ERROR", event.Failure
	}
	if event.Method == "tpu.nodes.terminate" {
		e.Audit.Metadata.TerminateReason = cmp.Or(c.Quirks.TerminateReason, "UNKNOWN")
	}
	if event.Operation != "" || event.Failure == nil {
		id := cmp.Or(event.Operation, fmt.Sprintf("operation-%d-%016x", event.At.UnixMilli(), history.Mix(event.Serial, 0)))
		if e.Audit.Service == tpuService {
			id = "projects/" + p.ID + "/locations/" + event.Location + "/operations/" + id
		}
		e.Operation = operation{id, e.Audit.Service, first, last}
	}
	return e
}

// locate names the service and the resource.
func (c *Call) locate(e *entry, p *history.Project, event *history.Event) {
	project, labels := p.ID, map[string]string{"project_id": p.ID}
	if c.Quirks.ProjectNumbers || strings.HasSuffix(event.Caller, "@cloudservices.gserviceaccount.com") {
		project = p.Number
	}
	scope, id := "zones/"+event.Location, strconv.FormatUint(event.TargetID, 10)
	if event.Location == "global" {
		scope = event.Location
	} else if strings.Count(event.Location, "-") < 2 {
		scope = "regions/" + event.Location
	}
	e.Audit.Service, e.Resource = computeService, resource{"audited_resource", labels}
	switch event.Kind {
	case "nodes", "queuedResources":
		scope, e.Audit.Service = "locations/"+event.Location, tpuService
		labels["service"], labels["method"] = tpuService, event.Method
	case "instances":
		e.Resource.Type, labels["zone"], labels["instance_id"] = "gce_instance", event.Location, id
	case "instanceGroupManagers":
		e.Resource.Type, labels["location"] = "gce_instance_group_manager", event.Location
		labels["instance_group_manager_id"], labels["instance_group_manager_name"] = id, event.Name
	}
	e.Audit.Resource = "projects/" + project + "/" + scope + "/" + event.Kind + "/" + event.Name
}

func (c *Call) authentication(address string) (a authentication) {
	switch caller := c.Callers[address]; {
	case caller.Redacted:
	case caller.Subject != "":
		a.Subject = caller.Subject
	default:
		a.Email, a.Delegation = address, make([]delegation, len(caller.Via))
		for i, via := range caller.Via {
			a.Delegation[i].Principal.Email = via
		}
	}
	return a
}

func (c *Call) request(event *history.Event, service string) *request {
	r := &request{Type: "type.googleapis.com/" + strings.TrimPrefix(event.Method, "v1.")}
	if service == tpuService {
		r.Type = strings.Replace(r.Type, ".Tpu.", ".", 1) + "Request"
	}
	switch node := (&requestedNode{event.Type, event.Metadata}); {
	case c.Quirks.EmptyRequest || event.Type == "":
	case service == computeService:
		r.MachineType, r.Metadata = event.Type, event.Metadata
	case event.Kind == "nodes":
		r.Node = node
	default:
		r.QueuedResource = &requestedSlices{}
		r.QueuedResource.TPU.Specs[0].Node = node
	}
	return r
}
