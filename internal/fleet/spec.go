package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"

	tpu "google.golang.org/api/tpu/v2alpha1"
)

// Spec is the one description of a request, whatever it came from.
type Spec = tpu.QueuedResource

// ActionLabel marks the nodes of a create, so that after a crash we know the request for our own.
const ActionLabel = "tpuboard-action"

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

// ReadSpec reads a queued resource that Google sent, in either version.
func ReadSpec(document []byte) (*Spec, error) {
	return decodeSpec(json.NewDecoder(bytes.NewReader(document)))
}

// ParseSpec reads a spec that a person wrote. It refuses unknown fields, since a misspelt tier would buy the wrong one.
func ParseSpec(text []byte) (*Spec, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decodeSpec(decoder)
}

func decodeSpec(decoder *json.Decoder) (*Spec, error) {
	var wire eitherVersion
	if err := decoder.Decode(&wire); err != nil {
		return nil, Errorf(Invalid, "The spec is not a QueuedResource: %s.", JSONFault(err))
	}
	wire.Spec.Tpu = &tpu.Tpu{}
	for _, nodeSpec := range wire.Tpu.NodeSpec {
		nodeSpec.MultiNodeParams = cmp.Or(nodeSpec.MultiNodeParams, nodeSpec.MultisliceParams)
		wire.Spec.Tpu.NodeSpec = append(wire.Spec.Tpu.NodeSpec, &nodeSpec.NodeSpec)
	}
	return &wire.Spec, nil
}

func CloneSpec(spec *Spec) (*Spec, error) {
	document, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	return ReadSpec(document)
}

func NodeSpecs(spec *Spec) []*tpu.NodeSpec {
	if spec.Tpu == nil {
		return nil
	}
	return present(spec.Tpu.NodeSpec)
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
	spec.ReservationName = reservationByID(spec)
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
		delete(node.Labels, ActionLabel)
	}
}

// Addressed is the copy of a spec that goes to Google for one action.
func Addressed(spec *Spec, target Name, actionID string) (*Spec, error) {
	sent, err := CloneSpec(spec)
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
		nodeSpec.Node.Labels[ActionLabel] = actionID
	}
	return sent, nil
}

// Networks lists a node's interfaces, whichever of the two fields holds them.
func Networks(node *tpu.Node) []*tpu.NetworkConfig {
	if len(node.NetworkConfigs) > 0 {
		return present(node.NetworkConfigs)
	}
	return present([]*tpu.NetworkConfig{node.NetworkConfig})
}
