package sim

import (
	"cmp"
	"fmt"
	"strings"
)

func (s *Sim) encodeNode(n *node, v version) []byte {
	if n.cache[v] != nil {
		return n.cache[v]
	}
	w := n.specWithDefaults()
	w.Name, w.ID, w.CreateTime, w.State = n.name(), n.uid, timestamp{n.created}, n.state
	w.Health, w.HealthDescription = n.health, n.healthDescription
	if w.Health == healthy && s.quirks.OmitHealth {
		w.Health = ""
	}
	if s.quirks.BothNetworkFields {
		w.fillBothNetworkFields()
	}
	w.Symptoms, w.UpcomingMaintenance = n.symptoms, n.maintenance
	w.APIVersion, w.ProtectionTier = "V2", "STANDARD"
	if n.madeIn == alpha {
		w.APIVersion = "V2_ALPHA1"
	}
	if n.state != stateCreating {
		w.NetworkEndpoints = n.endpoints()
	}
	if r := n.request; r != nil {
		w.QueuedResource, w.MultisliceNode = r.numberedName(), len(r.nodeIDs) > 1
		if s.quirks.NodeLinkUsesID {
			w.QueuedResource = r.name()
		}
	}
	n.cache[v] = encode(w.in(v))
	return n.cache[v]
}

// specWithDefaults fills in what Google fills in.
func (n *node) specWithDefaults() wireNode {
	w, p := n.spec, n.site.project
	w.AcceleratorType, w.AcceleratorConfig = n.shape.name, n.shape.config()
	w.CIDRBlock = cmp.Or(w.CIDRBlock, "10.128.0.0/9")
	w.ShieldedInstanceConfig = cmp.Or(w.ShieldedInstanceConfig, &wireShield{})

	if len(w.NetworkConfigs) == 0 {
		network := orZero(w.NetworkConfig)
		network.Network = qualified("projects/"+p.id+"/global/networks/", network.Network)
		network.Subnetwork = qualified("projects/"+p.id+"/regions/"+n.site.zone.region()+"/subnetworks/", network.Subnetwork)
		w.NetworkConfig = &network
	}

	account := orZero(w.ServiceAccount)
	account.Email = cmp.Or(account.Email, p.number+"-compute@developer.gserviceaccount.com")
	if len(account.Scope) == 0 {
		account.Scope = []string{"https://www.googleapis.com/auth/cloud-platform"}
	}
	w.ServiceAccount = &account

	scheduling := orZero(w.SchedulingConfig)
	scheduling.Spot, scheduling.Preemptible, scheduling.Reserved = n.tier == tierSpot, n.tier == tierBestEffort, n.tier.reserved()
	scheduling.TerminationTimestamp = timestamp{n.ends}
	w.SchedulingConfig = &scheduling
	return w
}

func qualified(parent, name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	return parent + cmp.Or(name, "default")
}

// endpoints has an entry for each interface of each worker, worker by worker. It takes external addresses
// from the documentation ranges, so none can reach a real host. They repeat in a large fleet.
func (n *node) endpoints() []wireEndpoint {
	interfaces := n.spec.interfaces()
	ranges := [...]string{"203.0.113", "198.51.100", "192.0.2"}
	endpoints := make([]wireEndpoint, n.shape.workers*len(interfaces))
	for i := range endpoints {
		subnet, host := (n.address+i)/250, (n.address+i)%250+2
		endpoints[i] = wireEndpoint{IPAddress: fmt.Sprintf("10.%d.%d.%d", 128+subnet/256%128, subnet%256, host), Port: 8470}
		if interfaces[i%len(interfaces)].EnableExternalIPs && n.state != stateStopped {
			endpoints[i].AccessConfig.ExternalIP = fmt.Sprintf("%s.%d", ranges[subnet%len(ranges)], host)
		}
	}
	return endpoints
}
