package tpuspec

import (
	"bytes"
	"encoding/json"
	"slices"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Fuller completes an earlier reply with a later one. It returns nil when the later one lacks nothing.
func Fuller(earlier, later []byte) ([]byte, error) {
	var inputs [2]json.RawMessage
	for i, document := range [][]byte{earlier, later} {
		spec, err := Read(document)
		if err != nil {
			return nil, err
		}
		Inputs(spec)
		if inputs[i], err = json.Marshal(spec); err != nil {
			return nil, err
		}
	}
	fuller, err := Read(fillIn(inputs[0], inputs[1]))
	if err != nil {
		return nil, err
	}
	document, err := json.Marshal(fuller)
	if bytes.Equal(document, inputs[1]) {
		return nil, err
	}
	return document, err
}

// fillIn adds to base the keys that only more has.
func fillIn(base, more json.RawMessage) json.RawMessage {
	var baseList, moreList []json.RawMessage
	var baseKeys, moreKeys map[string]json.RawMessage
	switch {
	case json.Unmarshal(base, &baseList) == nil && json.Unmarshal(more, &moreList) == nil && len(baseList) == len(moreList):
		for i := range baseList {
			baseList[i] = fillIn(baseList[i], moreList[i])
		}
		base, _ = json.Marshal(baseList) // its parts have just been read as JSON
	case json.Unmarshal(base, &baseKeys) == nil && json.Unmarshal(more, &moreKeys) == nil && baseKeys != nil:
		for key, value := range moreKeys {
			switch own, has := baseKeys[key]; {
			case !has:
				baseKeys[key] = value
			case key != "queueingPolicy" && key != "runDuration": // each takes one form, and a duration can read back as a time
				baseKeys[key] = fillIn(own, value)
			}
		}
		base, _ = json.Marshal(baseKeys)
	}
	return base
}

// NewCopy rebuilds a request's spec, and says what may be missing from it.
func NewCopy(name fleet.Name, from fleet.SpecSources) (fleet.Copy, error) {
	spec, err := Read(from.Spec)
	if err != nil {
		return fleet.Copy{}, err
	}
	var gaps []string
	switch from.Origin {
	case fleet.SpecSent:
		if spec.ReservationName != "" && fleet.LastSegment(spec.ReservationName) == fleet.LastSegment(from.Reservation) {
			spec.ReservationName = from.Reservation // it has the project's id where the sent spec may have its number
		}
		spec, err = Addressed(spec, name, "") // restores the default node id that was sent
	case fleet.SpecLate:
		gaps, err = takeFromNodes(spec, from)
	}
	if err != nil {
		return fleet.Copy{}, err
	}
	makeResubmittable(name, spec, from.MemberIDs)
	readBack := from.Origin == fleet.SpecEarly || from.Origin == fleet.SpecLate
	if readBack && !restoreDurations(spec.QueueingPolicy, from.Created) {
		gaps = append(gaps, "Its deadline is copied as a fixed time, as Google returns it. It may have been sent as a duration.")
	}
	if readBack && ShapeOf(spec).Slices > 1 && WorkloadType(spec) == "" {
		gaps = append(gaps, "Google may not return a multislice's workload type. If it had one, the copy lacks it.")
	}
	return fleet.Copy{Spec: Raw(spec), Gaps: gaps, Sent: from.Origin == fleet.SpecSent}, nil
}

// takeFromNodes puts back the labels and metadata that a node keeps when its request no longer shows them.
// It returns the gaps that remain.
func takeFromNodes(spec *Spec, from fleet.SpecSources) (gaps []string, err error) {
	for _, nodeSpec := range NodeSpecs(spec) {
		own := slices.Index(from.MemberIDs, nodeSpec.NodeId)
		var node tpu.Node
		if len(from.Members) > 0 {
			if err := json.Unmarshal(from.Members[max(own, 0)], &node); err != nil {
				return nil, err
			}
		}
		// The slices of a multislice are alike, so any of them will do.
		alike := len(from.Members) > 0 && (node.MultisliceNode || nodeSpec.NodeId == "")
		switch {
		case nodeSpec.Node == nil:
		case own < 0 && !alike:
			gaps = append(gaps, droppedFields(nodeSpec.Node)...)
		default:
			nodeSpec.Node.Labels, nodeSpec.Node.Metadata = orElse(nodeSpec.Node.Labels, node.Labels), orElse(nodeSpec.Node.Metadata, node.Metadata)
		}
	}
	return slices.Compact(gaps), nil
}

func orElse(pairs, otherwise map[string]string) map[string]string {
	if len(pairs) == 0 {
		return otherwise
	}
	return pairs
}

func droppedFields(node *tpu.Node) []string {
	var missing []string
	if len(node.Labels) == 0 {
		missing = append(missing, "labels")
	}
	if len(node.Metadata) == 0 {
		missing = append(missing, "metadata (such as a startup script)")
	}
	if len(missing) == 0 {
		return nil
	}
	return []string{"tpuboard first saw it too late to be sure of its " + text.Listed(missing) + ", which Google can leave out once a request has started. If it had any, the copy lacks them."}
}

// WorkloadType is empty for a single slice, and where a multislice names none.
func WorkloadType(spec *Spec) string {
	if nodeSpecs := NodeSpecs(spec); len(nodeSpecs) > 0 && nodeSpecs[0].MultiNodeParams != nil {
		return Specified(nodeSpecs[0].MultiNodeParams.WorkloadType)
	}
	return ""
}
