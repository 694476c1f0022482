package compute

import "encoding/json"

// properties is what a template and a VM have in common. The raw fields are echoed and never read.
type properties struct {
	Description     string            `json:"description,omitempty"`
	MachineType     string            `json:"machineType"`
	Labels          map[string]string `json:"labels,omitempty"`
	Metadata        metadata          `json:"metadata,omitzero"`
	Tags            tags              `json:"tags,omitzero"`
	Disks           []disk            `json:"disks,omitempty"`
	Interfaces      []nic             `json:"networkInterfaces,omitempty"`
	ServiceAccounts []serviceAccount  `json:"serviceAccounts,omitempty"`
	Scheduling      scheduling        `json:"scheduling"`
	Affinity        affinity          `json:"reservationAffinity,omitzero"`
	Features        features          `json:"advancedMachineFeatures,omitzero"`
	CanIPForward    bool              `json:"canIpForward"`
	Policies        []string          `json:"resourcePolicies,omitempty"`
	Shielded        json.RawMessage   `json:"shieldedInstanceConfig,omitempty"`
	Performance     json.RawMessage   `json:"networkPerformanceConfig,omitempty"`
}

type metadata struct {
	Kind        string `json:"kind,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	Items       []pair `json:"items,omitempty"`
}

type pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type tags struct {
	Fingerprint string   `json:"fingerprint,omitempty"`
	Items       []string `json:"items,omitempty"`
}

type disk struct {
	Kind       string     `json:"kind,omitempty"`
	Type       string     `json:"type,omitempty"`
	Mode       string     `json:"mode,omitempty"`
	Source     string     `json:"source,omitempty"`
	DeviceName string     `json:"deviceName,omitempty"`
	Index      int        `json:"index"`
	Boot       bool       `json:"boot"`
	AutoDelete bool       `json:"autoDelete"`
	SizeGB     long       `json:"diskSizeGb,omitempty"`
	Params     diskParams `json:"initializeParams,omitzero"`
}

type diskParams struct {
	Name   string            `json:"diskName,omitempty"`
	SizeGB long              `json:"diskSizeGb,omitempty"`
	Type   string            `json:"diskType,omitempty"`
	Image  string            `json:"sourceImage,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
}

type nic struct {
	Kind       string         `json:"kind,omitempty"`
	Name       string         `json:"name,omitempty"`
	Network    string         `json:"network,omitempty"`
	Subnetwork string         `json:"subnetwork,omitempty"`
	IP         string         `json:"networkIP,omitempty"`
	NICType    string         `json:"nicType,omitempty"`
	StackType  string         `json:"stackType,omitempty"`
	Access     []accessConfig `json:"accessConfigs,omitempty"`
}

type accessConfig struct {
	Kind  string `json:"kind,omitempty"`
	Name  string `json:"name,omitempty"`
	Type  string `json:"type,omitempty"`
	NatIP string `json:"natIP,omitempty"`
	Tier  string `json:"networkTier,omitempty"`
}

type serviceAccount struct {
	Email  string   `json:"email"`
	Scopes []string `json:"scopes,omitempty"`
}

type scheduling struct {
	OnHostMaintenance string    `json:"onHostMaintenance,omitempty"`
	AutomaticRestart  *bool     `json:"automaticRestart,omitempty"`
	Preemptible       bool      `json:"preemptible"`
	Model             string    `json:"provisioningModel,omitempty"`
	Action            string    `json:"instanceTerminationAction,omitempty"`
	MaxRun            *duration `json:"maxRunDuration,omitempty"`
}

type affinity struct {
	Type   string   `json:"consumeReservationType,omitempty"`
	Key    string   `json:"key,omitempty"`
	Values []string `json:"values,omitempty"`
}

type features struct {
	ThreadsPerCore int `json:"threadsPerCore,omitempty"`
}

type vmBody struct {
	header
	properties
	DeletionProtection bool `json:"deletionProtection"`
	Params             struct {
		ValidFor *duration `json:"requestValidForDuration"`
	} `json:"params,omitzero"`

	Status         string         `json:"status,omitempty"`
	LastStart      string         `json:"lastStartTimestamp,omitempty"`
	LastStop       string         `json:"lastStopTimestamp,omitempty"`
	ResourceStatus resourceStatus `json:"resourceStatus"`
}

type resourceStatus struct {
	Scheduling struct {
		Termination string `json:"terminationTimestamp"`
	} `json:"scheduling,omitzero"`
	Shutdown struct {
		StopState   string `json:"stopState"`
		TargetState string `json:"targetState"`
	} `json:"shutdownDetails,omitzero"`
	Reservation struct {
		Consumed string `json:"consumedReservation"`
	} `json:"reservationConsumptionInfo,omitzero"`
	Maintenance *maintenance `json:"upcomingMaintenance,omitempty"`
}

type maintenance struct {
	Type          string   `json:"type"`
	CanReschedule bool     `json:"canReschedule"`
	Start         string   `json:"windowStartTime"`
	End           string   `json:"windowEndTime"`
	LatestStart   string   `json:"latestWindowStartTime"`
	Status        string   `json:"maintenanceStatus"`
	Reasons       []string `json:"maintenanceReasons"`
}
