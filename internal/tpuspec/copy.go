package tpuspec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Resubmittable turns a spec as it reads back into one that can be sent again with the same node names.
// knownNodeIDs are the nodes that it had, for when Google's reply does not name them.
func Resubmittable(name fleet.Name, readBack *Spec, knownNodeIDs []string) (*Spec, error) {
	spec, err := Clone(readBack)
	if err != nil {
		return nil, err
	}
	makeResubmittable(name, spec, knownNodeIDs)
	return spec, nil
}

func makeResubmittable(name fleet.Name, spec *Spec, knownNodeIDs []string) {
	Inputs(spec)
	for _, nodeSpec := range NodeSpecs(spec) {
		if nodeSpec.Node != nil {
			keepOneForm(nodeSpec.Node)
		}
	}
	collapseSlices(name.ID, spec, knownNodeIDs)
}

// keepOneForm drops one form of each field that a reply may hold in two, since a create accepts only one.
func keepOneForm(node *tpu.Node) {
	switch {
	case node.AcceleratorConfig == nil || node.AcceleratorType == "":
	case hasChoiceOfTopology(node):
		node.AcceleratorType = ""
	default:
		node.AcceleratorConfig = nil
	}
	switch {
	case node.NetworkConfig == nil:
	case len(node.NetworkConfigs) > 1:
		node.NetworkConfig = nil
	default:
		node.NetworkConfigs = nil // v2 has been seen to refuse a create with the list alone
	}
}

// hasChoiceOfTopology reports a slice whose type alone does not fix its shape: v4 and v5p come in several from 64 chips up.
func hasChoiceOfTopology(node *tpu.Node) bool {
	return strings.Count(node.AcceleratorConfig.Topology, "x") == 2 && fleet.TopologyChips(node.AcceleratorConfig.Topology) >= 64
}

// collapseSlices makes one nodeSpec of a multislice's many. Specs that differ, or whose names do not count up from 0, stay apart.
func collapseSlices(requestID string, spec *Spec, knownNodeIDs []string) {
	nodeSpecs := NodeSpecs(spec)
	if len(nodeSpecs) < 2 {
		return
	}
	first := nodeSpecs[0]
	params := cmp.Or(first.MultiNodeParams, &tpu.MultiNodeParams{})
	var ids []string
	for _, nodeSpec := range nodeSpecs {
		// The first test is only a shortcut, which spares encoding each slice's script.
		if !reflect.DeepEqual(nodeSpec.Node, first.Node) && !sameJSON(nodeSpec.Node, first.Node) {
			return
		}
		if nodeSpec.NodeId != "" {
			ids = append(ids, nodeSpec.NodeId)
		}
	}
	if len(ids) > 0 {
		slices.SortFunc(ids, text.CompareNatural)
		params.NodeIdPrefix = slicePrefix(ids[0])
		for i, id := range ids {
			if id != params.NodeIdPrefix+"-"+strconv.Itoa(i) {
				return
			}
		}
	} else if params.NodeIdPrefix == "" && len(knownNodeIDs) > 0 {
		params.NodeIdPrefix = slicePrefix(knownNodeIDs[0])
	}
	params.NodeIdPrefix, params.NodeCount = cmp.Or(params.NodeIdPrefix, requestID), int64(len(nodeSpecs))
	spec.Tpu.NodeSpec = []*tpu.NodeSpec{{MultiNodeParams: params, Node: first.Node}}
}

func slicePrefix(nodeID string) string { return nodeID[:max(strings.LastIndexByte(nodeID, '-'), 0)] }

func sameJSON[T any](a, b T) bool {
	first, errA := json.Marshal(a)
	second, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}
