package sim

type tier string

const (
	tierOnDemand   tier = "on-demand"
	tierSpot       tier = "spot"
	tierBestEffort tier = "best-effort"
	tierGuaranteed tier = "guaranteed"
	tierReserved   tier = "reserved"
	tierFlexStart  tier = "flex-start"
	tierCalendar   tier = "calendar" // RESERVATION_BOUND
)

func (t tier) reserved() bool { return t == tierReserved || t == tierCalendar }

func (t tier) quotaPool() string {
	if t == tierSpot || t == tierBestEffort || t == tierFlexStart {
		return poolPreemptible
	}
	return poolOnDemand
}

func (w *wireRequest) tier() tier {
	switch {
	case w.ProvisioningModel == "FLEX_START":
		return tierFlexStart
	case w.Spot != nil || w.ProvisioningModel == "SPOT":
		return tierSpot
	case w.BestEffort != nil:
		return tierBestEffort
	case w.ProvisioningModel == "RESERVATION_BOUND":
		return tierCalendar
	case w.ReservationName != "" || (w.Guaranteed != nil && w.Guaranteed.Reserved):
		return tierReserved
	case w.Guaranteed != nil:
		return tierGuaranteed
	}
	return tierOnDemand
}

func (c wireScheduling) tier() tier {
	switch {
	case c.Spot || c.ProvisioningModel == "SPOT":
		return tierSpot
	case c.Preemptible:
		return tierBestEffort
	case c.ProvisioningModel == "RESERVATION_BOUND":
		return tierCalendar
	case c.Reserved || c.ReservationName != "":
		return tierReserved
	}
	return tierOnDemand
}
