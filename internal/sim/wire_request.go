package sim

// Beside json, the wire types carry tags that decode enforces:
// only (the one version with the field), enum, oneof (its group) and output (ignored on input).

type wireRequest struct {
	Name              string           `json:"name,omitempty" output:"true"`
	CreateTime        timestamp        `json:"createTime,omitzero" output:"true"`
	TPU               wireTPU          `json:"tpu"`
	Spot              *empty           `json:"spot,omitempty" oneof:"tier"`
	Guaranteed        *wireGuaranteed  `json:"guaranteed,omitempty" oneof:"tier"`
	BestEffort        *empty           `json:"bestEffort,omitempty" oneof:"tier" only:"v2alpha1"`
	ProvisioningModel string           `json:"provisioningModel,omitempty" only:"v2alpha1" enum:"PROVISIONING_MODEL_UNSPECIFIED STANDARD SPOT RESERVATION_BOUND FLEX_START"`
	RunDuration       *wireRunDuration `json:"runDuration,omitempty" only:"v2alpha1"`
	QueueingPolicy    *wirePolicy      `json:"queueingPolicy,omitempty"`
	ReservationName   string           `json:"reservationName,omitempty"`
	State             wireState        `json:"state" output:"true"`
}

type wireTPU struct {
	NodeSpec []wireSpec `json:"nodeSpec"`
}

type wireSpec struct {
	Parent           string          `json:"parent"`
	NodeID           string          `json:"nodeId,omitempty" oneof:"name_strategy"`
	MultisliceParams *wireMultislice `json:"multisliceParams,omitempty" oneof:"name_strategy" only:"v2"`
	MultiNodeParams  *wireMultislice `json:"multiNodeParams,omitempty" oneof:"name_strategy" only:"v2alpha1"`
	Node             wireNode        `json:"node"`
}

type wireMultislice struct {
	NodeCount    int    `json:"nodeCount,omitempty"`
	NodeIDPrefix string `json:"nodeIdPrefix,omitempty"`
	WorkloadType string `json:"workloadType,omitempty" only:"v2alpha1" enum:"WORKLOAD_TYPE_UNSPECIFIED THROUGHPUT_OPTIMIZED AVAILABILITY_OPTIMIZED"`
}

type wireGuaranteed struct {
	MinDuration duration `json:"minDuration,omitzero"`
	Reserved    bool     `json:"reserved,omitempty" only:"v2alpha1"`
}

type wireRunDuration struct {
	MaxRunDuration  duration  `json:"maxRunDuration,omitzero" oneof:"run_duration_spec"`
	TerminationTime timestamp `json:"terminationTime,omitzero" oneof:"run_duration_spec"`
}

type wirePolicy struct {
	ValidUntilDuration duration      `json:"validUntilDuration,omitzero" oneof:"start_timing_constraints"`
	ValidUntilTime     timestamp     `json:"validUntilTime,omitzero" oneof:"start_timing_constraints"`
	ValidAfterDuration duration      `json:"validAfterDuration,omitzero" oneof:"start_timing_constraints"`
	ValidAfterTime     timestamp     `json:"validAfterTime,omitzero" oneof:"start_timing_constraints"`
	ValidInterval      *wireInterval `json:"validInterval,omitempty" oneof:"start_timing_constraints"`
}

type wireInterval struct {
	StartTime timestamp `json:"startTime,omitzero"`
	EndTime   timestamp `json:"endTime,omitzero"`
}

type wireState struct {
	State            string       `json:"state"`
	StateInitiator   string       `json:"stateInitiator,omitempty"`
	CreatingData     *empty       `json:"creatingData,omitempty"`
	AcceptedData     *empty       `json:"acceptedData,omitempty"`
	ProvisioningData *empty       `json:"provisioningData,omitempty"`
	ActiveData       *empty       `json:"activeData,omitempty"`
	SuspendingData   *empty       `json:"suspendingData,omitempty"`
	SuspendedData    *empty       `json:"suspendedData,omitempty"`
	DeletingData     *empty       `json:"deletingData,omitempty"`
	FailedData       *wireFailure `json:"failedData,omitempty"`
}

type wireFailure struct {
	Error *Status `json:"error"`
}

// in returns the request as a version shows it, leaving its specs to the caller.
// Fields with an equivalent in v2 are translated, and the rest are dropped.
func (w wireRequest) in(v version, location string) wireRequest {
	if v == alpha {
		return w
	}
	if w.tier() == tierSpot {
		w.Spot = &empty{}
	}
	if w.tier().reserved() && w.ReservationName == "" {
		w.ReservationName = location + "/reservations/" + wildcard
	}
	w.BestEffort, w.ProvisioningModel, w.RunDuration = nil, "", nil
	w.Guaranteed = edited(w.Guaranteed, func(g *wireGuaranteed) { g.Reserved = false })
	return w
}
