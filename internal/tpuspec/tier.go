package tpuspec

import (
	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

// TierOf reads the tier of a spec that came from the given version of the API.
func TierOf(spec *Spec, api API) fleet.Tier {
	model := spec.ProvisioningModel
	switch {
	case model == "FLEX_START":
		return fleet.FlexStart
	case spec.Spot != nil, model == "SPOT":
		return fleet.Spot
	case spec.BestEffort != nil:
		return fleet.BestEffort
	case spec.ReservationName != "", model == "RESERVATION_BOUND", spec.Guaranteed != nil && spec.Guaranteed.Reserved:
		return fleet.Reserved
	case spec.Guaranteed != nil:
		return fleet.Guaranteed
	case !isStandardModel(model):
		return fleet.UnknownTier
	}
	if tier := TierOfNode(FirstNode(spec)); tier != fleet.OnDemand {
		return tier
	}
	if api == V2 {
		return fleet.UnknownTier
	}
	return fleet.OnDemand
}

func TierOfNode(node *tpu.Node) fleet.Tier {
	config := node.SchedulingConfig
	switch {
	case config == nil:
		return fleet.OnDemand
	case config.Spot, config.ProvisioningModel == "SPOT":
		return fleet.Spot
	case config.Preemptible:
		return fleet.BestEffort
	case config.Reserved, config.ReservationName != "", config.ProvisioningModel == "RESERVATION_BOUND":
		return fleet.Reserved
	case !isStandardModel(config.ProvisioningModel):
		return fleet.UnknownTier
	}
	return fleet.OnDemand
}

func isStandardModel(model string) bool {
	return model == "" || model == "STANDARD" || model == "PROVISIONING_MODEL_UNSPECIFIED"
}

// IsCalendar reports a spec for a calendar reservation, the only kind that is known to need no quota.
func IsCalendar(spec *Spec) bool {
	return spec.ProvisioningModel == "RESERVATION_BOUND" || IsCalendarNode(FirstNode(spec))
}

func IsCalendarNode(node *tpu.Node) bool {
	return node.SchedulingConfig != nil && node.SchedulingConfig.ProvisioningModel == "RESERVATION_BOUND"
}
