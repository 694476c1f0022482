package sim

import "slices"

type wireNode struct {
	Name                   string            `json:"name,omitempty" output:"true"`
	ID                     int64             `json:"id,string,omitempty" output:"true"`
	CreateTime             timestamp         `json:"createTime,omitzero" output:"true"`
	State                  string            `json:"state,omitempty" output:"true"`
	Health                 string            `json:"health,omitempty" enum:"HEALTH_UNSPECIFIED HEALTHY TIMEOUT UNHEALTHY_TENSORFLOW UNHEALTHY_MAINTENANCE"`
	HealthDescription      string            `json:"healthDescription,omitempty" output:"true"`
	Description            string            `json:"description,omitempty"`
	AcceleratorType        string            `json:"acceleratorType,omitempty"`
	AcceleratorConfig      *wireAccelerator  `json:"acceleratorConfig,omitempty"`
	RuntimeVersion         string            `json:"runtimeVersion,omitempty"`
	Labels                 map[string]string `json:"labels,omitempty"`
	Metadata               map[string]string `json:"metadata,omitempty"`
	Tags                   []string          `json:"tags,omitempty"`
	CIDRBlock              string            `json:"cidrBlock,omitempty"`
	NetworkConfig          *wireNetwork      `json:"networkConfig,omitempty"`
	NetworkConfigs         []wireNetwork     `json:"networkConfigs,omitempty"`
	SchedulingConfig       *wireScheduling   `json:"schedulingConfig,omitempty"`
	ServiceAccount         *wireAccount      `json:"serviceAccount,omitempty"`
	ShieldedInstanceConfig *wireShield       `json:"shieldedInstanceConfig,omitempty"`
	BootDiskConfig         *wireBootDisk     `json:"bootDiskConfig,omitempty"`
	DataDisks              []wireDisk        `json:"dataDisks,omitempty"`
	AutocheckpointEnabled  bool              `json:"autocheckpointEnabled,omitempty" only:"v2alpha1"`
	NetworkEndpoints       []wireEndpoint    `json:"networkEndpoints,omitempty" output:"true"`
	Symptoms               []wireSymptom     `json:"symptoms,omitempty" output:"true"`
	UpcomingMaintenance    *wireMaintenance  `json:"upcomingMaintenance,omitempty" output:"true"`
	QueuedResource         string            `json:"queuedResource,omitempty" output:"true"`
	MultisliceNode         bool              `json:"multisliceNode,omitempty" output:"true"`
	APIVersion             string            `json:"apiVersion,omitempty" output:"true"`
	ProtectionTier         string            `json:"protectionTier,omitempty" output:"true" only:"v2"`
}

type wireAccelerator struct {
	Type     string `json:"type,omitempty" enum:"TYPE_UNSPECIFIED V2 V3 V4 V5LITE_POD V5P V6E"`
	Topology string `json:"topology,omitempty"`
}

type wireNetwork struct {
	Network           string `json:"network,omitempty"`
	Subnetwork        string `json:"subnetwork,omitempty"`
	EnableExternalIPs bool   `json:"enableExternalIps,omitempty"`
	CanIPForward      bool   `json:"canIpForward,omitempty"`
	QueueCount        int    `json:"queueCount,omitempty"`
}

type wireScheduling struct {
	Preemptible          bool      `json:"preemptible,omitempty"`
	Reserved             bool      `json:"reserved,omitempty"`
	Spot                 bool      `json:"spot,omitempty"`
	ReservationName      string    `json:"reservationName,omitempty" only:"v2alpha1"`
	ProvisioningModel    string    `json:"provisioningModel,omitempty" only:"v2alpha1" enum:"PROVISIONING_MODEL_UNSPECIFIED STANDARD SPOT RESERVATION_BOUND"`
	TerminationTimestamp timestamp `json:"terminationTimestamp,omitzero" only:"v2alpha1" output:"true"`
}

type wireAccount struct {
	Email string   `json:"email,omitempty"`
	Scope []string `json:"scope,omitempty"`
}

type wireShield struct {
	EnableSecureBoot bool `json:"enableSecureBoot,omitempty"`
}

type wireBootDisk struct {
	CustomerEncryptionKey     *wireKey `json:"customerEncryptionKey,omitempty"`
	DiskSizeGB                int64    `json:"diskSizeGb,string,omitempty" only:"v2alpha1"`
	SourceImage               string   `json:"sourceImage,omitempty" only:"v2alpha1"`
	ProvisionedIOPS           int64    `json:"provisionedIops,string,omitempty" only:"v2alpha1"`
	ProvisionedThroughput     int64    `json:"provisionedThroughput,string,omitempty" only:"v2alpha1"`
	StoragePool               string   `json:"storagePool,omitempty" only:"v2alpha1"`
	EnableConfidentialCompute bool     `json:"enableConfidentialCompute,omitempty" only:"v2alpha1"`
}

type wireKey struct {
	KMSKeyName string `json:"kmsKeyName,omitempty"`
}

type wireDisk struct {
	SourceDisk string   `json:"sourceDisk,omitempty"`
	Mode       string   `json:"mode,omitempty" enum:"DISK_MODE_UNSPECIFIED READ_WRITE READ_ONLY"`
	WorkerIDs  []string `json:"workerIds,omitempty" only:"v2alpha1"`
}

type wireEndpoint struct {
	IPAddress    string `json:"ipAddress"`
	Port         int    `json:"port"`
	AccessConfig struct {
		ExternalIP string `json:"externalIp,omitempty"`
	} `json:"accessConfig"`
}

type wireSymptom struct {
	CreateTime  timestamp `json:"createTime"`
	SymptomType string    `json:"symptomType"`
	Details     string    `json:"details,omitempty"`
	WorkerID    string    `json:"workerId"`
}

type wireMaintenance struct {
	Type                  string    `json:"type"`
	MaintenanceStatus     string    `json:"maintenanceStatus"`
	CanReschedule         bool      `json:"canReschedule,omitempty"`
	WindowStartTime       timestamp `json:"windowStartTime"`
	WindowEndTime         timestamp `json:"windowEndTime"`
	LatestWindowStartTime timestamp `json:"latestWindowStartTime"`
}

// interfaces returns a worker's network interfaces. It always has one.
func (w *wireNode) interfaces() []wireNetwork {
	if len(w.NetworkConfigs) > 0 {
		return w.NetworkConfigs
	}
	return []wireNetwork{orZero(w.NetworkConfig)}
}

func (w *wireNode) fillBothNetworkFields() {
	w.NetworkConfigs = w.interfaces()
	w.NetworkConfig = &w.NetworkConfigs[0]
}

// in returns the node as a version shows it.
func (w wireNode) in(v version) wireNode {
	if v == alpha {
		w.ProtectionTier = ""
		if w.APIVersion == "V2" { // v2alpha1's enum lacks it.
			w.APIVersion = ""
		}
		return w
	}
	w.AutocheckpointEnabled = false
	w.SchedulingConfig = edited(w.SchedulingConfig, func(c *wireScheduling) {
		*c = wireScheduling{Preemptible: c.Preemptible, Reserved: c.Reserved, Spot: c.Spot}
	})
	w.BootDiskConfig = edited(w.BootDiskConfig, func(c *wireBootDisk) {
		*c = wireBootDisk{CustomerEncryptionKey: c.CustomerEncryptionKey}
	})
	w.DataDisks = slices.Clone(w.DataDisks)
	for i := range w.DataDisks {
		w.DataDisks[i].WorkerIDs = nil
	}
	return w
}
