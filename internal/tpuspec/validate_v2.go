package tpuspec

import "tpuboard/internal/fleet"

func NeedsAlpha(what string) *fleet.Error {
	return fleet.Errorf(fleet.Invalid, "%s needs API v2alpha1, and this server runs with --api v2.", what)
}

func TierNeedsAlpha(t fleet.Tier) bool { return t == fleet.FlexStart || t == fleet.BestEffort }

// checkV2 names what only v2alpha1 can express, so that none of it is dropped on the way.
func (p *checker) checkV2(spec *Spec) {
	needs := func(used bool, field fleet.Field, what string) {
		if used {
			p.Addf(field, "%v", NeedsAlpha(what))
		}
	}
	needs(spec.ProvisioningModel == "FLEX_START", fleet.FieldTier, "Flex-start")
	needs(spec.ProvisioningModel == "RESERVATION_BOUND", fleet.FieldTier, "The reservation-bound model")
	needs(spec.BestEffort != nil, fleet.FieldTier, "Best effort")
	needs(spec.RunDuration != nil, fleet.FieldRunTime, "A run time")
	for _, nodeSpec := range NodeSpecs(spec) {
		needs(nodeSpec.MultiNodeParams != nil && nodeSpec.MultiNodeParams.WorkloadType != "", fleet.FieldWorkload, "A workload type")
		node := nodeSpec.Node
		if node == nil {
			continue
		}
		needs(node.AutocheckpointEnabled, fleet.FieldCheckpoint, "Autocheckpoint")
		for _, disk := range Present(node.DataDisks) {
			needs(len(disk.WorkerIds) > 0, fleet.FieldDataDisks, "A disk for chosen workers")
		}
		if config := node.SchedulingConfig; config != nil {
			needs(config.ReservationName != "" || config.ProvisioningModel != "", fleet.FieldTier, "A node's own reservation or provisioning model")
		}
		if boot := node.BootDiskConfig; boot != nil {
			needs(boot.DiskSizeGb != 0, fleet.FieldBootSize, "A boot disk size")
			needs(boot.SourceImage != "", fleet.FieldBootImage, "A boot image")
			needs(boot.ProvisionedIops != 0, fleet.FieldBootIOPS, "Provisioned IOPS")
			needs(boot.ProvisionedThroughput != 0, fleet.FieldBootSpeed, "Provisioned throughput")
			needs(boot.StoragePool != "", fleet.FieldBootPool, "A storage pool")
			needs(boot.EnableConfidentialCompute, fleet.FieldBootPrivate, "A confidential boot disk")
		}
	}
}
