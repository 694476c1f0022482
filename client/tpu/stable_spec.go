package tpu

import (
	"bytes"
	"encoding/json"

	stable "google.golang.org/api/tpu/v2"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// stableSpec respells a spec for v2, and refuses one that would lose a field on the way.
func stableSpec(name fleet.Name, original *tpuspec.Spec) (*stable.QueuedResource, error) {
	spec, err := tpuspec.Clone(original)
	if err != nil {
		return nil, err
	}
	switch spec.ProvisioningModel {
	case "SPOT":
		spec.ProvisioningModel, spec.Spot = "", &alpha.Spot{}
	case "STANDARD", "PROVISIONING_MODEL_UNSPECIFIED":
		spec.ProvisioningModel = ""
	}
	if guaranteed := spec.Guaranteed; guaranteed != nil && guaranteed.Reserved {
		if spec.ReservationName == "" {
			spec.ReservationName = name.Location() + "/reservations/-"
		}
		guaranteed.Reserved = false
		if guaranteed.MinDuration == "" {
			spec.Guaranteed = nil
		}
	}
	multislice := make([]*stable.MultisliceParams, len(spec.Tpu.NodeSpec))
	for i, nodeSpec := range spec.Tpu.NodeSpec {
		if params := nodeSpec.MultiNodeParams; params != nil && params.WorkloadType == "" {
			multislice[i], nodeSpec.MultiNodeParams = &stable.MultisliceParams{NodeCount: params.NodeCount, NodeIdPrefix: params.NodeIdPrefix}, nil
		}
	}
	document, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.DisallowUnknownFields()
	var converted stable.QueuedResource
	if err := decoder.Decode(&converted); err != nil {
		return nil, fleet.Errorf(fleet.Invalid, "API v2 cannot express this spec: %v.", err)
	}
	for i, nodeSpec := range converted.Tpu.NodeSpec {
		nodeSpec.MultisliceParams = multislice[i]
	}
	return &converted, nil
}
