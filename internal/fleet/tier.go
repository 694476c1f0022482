package fleet

import tpu "google.golang.org/api/tpu/v2alpha1"

// Tier is how hardware is paid for and how firmly it is held.
type Tier string

const (
	OnDemand    Tier = "on-demand"
	Spot        Tier = "spot"
	BestEffort  Tier = "best-effort"
	Guaranteed  Tier = "guaranteed"
	Reserved    Tier = "reserved"
	FlexStart   Tier = "flex-start"
	UnknownTier Tier = "unknown"
)

// Tiers are those that a request can ask for.
func Tiers() []Tier { return []Tier{OnDemand, Spot, FlexStart, Reserved, Guaranteed, BestEffort} }

func (t Tier) Label() string {
	if t == FlexStart {
		return "Flex-start"
	}
	return Sentence(string(t))
}

func (t Tier) Meaning() string {
	switch t {
	case OnDemand:
		return "Full price, and yours until you delete it."
	case Spot:
		return "Cheaper, but Google can take it back at any time."
	case BestEffort:
		return "The older preemptible tier. Google can take it back at any time."
	case Guaranteed:
		return "Granted only when Google can hold it for a minimum time."
	case Reserved:
		return "Drawn from a reservation."
	case FlexStart:
		return "Cheaper, for a fixed run time of up to 7 days."
	default:
		return "API v2 does not tell on demand from flex-start or best effort."
	}
}

// TierOf reads the tier of a spec that came from the given version of the API.
func TierOf(spec *Spec, api API) Tier {
	model := spec.ProvisioningModel
	switch {
	case model == "FLEX_START":
		return FlexStart
	case spec.Spot != nil, model == "SPOT":
		return Spot
	case spec.BestEffort != nil:
		return BestEffort
	case spec.ReservationName != "", model == "RESERVATION_BOUND", spec.Guaranteed != nil && spec.Guaranteed.Reserved:
		return Reserved
	case spec.Guaranteed != nil:
		return Guaranteed
	case !isStandardModel(model):
		return UnknownTier
	}
	if tier := tierOfNode(FirstNode(spec)); tier != OnDemand {
		return tier
	}
	if api == V2 {
		return UnknownTier
	}
	return OnDemand
}

func tierOfNode(node *tpu.Node) Tier {
	config := node.SchedulingConfig
	switch {
	case config == nil:
		return OnDemand
	case config.Spot, config.ProvisioningModel == "SPOT":
		return Spot
	case config.Preemptible:
		return BestEffort
	case config.Reserved, config.ReservationName != "", config.ProvisioningModel == "RESERVATION_BOUND":
		return Reserved
	case !isStandardModel(config.ProvisioningModel):
		return UnknownTier
	}
	return OnDemand
}

func isStandardModel(model string) bool {
	return model == "" || model == "STANDARD" || model == "PROVISIONING_MODEL_UNSPECIFIED"
}
