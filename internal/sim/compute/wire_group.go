package compute

type groupBody struct {
	header
	Description  string `json:"description,omitempty"`
	BaseName     string `json:"baseInstanceName,omitempty"`
	Template     string `json:"instanceTemplate"`
	TargetSize   *int   `json:"targetSize"`
	TargetPolicy struct {
		Mode string `json:"mode"`
	} `json:"targetSizePolicy,omitzero"`
	Policies struct {
		Workload string `json:"workloadPolicy"`
	} `json:"resourcePolicies,omitzero"`
	Lifecycle struct {
		OnFailure string `json:"defaultActionOnFailure"`
	} `json:"instanceLifecyclePolicy,omitzero"`
	Distribution struct {
		Shape string     `json:"targetShape"`
		Zones []zoneLink `json:"zones,omitempty"`
	} `json:"distributionPolicy,omitzero"`
	Update struct {
		Redistribution string `json:"instanceRedistributionType"`
	} `json:"updatePolicy,omitzero"`

	Versions       []version      `json:"versions,omitempty"`
	InstanceGroup  string         `json:"instanceGroup,omitempty"`
	CurrentActions map[string]int `json:"currentActions,omitempty"`
	Status         groupStatus    `json:"status"`
}

type zoneLink struct {
	Zone string `json:"zone"`
}

type version struct {
	Template string `json:"instanceTemplate"`
}

type groupStatus struct {
	IsStable   bool            `json:"isStable"`
	Topologies []topologyState `json:"appliedAcceleratorTopologies,omitempty"`
	Bulk       *bulkOperation  `json:"bulkInstanceOperation,omitempty"`
	Statuses   map[string]int  `json:"currentInstanceStatuses,omitzero"`
}

type topologyState struct {
	Topology string     `json:"acceleratorTopology"`
	State    string     `json:"state"`
	Details  datedError `json:"stateDetails,omitzero"`
}

type bulkOperation struct {
	InProgress bool       `json:"inProgress"`
	LastCheck  datedError `json:"lastProgressCheck,omitzero"`
}

type datedError struct {
	Timestamp string     `json:"timestamp,omitempty"`
	Error     *errorList `json:"error,omitempty"`
}

type managedInstance struct {
	Name        string  `json:"name"`
	ID          string  `json:"id"`
	Instance    string  `json:"instance,omitempty"`
	Status      string  `json:"instanceStatus"`
	Action      string  `json:"currentAction"`
	Version     version `json:"version"`
	LastAttempt struct {
		Errors *errorList `json:"errors"`
	} `json:"lastAttempt,omitzero"`
}

type resizeRequestBody struct {
	header
	ResizeBy int       `json:"resizeBy"`
	RunFor   *duration `json:"requestedRunDuration,omitempty"`
	State    string    `json:"state"`
	Status   struct {
		LastAttempt datedError `json:"lastAttempt,omitzero"`
	} `json:"status"`
}

type templateBody struct {
	header
	Description string     `json:"description,omitempty"`
	Properties  properties `json:"properties"`
}

type policyBody struct {
	header
	Description string `json:"description,omitempty"`
	Status      string `json:"status,omitempty"`
	Workload    struct {
		Type     string `json:"type"`
		Topology string `json:"acceleratorTopology,omitempty"`
	} `json:"workloadPolicy"`
}
