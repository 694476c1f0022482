package gcloud

import "tpuboard/internal/fleet"

// formField is the input of the form that shows a field of the API. A field with none takes its parent's.
func formField(key string) fleet.Field {
	switch key {
	case "name":
		return fleet.FieldID
	case "nodeId", "nodeIdPrefix":
		return fleet.FieldNodeID
	case "multiNodeParams":
		return fleet.FieldSlices
	case "workloadType":
		return fleet.FieldWorkload
	case "acceleratorType":
		return fleet.FieldType
	case "acceleratorConfig":
		return fleet.FieldFamily
	case "topology":
		return fleet.FieldTopology
	case "runtimeVersion":
		return fleet.FieldRuntime
	case "spot", "bestEffort", "guaranteed", "provisioningModel", "schedulingConfig":
		return fleet.FieldTier
	case "reservationName":
		return fleet.FieldReservation
	case "minDuration":
		return fleet.FieldMinDuration
	case "runDuration":
		return fleet.FieldRunTime
	case "validAfterDuration", "validAfterTime", "startTime":
		return fleet.FieldStartAfter
	case "queueingPolicy":
		return fleet.FieldDeadline
	case "description":
		return fleet.FieldDescription
	case "labels":
		return fleet.FieldLabels
	case "metadata":
		return fleet.FieldMetadata
	case "tags":
		return fleet.FieldTags
	case "networkConfig":
		return fleet.FieldNetwork
	case "networkConfigs":
		return fleet.FieldMoreNICs
	case "subnetwork":
		return fleet.FieldSubnetwork
	case "enableExternalIps":
		return fleet.FieldExternalIPs
	case "canIpForward":
		return fleet.FieldIPForward
	case "queueCount":
		return fleet.FieldQueueCount
	case "cidrBlock":
		return fleet.FieldCIDR
	case "serviceAccount":
		return fleet.FieldAccount
	case "scope":
		return fleet.FieldScopes
	case "dataDisks":
		return fleet.FieldDataDisks
	case "diskSizeGb":
		return fleet.FieldBootSize
	case "sourceImage":
		return fleet.FieldBootImage
	case "customerEncryptionKey":
		return fleet.FieldBootKey
	case "provisionedIops":
		return fleet.FieldBootIOPS
	case "provisionedThroughput":
		return fleet.FieldBootSpeed
	case "storagePool":
		return fleet.FieldBootPool
	case "enableConfidentialCompute":
		return fleet.FieldBootPrivate
	case "shieldedInstanceConfig":
		return fleet.FieldSecureBoot
	case "autocheckpointEnabled":
		return fleet.FieldCheckpoint
	}
	return ""
}
