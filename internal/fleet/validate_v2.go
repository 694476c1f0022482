package fleet

func NeedsAlpha(what string) *Error {
	return Errorf(Invalid, "%s needs API v2alpha1, and this server runs with --api v2.", what)
}

func (t Tier) NeedsAlpha() bool { return t == FlexStart || t == BestEffort }

// checkV2 names what only v2alpha1 can express, so that none of it is dropped on the way.
func (p *Problems) checkV2(spec *Spec) {
	needs := func(used bool, field Field, what string) {
		if used {
			p.Addf(field, "%v", NeedsAlpha(what))
		}
	}
	needs(spec.ProvisioningModel == "FLEX_START", FieldTier, "Flex-start")
	needs(spec.ProvisioningModel == "RESERVATION_BOUND", FieldTier, "The reservation-bound model")
	needs(spec.BestEffort != nil, FieldTier, "Best effort")
	needs(spec.RunDuration != nil, FieldRunTime, "A run time")
	for _, nodeSpec := range NodeSpecs(spec) {
		needs(nodeSpec.MultiNodeParams != nil && nodeSpec.MultiNodeParams.WorkloadType != "", FieldWorkload, "A workload type")
		node := nodeSpec.Node
		if node == nil {
			continue
		}
		needs(node.AutocheckpointEnabled, FieldCheckpoint, "Autocheckpoint")
		for _, disk := range present(node.DataDisks) {
			needs(len(disk.WorkerIds) > 0, FieldDataDisks, "A disk for chosen workers")
		}
		if config := node.SchedulingConfig; config != nil {
			needs(config.ReservationName != "" || config.ProvisioningModel != "", FieldTier, "A node's own reservation or provisioning model")
		}
		if boot := node.BootDiskConfig; boot != nil {
			needs(boot.DiskSizeGb != 0, FieldBootSize, "A boot disk size")
			needs(boot.SourceImage != "", FieldBootImage, "A boot image")
			needs(boot.ProvisionedIops != 0, FieldBootIOPS, "Provisioned IOPS")
			needs(boot.ProvisionedThroughput != 0, FieldBootSpeed, "Provisioned throughput")
			needs(boot.StoragePool != "", FieldBootPool, "A storage pool")
			needs(boot.EnableConfidentialCompute, FieldBootPrivate, "A confidential boot disk")
		}
	}
}
