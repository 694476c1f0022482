package views

import (
	"fmt"
	"math"
	"slices"

	"tpuboard/internal/capacity"
	"tpuboard/internal/text"
)

// monthFigure is a line of the summary. Its functions return NaN for what is not known.
type monthFigure struct {
	id, label string
	format    func(float64) string
	of        func(capacity.MonthUsage) float64
	// whole is what it is a share of, if anything.
	whole func(capacity.MonthUsage) float64
}

type monthSection struct {
	title   string
	figures []monthFigure
}

func (s monthSection) hasShares() bool {
	return slices.ContainsFunc(s.figures, func(f monthFigure) bool { return f.whole != nil })
}

// sections leaves out the figures that are known of neither month, and the sections that have none.
func (m Month) sections() (shown []monthSection) {
	for _, section := range monthSections() {
		section.figures = slices.DeleteFunc(section.figures, func(f monthFigure) bool {
			return math.IsNaN(f.of(m.This)) && (!m.Comparable() || math.IsNaN(f.of(m.Before)))
		})
		if len(section.figures) > 0 {
			shown = append(shown, section)
		}
	}
	return shown
}

func monthSections() []monthSection {
	type month = capacity.MonthUsage
	all := func(m month) float64 { return m.Total.ChipHours }
	reserved := func(m month) float64 { return knownIf(m.AllReservations.Reserved > 0, m.AllReservations.Reserved) }
	measured := func(m month, value float64) float64 { return knownIf(m.Total.Measured > 0, value) }
	return []monthSection{
		{"Funding", []monthFigure{
			{"all", "All chip-hours", hours, all, nil},
			{"granted", "Grant-funded", hours, func(m month) float64 { return m.Total.Granted }, all},
			{"paid", "Paid", hours, func(m month) float64 { return m.Total.Paid() }, all},
			{"unpriced", "Paid, but not in the cost: price unknown", hours, func(m month) float64 { return knownIf(m.Total.Unpriced > 0, m.Total.Unpriced) }, nil},
			{"cost", "Estimated cost", wholeDollars, func(m month) float64 { return knownCost(m.Total.USD, m.Total.Unpriced) }, nil},
		}},
		{"In use and idle", []monthFigure{
			{"in-use", "Chip-hours in use", hours, func(m month) float64 { return measured(m, m.Total.InUse) }, all},
			{"paused", "Short pauses", hours, func(m month) float64 { return measured(m, m.Total.Paused()) }, all},
			{"idle", "Idle", hours, func(m month) float64 { return measured(m, m.Total.Idle) }, all},
			{"unmeasured", "No metrics", hours, func(m month) float64 { return m.Total.Unmeasured() }, all},
			{"idle-cost", "Estimated cost of idle time", wholeDollars, func(m month) float64 { return measured(m, knownCost(m.Total.IdleUSD, m.Total.IdleUnpriced)) }, nil},
		}},
		{"Reservations", []monthFigure{
			{"reserved", "Reserved chip-hours", hours, reserved, nil},
			{"reserved-used", "Used", hours, func(m month) float64 { return knownIf(m.AllReservations.Reserved > 0, m.AllReservations.Used) }, reserved},
			{"reserved-unused", "Unused", hours, func(m month) float64 { return max(reserved(m)-m.AllReservations.Used, 0) }, reserved},
			{"reserved-unmatched", "Used, reservation not seen", hours, func(m month) float64 { return knownIf(showsUnmatched(m), m.AllReservations.Unmatched) }, nil},
		}},
		{"Preemption", []monthFigure{
			{"preemptions", "Number of preemptions", hours, func(m month) float64 { return float64(m.Total.Preemptions) }, nil},
			{"lost", "Chip-hours lost", hours, func(m month) float64 { return m.Total.Lost }, nil},
			{"lost-each", "Chip-hours lost per preemption", hours, func(m month) float64 {
				return knownIf(m.Total.Preemptions > 0, m.Total.Lost/float64(m.Total.Preemptions))
			}, nil},
		}},
	}
}

func knownIf(known bool, value float64) float64 {
	if !known {
		return math.NaN()
	}
	return value
}

func knownCost(usd, unpriced float64) float64 { return knownIf(usd > 0 || unpriced == 0, usd) }

func (f monthFigure) text(m capacity.MonthUsage) string {
	if math.IsNaN(f.of(m)) {
		return "–"
	}
	return f.format(f.of(m))
}

func (f monthFigure) share(m capacity.MonthUsage) string {
	if f.whole == nil {
		return ""
	}
	return shareText(f.of(m), f.whole(m))
}

func shareText(part, whole float64) string {
	if share := 100 * part / whole; !math.IsNaN(share) && !math.IsInf(share, 0) {
		return fmt.Sprintf("%.0f%%", share)
	}
	return ""
}

func changeText(this, before float64) string {
	switch change := math.Round(100 * (this - before) / before); {
	case math.IsNaN(this + before), this < negligible && before < negligible:
		return "–"
	case before < negligible:
		return "new"
	case change > 0:
		return "+" + text.Number(int(change)) + "%"
	case change < 0:
		return "−" + text.Number(int(-change)) + "%"
	}
	return "0%"
}
