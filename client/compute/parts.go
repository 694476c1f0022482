package compute

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"golang.org/x/sync/errgroup"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

const (
	templates = "instanceTemplates"
	policies  = "resourcePolicies"
	// manyParts is the number of gets from which one list of the project's is cheaper.
	manyParts = 8
	// callsAtOnce bounds the calls that one read makes side by side.
	callsAtOnce = 16
)

type partKey struct{ groupID, link string }

// part is a group's template or policy. That of a group without TPUs is empty.
type part struct {
	id       string
	document json.RawMessage
	// facts are those that a template gives its VMs.
	facts       fleet.Facts
	machineType string
	topology    string
	// refusal is why it could not be read.
	refusal *fleet.Error
}

// partSlot is where a group keeps a part that has to be read.
type partSlot struct {
	group *listedGroup
	into  **part
}

// readParts gives each group its template, or its policy. A failure that may pass is the group's.
func (s *survey) readParts(ctx context.Context, collection string) map[*listedGroup]error {
	wanted := s.unknownParts(collection)
	found := map[string]*part{}
	if len(wanted) > manyParts {
		found = s.listParts(ctx, collection, wanted)
	}
	var gets errgroup.Group
	gets.SetLimit(callsAtOnce)
	for link := range wanted {
		if found[link] == nil {
			p := &part{}
			found[link] = p
			gets.Go(func() error { *p = s.getPart(ctx, collection, link); return nil })
		}
	}
	_ = gets.Wait() // each part holds its own failure
	failures := map[*listedGroup]error{}
	for link, slots := range wanted {
		for _, slot := range slots {
			if p := found[link]; p.refusal != nil && fleet.IsTransient(p.refusal) {
				failures[slot.group] = p.refusal
				continue
			}
			*slot.into = found[link]
			s.memory.parts.put(partKey{slot.group.ID, link}, found[link])
		}
	}
	return failures
}

// unknownParts gives the groups the parts that are remembered, and returns the rest by their paths.
func (s *survey) unknownParts(collection string) map[string][]partSlot {
	wanted := map[string][]partSlot{}
	for _, g := range s.groups {
		link, into := g.templateLink(), &g.template
		if collection == policies {
			link, into = g.ResourcePolicies.WorkloadPolicy, &g.policy
		}
		if link == "" {
			continue
		}
		link = linkPath(link)
		p := s.memory.parts.get(partKey{g.ID, link})
		if p != nil {
			*into = p
		}
		if p == nil || p.refusal != nil && s.memory.due(question{collection, g.ID, link}) {
			wanted[link] = append(wanted[link], partSlot{g, into})
		}
	}
	return wanted
}

// listParts returns as many of the wanted parts as one list has. Whatever it lacks is left to a get.
func (s *survey) listParts(ctx context.Context, collection string, wanted map[string][]partSlot) map[string]*part {
	found := map[string]*part{}
	_, _ = s.eachListed(ctx, listRequest{project: s.project, zone: fleet.AllZones, collection: collection}, func(document []byte, _ uint64) error {
		head, err := client.Decode[struct {
			SelfLink string `json:"selfLink"`
		}](document)
		if link := linkPath(head.SelfLink); wanted[link] != nil {
			found[link] = new(decodePart(collection, document))
		}
		return err
	})
	return found
}

func (s *survey) getPart(ctx context.Context, collection, link string) part {
	if !strings.Contains(link, "/"+collection+"/") {
		return part{refusal: fleet.Errorf(fleet.Invalid, "%q is not a link to one of the project's %s.", link, collection)}
	}
	reply, err := s.send(ctx, http.MethodGet, link, nil, nil)
	if err != nil {
		return part{refusal: fleet.AsError(err)}
	}
	return decodePart(collection, reply.Body)
}

func decodePart(collection string, document []byte) part {
	if collection == policies {
		wire, err := client.Decode[policy](document)
		return part{id: wire.ID, document: append(json.RawMessage{}, document...), topology: wire.WorkloadPolicy.AcceleratorTopology, refusal: fleet.AsError(err)}
	}
	wire, err := client.Decode[template](document)
	if err != nil || !computespec.IsTPUMachine(wire.Properties.MachineType) {
		return part{refusal: fleet.AsError(err)}
	}
	p := part{id: wire.ID, facts: wire.Properties.describe(), machineType: wire.Properties.MachineType, topology: wire.Properties.kubeLabel("cloud.google.com/gke-tpu-topology")}
	p.document, err = storedTemplate(document, p.facts.Managed())
	p.refusal = fleet.AsError(err)
	return p
}

func storedTemplate(document []byte, managed bool) ([]byte, error) {
	holder, err := client.Decode[struct {
		Properties json.RawMessage `json:"properties"`
	}](document)
	if err != nil {
		return nil, err
	}
	kept, err := withoutManagersMetadata(holder.Properties, managed)
	if err != nil {
		return nil, err
	}
	return withField(document, "properties", kept)
}
