// Package tpuspec is what can be asked of the Cloud TPU API: it validates, copies and compares specs. It does no I/O.
package tpuspec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Spec is the one description of a request, whatever it came from.
type Spec = tpu.QueuedResource

// MaxSlices bounds what is listed per slice. Google documents no limit.
const MaxSlices = 1024

// eitherVersion reads v2's name for the multislice parameters beside v2alpha1's.
type eitherVersion struct {
	Spec
	Tpu struct {
		NodeSpec []struct {
			tpu.NodeSpec
			MultisliceParams *tpu.MultiNodeParams `json:"multisliceParams"`
		} `json:"nodeSpec"`
	} `json:"tpu"`
}

// Read reads a queued resource that Google sent, in either version.
func Read(document []byte) (*Spec, error) {
	return decodeSpec(func(wire *eitherVersion) error { return json.Unmarshal(document, wire) })
}

// Parse reads a spec that a person wrote. It refuses unknown fields, since a misspelt tier would buy the wrong one.
func Parse(text []byte) (*Spec, error) {
	if count := countNodeSpecs(text); count > MaxSlices {
		return nil, fleet.Errorf(fleet.Invalid, "The spec has %d nodeSpecs, and the limit is %d.", count, MaxSlices)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decodeSpec(func(wire *eitherVersion) error { return decoder.Decode(wire) })
}

// countNodeSpecs takes no memory for each, where decoding them takes a hundred times their text.
func countNodeSpecs(document []byte) int {
	var outline struct {
		Tpu struct {
			NodeSpec []struct{} `json:"nodeSpec"`
		} `json:"tpu"`
	}
	_ = json.Unmarshal(document, &outline) // decodeSpec reports what is malformed
	return len(outline.Tpu.NodeSpec)
}

func decodeSpec(decode func(*eitherVersion) error) (*Spec, error) {
	var wire eitherVersion
	if err := decode(&wire); err != nil {
		return nil, fleet.Errorf(fleet.Invalid, "The spec is not a QueuedResource: %s.", text.JSONFault(err))
	}
	wire.Spec.Tpu = &tpu.Tpu{}
	for _, nodeSpec := range wire.Tpu.NodeSpec {
		nodeSpec.MultiNodeParams = cmp.Or(nodeSpec.MultiNodeParams, nodeSpec.MultisliceParams)
		wire.Spec.Tpu.NodeSpec = append(wire.Spec.Tpu.NodeSpec, &nodeSpec.NodeSpec)
	}
	return &wire.Spec, nil
}

func Clone(spec *Spec) (*Spec, error) { return Read(Raw(spec)) }

func NodeSpecs(spec *Spec) []*tpu.NodeSpec {
	if spec.Tpu == nil {
		return nil
	}
	return Present(spec.Tpu.NodeSpec)
}

// FirstNode stands for every slice, as they are alike. It is never nil.
func FirstNode(spec *Spec) *tpu.Node {
	if nodeSpecs := NodeSpecs(spec); len(nodeSpecs) > 0 && nodeSpecs[0].Node != nil {
		return nodeSpecs[0].Node
	}
	return &tpu.Node{}
}

// NodeIDs are the names that a request's nodes have or will get.
func NodeIDs(requestID string, spec *Spec) []string {
	var ids []string
	nodeSpecs := NodeSpecs(spec)
	for i := range min(ShapeOf(spec).Slices, MaxSlices) {
		nodeSpec := nodeSpecs[min(i, len(nodeSpecs)-1)]
		switch params := nodeSpec.MultiNodeParams; {
		case nodeSpec.NodeId != "":
			ids = append(ids, nodeSpec.NodeId)
		case params != nil:
			ids = append(ids, cmp.Or(params.NodeIdPrefix, requestID)+"-"+strconv.Itoa(i))
		case len(nodeSpecs) > 1:
			ids = append(ids, requestID+"-"+strconv.Itoa(i))
		}
	}
	return ids
}

// Inputs strips, in place, what only Google may set and what tied the spec to one place or one action.
func Inputs(spec *Spec) {
	spec.ReservationName = ReservationByID(spec)
	spec.Name, spec.CreateTime, spec.State = "", "", nil
	for _, nodeSpec := range NodeSpecs(spec) {
		nodeSpec.Parent = ""
		node := nodeSpec.Node
		if node == nil {
			continue
		}
		node.Name, node.Id, node.CreateTime, node.ApiVersion, node.QueuedResource = "", 0, "", "", ""
		node.State, node.Health, node.HealthDescription, node.MultisliceNode = "", "", "", false
		node.NetworkEndpoints, node.Symptoms, node.UpcomingMaintenance = nil, nil, nil
		if node.SchedulingConfig != nil {
			node.SchedulingConfig.TerminationTimestamp = ""
		}
		delete(node.Labels, fleet.ActionLabel)
	}
}

// Addressed returns the copy of a spec that is sent for one action, with its parent, its default node id and the action's label.
func Addressed(spec *Spec, target fleet.Name, actionID string) (*Spec, error) {
	sent, err := Clone(spec)
	if err != nil {
		return nil, err
	}
	for _, nodeSpec := range NodeSpecs(sent) {
		nodeSpec.Parent = target.Location()
		if nodeSpec.NodeId == "" && nodeSpec.MultiNodeParams == nil {
			nodeSpec.NodeId = target.ID
		}
		if nodeSpec.Node.Labels == nil {
			nodeSpec.Node.Labels = map[string]string{}
		}
		nodeSpec.Node.Labels[fleet.ActionLabel] = actionID
	}
	return sent, nil
}

// Networks lists a node's interfaces, whichever of the two fields holds them.
func Networks(node *tpu.Node) []*tpu.NetworkConfig {
	if len(node.NetworkConfigs) > 0 {
		return Present(node.NetworkConfigs)
	}
	return Present([]*tpu.NetworkConfig{node.NetworkConfig})
}

// Specified is empty for an enum's UNSPECIFIED value.
func Specified(enum string) string {
	if strings.HasSuffix(enum, "_UNSPECIFIED") {
		return ""
	}
	return enum
}

// Present drops the nulls that JSON allows in a list.
func Present[T any](items []*T) []*T {
	kept := make([]*T, 0, len(items))
	for _, item := range items {
		if item != nil {
			kept = append(kept, item)
		}
	}
	return kept
}

// Raw is a spec as the rest of tpuboard carries it.
func Raw(spec *Spec) fleet.RawSpec {
	if spec == nil {
		return nil
	}
	document, _ := json.Marshal(spec) // it holds only strings, booleans and whole numbers
	return document
}
