package apireport

import (
	"encoding/json"
	"slices"
	"strings"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client/tpu"
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// sample is all that was read of one project.
type sample struct {
	api        tpuspec.API
	pages      []page
	requests   []*request
	nodes      []*node
	operations []operation
	// wildcard has, for each list of locations/- that settled the question, whether it was accepted.
	wildcard []bool
	// calls has an entry for each list and get: its failure, or nil.
	calls []*fleet.Error
	// unlisted are the zones or regions, or fleet.AllZones, whose nodes are not all known.
	unlisted              []string
	simulated, incomplete bool
}

type page struct {
	QueuedResources []json.RawMessage `json:"queuedResources"`
	Nodes           []json.RawMessage `json:"nodes"`
	Operations      []json.RawMessage `json:"operations"`
	Unreachable     []string          `json:"unreachable"`
	NextPageToken   string            `json:"nextPageToken"`
}

func (p page) size() int { return len(p.QueuedResources) + len(p.Nodes) + len(p.Operations) }

type request struct {
	*tpuspec.Spec
	name     fleet.Name
	facts    fleet.Facts
	document json.RawMessage
	nodes    []*node
	got      *tpuspec.Spec // its reply to a get, if it was asked for
}

type node struct {
	alpha.Node
	name     fleet.Name
	facts    fleet.Facts
	document json.RawMessage
}

type operation struct {
	Done     *bool                   `json:"done"`
	Error    *alpha.Status           `json:"error"`
	Metadata alpha.OperationMetadata `json:"metadata"`
}

func (o operation) pending() bool { return o.Done == nil || !*o.Done }

func (s *sample) addRequest(project string, document json.RawMessage) error {
	spec, err := tpuspec.Read(document)
	if err != nil {
		return err
	}
	seen, err := tpu.ObserveRequest(project, spec, document, s.api)
	if err == nil {
		s.requests = append(s.requests, &request{Spec: spec, name: seen.Name, facts: seen.Facts, document: document})
	}
	return err
}

func (s *sample) addNode(project string, document json.RawMessage) error {
	n := &node{document: document}
	if err := json.Unmarshal(document, &n.Node); err != nil {
		return err
	}
	seen, err := tpu.ObserveNode(project, &n.Node, document)
	if err == nil {
		n.name, n.facts = seen.Name, seen.Facts
		s.nodes = append(s.nodes, n)
	}
	return err
}

func (s *sample) addOperation(document json.RawMessage) error {
	var o operation
	err := json.Unmarshal(document, &o)
	if err == nil {
		s.operations = append(s.operations, o)
	}
	return err
}

// join gives each request its nodes. It goes by zone and id, since a link may name the project by its number.
func (s *sample) join() {
	byID := map[[2]string]*request{}
	for _, r := range s.requests {
		byID[[2]string{r.name.Zone, r.name.ID}] = r
	}
	for _, n := range s.nodes {
		if r := byID[[2]string{n.name.Zone, fleet.LastSegment(n.QueuedResource)}]; r != nil {
			r.nodes = append(r.nodes, n)
		}
	}
}

// inState returns the requests in a state, leaving out those whose nodes may be missing from the sample.
func (s *sample) inState(state string) []*request {
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *request) bool {
		return r.facts.State.Word != state || slices.ContainsFunc(s.unlisted, func(place string) bool {
			return place == fleet.AllZones || strings.HasPrefix(r.name.Zone+"-", place+"-")
		})
	})
}
