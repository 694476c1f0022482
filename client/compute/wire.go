package compute

// These types have only the fields that tpuboard reads. A test holds them to Google's discovery document.

// properties are what a VM and a template have in common.
type properties struct {
	MachineType         string            `json:"machineType"`
	Labels              map[string]string `json:"labels"`
	Metadata            metadata          `json:"metadata"`
	Scheduling          scheduling        `json:"scheduling"`
	ReservationAffinity struct {
		ConsumeReservationType string   `json:"consumeReservationType"`
		Values                 []string `json:"values"`
	} `json:"reservationAffinity"`
}

type metadata struct {
	Items []metadataItem `json:"items"`
}

type metadataItem struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func (m metadata) value(key string) string {
	for _, item := range m.Items {
		if item.Key == key {
			return item.Value
		}
	}
	return ""
}

type scheduling struct {
	ProvisioningModel         string   `json:"provisioningModel"`
	Preemptible               bool     `json:"preemptible"`
	MaxRunDuration            duration `json:"maxRunDuration"`
	InstanceTerminationAction string   `json:"instanceTerminationAction"`
	TerminationTime           string   `json:"terminationTime"`
}

type duration struct {
	Seconds string `json:"seconds"`
}

type instance struct {
	properties
	ID                 string `json:"id"`
	Name               string `json:"name"`
	Zone               string `json:"zone"`
	Status             string `json:"status"`
	CreationTimestamp  string `json:"creationTimestamp"`
	LastStartTimestamp string `json:"lastStartTimestamp"`
	NetworkInterfaces  []struct {
		NetworkIP     string `json:"networkIP"`
		AccessConfigs []struct {
			NatIP string `json:"natIP"`
		} `json:"accessConfigs"`
	} `json:"networkInterfaces"`
	ResourceStatus struct {
		Scheduling struct {
			TerminationTimestamp string `json:"terminationTimestamp"`
		} `json:"scheduling"`
		ShutdownDetails struct {
			TargetState string `json:"targetState"`
		} `json:"shutdownDetails"`
		UpcomingMaintenance upcomingMaintenance `json:"upcomingMaintenance"`
	} `json:"resourceStatus"`
}

type upcomingMaintenance struct {
	Type                  string `json:"type"`
	MaintenanceStatus     string `json:"maintenanceStatus"`
	CanReschedule         bool   `json:"canReschedule"`
	WindowStartTime       string `json:"windowStartTime"`
	LatestWindowStartTime string `json:"latestWindowStartTime"`
	WindowEndTime         string `json:"windowEndTime"`
}

// group is a managed instance group. It has a zone or a region.
type group struct {
	ID                string `json:"id"`
	Name              string `json:"name"`
	Zone              string `json:"zone"`
	Region            string `json:"region"`
	CreationTimestamp string `json:"creationTimestamp"`
	InstanceTemplate  string `json:"instanceTemplate"`
	Versions          []struct {
		InstanceTemplate string `json:"instanceTemplate"`
	} `json:"versions"`
	TargetSize       int `json:"targetSize"`
	TargetSizePolicy struct {
		Mode string `json:"mode"`
	} `json:"targetSizePolicy"`
	ResourcePolicies struct {
		WorkloadPolicy string `json:"workloadPolicy"`
	} `json:"resourcePolicies"`
	DistributionPolicy struct {
		Zones []struct {
			Zone string `json:"zone"`
		} `json:"zones"`
	} `json:"distributionPolicy"`
	CurrentActions struct {
		Creating               int `json:"creating"`
		CreatingWithoutRetries int `json:"creatingWithoutRetries"`
		Deleting               int `json:"deleting"`
	} `json:"currentActions"`
	Status groupStatus `json:"status"`
}

type groupStatus struct {
	IsStable                     bool              `json:"isStable"`
	AppliedAcceleratorTopologies []appliedTopology `json:"appliedAcceleratorTopologies"`
	// CurrentInstanceStatuses counts VMs by their status in camel case. Only a group of TPUs has it.
	CurrentInstanceStatuses map[string]int `json:"currentInstanceStatuses"`
	BulkInstanceOperation   struct {
		InProgress        bool `json:"inProgress"`
		LastProgressCheck struct {
			Error errorList `json:"error"`
		} `json:"lastProgressCheck"`
	} `json:"bulkInstanceOperation"`
}

type appliedTopology struct {
	AcceleratorTopology string `json:"acceleratorTopology"`
	State               string `json:"state"`
	StateDetails        struct {
		Error errorList `json:"error"`
	} `json:"stateDetails"`
}

type template struct {
	ID                string     `json:"id"`
	SelfLink          string     `json:"selfLink"`
	CreationTimestamp string     `json:"creationTimestamp"`
	Description       string     `json:"description"`
	Properties        properties `json:"properties"`
}

type policy struct {
	ID                string `json:"id"`
	SelfLink          string `json:"selfLink"`
	CreationTimestamp string `json:"creationTimestamp"`
	Description       string `json:"description"`
	WorkloadPolicy    struct {
		AcceleratorTopology string `json:"acceleratorTopology"`
	} `json:"workloadPolicy"`
}

type managedInstance struct {
	Instance string `json:"instance"`
}

type resizeRequest struct {
	Name                 string   `json:"name"`
	State                string   `json:"state"`
	CreationTimestamp    string   `json:"creationTimestamp"`
	ResizeBy             int      `json:"resizeBy"`
	RequestedRunDuration duration `json:"requestedRunDuration"`
	Status               struct {
		Error       errorList `json:"error"`
		LastAttempt struct {
			Error errorList `json:"error"`
		} `json:"lastAttempt"`
	} `json:"status"`
}

// warning says why a list, or one zone's part of it, has no items or lacks some.
type warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Data    []struct {
		Key   string `json:"key"`
		Value string `json:"value"`
	} `json:"data"`
}
