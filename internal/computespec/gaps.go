package computespec

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// These lists name what is safe to pass over, so that a setting which is new to us is reported and not dropped.
// A path stands for all that is below it, and path=value for one of Google's defaults.
const (
	// vmCopied is in the spec, or has a gap of its own.
	vmCopied = `machineType labels metadata tags serviceAccounts reservationAffinity advancedMachineFeatures.threadsPerCore
		scheduling.provisioningModel scheduling.preemptible scheduling.maxRunDuration scheduling.instanceTerminationAction
		scheduling.onHostMaintenance disks.boot disks.autoDelete disks.diskSizeGb
		disks.initializeParams.diskSizeGb disks.initializeParams.diskType disks.initializeParams.sourceImage
		networkInterfaces.network networkInterfaces.subnetwork networkInterfaces.accessConfigs.name networkInterfaces.accessConfigs.type`
	// vmReported is what Google says of a VM, which nobody asked for.
	vmReported = `id name zone status statusMessage creationTimestamp lastStartTimestamp lastStopTimestamp lastSuspendedTimestamp
		cpuPlatform resourceStatus satisfiesPzi satisfiesPzs startRestricted labelFingerprint guestAccelerators
		disks.deviceName disks.index disks.interface disks.licenses disks.guestOsFeatures disks.architecture disks.shieldedInstanceInitialState
		networkInterfaces.name networkInterfaces.nicType`
	// vmRunning is chosen by Google for a VM, and is a setting in a template.
	vmRunning  = `disks.source networkInterfaces.networkIP networkInterfaces.accessConfigs.natIP`
	vmDefaults = `disks.mode=READ_WRITE disks.type=PERSISTENT networkInterfaces.stackType=IPV4_ONLY networkInterfaces.accessConfigs.networkTier=PREMIUM
		shieldedInstanceConfig.enableVtpm=true shieldedInstanceConfig.enableIntegrityMonitoring=true
		shieldedInstanceIntegrityPolicy.updateAutoLearnPolicy=true keyRevocationActionType=NONE scheduling.automaticRestart=true`

	groupKnown = `id name zone region creationTimestamp status currentActions instanceGroup instanceTemplate versions baseInstanceName
		targetSize targetSizePolicy resourcePolicies distributionPolicy updatePolicy listManagedInstancesResults standbyPolicy
		satisfiesPzi satisfiesPzs instanceLifecyclePolicy.defaultActionOnFailure=DO_NOTHING instanceLifecyclePolicy.forceUpdateOnRepair
		instanceLifecyclePolicy.onFailedHealthCheck instanceLifecyclePolicy.onRepair`
	policyKnown = `id name region creationTimestamp status resourceStatus
		workloadPolicy.acceleratorTopology workloadPolicy.type=HIGH_THROUGHPUT workloadPolicy.acceleratorTopologyMode=AUTO_CONNECT`
)

type jsonObject = map[string]json.RawMessage

// settingsBeyondSpec names what a VM or a template's properties set and a spec cannot hold.
func settingsBeyondSpec(properties json.RawMessage) []string {
	known := vmCopied + " " + vmReported + " " + vmDefaults
	var vm struct {
		Status     string     `json:"status"`
		Scheduling Scheduling `json:"scheduling"`
	}
	_ = json.Unmarshal(properties, &vm) // it has been read before
	if vm.Status != "" {
		known += " " + vmRunning
	}
	if vm.Scheduling.Preemptible || vm.Scheduling.ProvisioningModel == "SPOT" {
		known += " scheduling.automaticRestart" // which is always off
	}
	return otherSettings("", properties, strings.Fields(known))
}

func groupSettingsBeyondSpec(document json.RawMessage) []string {
	var parts jsonObject
	_ = json.Unmarshal(document, &parts) // it has been read before
	return append(otherSettings("", parts["group"], strings.Fields(groupKnown)), otherSettings("", parts["policy"], strings.Fields(policyKnown))...)
}

// otherSettings reads only the first of a list, as further disks and interfaces have gaps of their own.
func otherSettings(path string, value json.RawMessage, known []string) (paths []string) {
	var (
		object jsonObject
		list   []json.RawMessage
	)
	plain, key := strings.Trim(string(value), `"`), path[strings.LastIndexByte(path, '.')+1:]
	switch {
	case slices.Contains(known, path), slices.Contains(known, path+"="+plain):
	case slices.Contains([]string{"kind", "fingerprint", "selfLink"}, key):
	case plain == "false" && slices.Contains(known, path+"=true"):
		paths = []string{path}
	case slices.Contains([]string{"", "false", "0", "null"}, plain), key == "description" && ActionOf(plain) != "":
	case json.Unmarshal(value, &list) == nil:
		for _, first := range list[:min(len(list), 1)] {
			paths = otherSettings(path, first, known)
		}
	case json.Unmarshal(value, &object) == nil:
		for _, key := range slices.Sorted(maps.Keys(object)) {
			paths = append(paths, otherSettings(strings.TrimPrefix(path+"."+key, "."), object[key], known)...)
		}
	default:
		paths = []string{path}
	}
	return paths
}
