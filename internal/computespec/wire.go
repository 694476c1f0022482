package computespec

// Instance is the body that creates a single VM.
type Instance struct {
	Name string `json:"name"`
	Properties
	Params Params `json:"params,omitzero"`
}

type Params struct {
	RequestValidForDuration *Duration `json:"requestValidForDuration,omitempty"`
}

// Template is the body that creates a slice's instance template.
type Template struct {
	Name        string     `json:"name"`
	Description string     `json:"description,omitempty"`
	Properties  Properties `json:"properties"`
}

// Policy is the body that creates a slice's workload policy.
type Policy struct {
	Name           string         `json:"name"`
	Description    string         `json:"description,omitempty"`
	WorkloadPolicy WorkloadPolicy `json:"workloadPolicy"`
}

type WorkloadPolicy struct {
	Type                string `json:"type"`
	AcceleratorTopology string `json:"acceleratorTopology"`
}

// Group is the body that creates a slice's managed instance group.
type Group struct {
	Name             string `json:"name"`
	Description      string `json:"description,omitempty"`
	TargetSize       int    `json:"targetSize"`
	InstanceTemplate string `json:"instanceTemplate"`
	TargetSizePolicy struct {
		Mode string `json:"mode"`
	} `json:"targetSizePolicy"`
	ResourcePolicies struct {
		WorkloadPolicy string `json:"workloadPolicy"`
	} `json:"resourcePolicies"`
	InstanceLifecyclePolicy struct {
		DefaultActionOnFailure string `json:"defaultActionOnFailure"`
	} `json:"instanceLifecyclePolicy"`
}

// Properties are what a VM and a template have in common.
type Properties struct {
	MachineType             string              `json:"machineType"`
	Disks                   []Disk              `json:"disks"`
	NetworkInterfaces       []NetworkInterface  `json:"networkInterfaces"`
	ServiceAccounts         []ServiceAccount    `json:"serviceAccounts,omitempty"`
	Scheduling              Scheduling          `json:"scheduling"`
	ReservationAffinity     ReservationAffinity `json:"reservationAffinity,omitzero"`
	AdvancedMachineFeatures MachineFeatures     `json:"advancedMachineFeatures,omitzero"`
	Tags                    Tags                `json:"tags,omitzero"`
	Labels                  map[string]string   `json:"labels,omitempty"`
	Metadata                Metadata            `json:"metadata,omitzero"`
}

type Disk struct {
	Boot             bool       `json:"boot"`
	AutoDelete       bool       `json:"autoDelete"`
	InitializeParams DiskParams `json:"initializeParams"`
	// DiskSizeGB is where a VM's reply has the size.
	DiskSizeGB int64 `json:"diskSizeGb,string,omitempty"`
}

type DiskParams struct {
	DiskSizeGB  int64  `json:"diskSizeGb,string"`
	DiskType    string `json:"diskType"`
	SourceImage string `json:"sourceImage"`
}

type NetworkInterface struct {
	Network       string         `json:"network,omitempty"`
	Subnetwork    string         `json:"subnetwork,omitempty"`
	AccessConfigs []AccessConfig `json:"accessConfigs,omitempty"`
}

type AccessConfig struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type ServiceAccount struct {
	Email  string   `json:"email"`
	Scopes []string `json:"scopes"`
}

type Scheduling struct {
	OnHostMaintenance         string    `json:"onHostMaintenance"`
	AutomaticRestart          bool      `json:"automaticRestart"`
	Preemptible               bool      `json:"preemptible,omitempty"`
	ProvisioningModel         string    `json:"provisioningModel,omitempty"`
	InstanceTerminationAction string    `json:"instanceTerminationAction,omitempty"`
	MaxRunDuration            *Duration `json:"maxRunDuration,omitempty"`
}

type Duration struct {
	Seconds int64 `json:"seconds,string"`
}

type ReservationAffinity struct {
	ConsumeReservationType string   `json:"consumeReservationType"`
	Key                    string   `json:"key"`
	Values                 []string `json:"values"`
}

type MachineFeatures struct {
	ThreadsPerCore int `json:"threadsPerCore"`
}

type Tags struct {
	Items []string `json:"items"`
}

type Metadata struct {
	Items []MetadataItem `json:"items"`
}

type MetadataItem struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}
