package fleet

import "tpuboard/internal/text"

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
	return text.Sentence(string(t))
}

func (t Tier) Meaning() string {
	switch t {
	case OnDemand:
		return "Full price, and yours until you delete it."
	case Spot:
		return "Cheaper, but Google can preempt it at any time."
	case BestEffort:
		return "The older preemptible tier. Google can preempt it at any time."
	case Guaranteed:
		return "Starts only when Google can hold it for a minimum time."
	case Reserved:
		return "Drawn from a reservation."
	case FlexStart:
		return "Cheaper, for a fixed run time of up to 7 days."
	default:
		return "API v2 does not tell on demand from flex-start or best effort."
	}
}

// Preemptible reports a tier whose hardware Google may take back at any time.
func (t Tier) Preemptible() bool { return t == Spot || t == BestEffort }
