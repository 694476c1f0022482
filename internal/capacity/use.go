package capacity

import (
	"slices"

	"tpuboard/internal/fleet"
)

type Use struct {
	Holder
	ChipHours float64
	// USD covers the chip-hours that have a price, and Unpriced is the rest.
	USD, Unpriced float64
	// UnsizedHours are hours of accelerators whose chips are unknown.
	UnsizedHours float64
	// Granted are the chip-hours inside a research grant, which cost nothing.
	Granted float64
	// Measured are the chip-hours whose use is known. Idle are those of them in stretches of no use that lasted for --idle-after.
	Measured, InUse, Idle float64
	// IdleUSD and IdleUnpriced are to Idle what USD and Unpriced are to ChipHours.
	IdleUSD, IdleUnpriced float64
	// MissingPrices are the config entries that would price the unpriced hours.
	MissingPrices []fleet.Price
	Downtime
}

// Downtime is the chip-hours in which chips were wanted or held but did not run. Lost, to preemption, overlaps the other two.
type Downtime struct {
	Waiting, Ended, Lost float64
	Preemptions          int
}

func downtimeOf(sums fleet.SpanSums, shape fleet.Shape) Downtime {
	chips := float64(shape.Chips)
	return Downtime{chips * sums.Hours(fleet.SpanWaiting), chips * sums.Hours(fleet.SpanEnded), chips * sums.Hours(fleet.SpanLost), int(sums[fleet.SpanPreemption])}
}

func (d Downtime) plus(other Downtime) Downtime {
	return Downtime{d.Waiting + other.Waiting, d.Ended + other.Ended, d.Lost + other.Lost, d.Preemptions + other.Preemptions}
}

// Ran is false for a holder that has only waited or ended.
func (u Use) Ran() bool { return u.ChipHours+u.UnsizedHours+u.Measured > 0 }

// Paid are the chip-hours outside any grant, whether or not their price is known.
func (u Use) Paid() float64 { return max(u.ChipHours-u.Granted, 0) }

// Paused are the chip-hours without use, in stretches too short to count as idle.
func (u Use) Paused() float64 { return max(u.Measured-u.InUse-u.Idle, 0) }

func (u Use) Unmeasured() float64 { return max(u.ChipHours-u.Measured, 0) }

func (u *Use) add(other Use) {
	u.ChipHours += other.ChipHours
	u.USD += other.USD
	u.Unpriced += other.Unpriced
	u.UnsizedHours += other.UnsizedHours
	u.Granted += other.Granted
	u.Measured += other.Measured
	u.InUse += other.InUse
	u.Idle += other.Idle
	u.IdleUSD += other.IdleUSD
	u.IdleUnpriced += other.IdleUnpriced
	u.Downtime = u.plus(other.Downtime)
	for _, price := range other.MissingPrices {
		if !slices.Contains(u.MissingPrices, price) {
			u.MissingPrices = append(u.MissingPrices, price)
		}
	}
}
