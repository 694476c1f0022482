package views

import (
	"context"
	"fmt"
	"math"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Month is the report of a calendar month.
type Month struct {
	capacity.MonthReport
	Start    time.Time
	Projects []string
	Problem  *fleet.Error
}

func (m Month) name() string { return m.Start.Format("January 2006") }

func (m Month) nameBefore() string { return m.Start.AddDate(0, -1, 0).Format("January") }

// comparison says what the month is measured against.
func (m Month) comparison() string {
	this, before := m.This.Period.Length(), m.Before.Period.Length()
	switch {
	case !m.Before.Watched:
		return "There is no history to compare with from the same part of " + m.nameBefore() + "."
	case m.UnderWay && this == before:
		return fmt.Sprintf("The month is under way, so its %s so far are compared with the first %[1]s of %s.", text.Span(this), m.nameBefore())
	case m.UnderWay:
		return fmt.Sprintf("The month is under way. Its %s so far are compared with all %d days of %s.", text.Span(this), before/text.Day, m.nameBefore())
	}
	return fmt.Sprintf("Its %d days are compared with the %d of %s.", this/text.Day, before/text.Day, m.nameBefore())
}

func (m Month) pickers(ctx context.Context) []picker {
	const monthsOffered = 24
	present := capacity.MonthOf(now(ctx))
	months := picker{key: "month", label: "This month"}
	for back := range monthsOffered {
		month := present.AddDate(0, -back, 0)
		months.options = append(months.options, option{month.Format("2006-01"), month.Format("January 2006")})
	}
	if projects := person(ctx).Projects; len(projects) > 1 {
		return []picker{months, {key: "project", label: "Every project", options: plainOptions(projects)}}
	}
	return []picker{months}
}

// rangeURL is a path with the month as its period.
func (m Month) rangeURL(ctx context.Context, path string, keysAndValues ...string) string {
	return usageURL(ctx, path, append(keysAndValues, "month", "", "since", m.Start.Format(time.DateOnly), "until", m.Start.AddDate(0, 1, -1).Format(time.DateOnly))...)
}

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
			{"unpriced", "Paid, with no price known", hours, func(m month) float64 { return m.Total.Unpriced }, all},
			{"cost", "Estimated cost of what has a price", dollars, func(m month) float64 { return knownCost(m.Total.USD, m.Total.Unpriced) }, nil},
		}},
		{"In use and idle", []monthFigure{
			{"in-use", "In use", hours, func(m month) float64 { return measured(m, m.Total.InUse) }, all},
			{"paused", "Short pauses", hours, func(m month) float64 { return measured(m, m.Total.Paused()) }, all},
			{"idle", "Idle", hours, func(m month) float64 { return measured(m, m.Total.Idle) }, all},
			{"unmeasured", "Not measured", hours, func(m month) float64 { return m.Total.Unmeasured() }, all},
			{"idle-cost", "Estimated cost of idle time", dollars, func(m month) float64 { return measured(m, knownCost(m.Total.IdleUSD, m.Total.IdleUnpriced)) }, nil},
		}},
		{"Reservations", []monthFigure{
			{"reserved", "Reserved", hours, reserved, nil},
			{"reserved-used", "Used of that", hours, func(m month) float64 { return knownIf(m.AllReservations.Reserved > 0, m.AllReservations.Used) }, reserved},
		}},
		{"Preemption", []monthFigure{
			{"preemptions", "Number of preemptions", hours, func(m month) float64 { return float64(m.Total.Preemptions) }, nil},
			{"lost", "Lost to preemption", hours, func(m month) float64 { return m.Total.Lost }, nil},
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

func (f monthFigure) in(m capacity.MonthUsage) float64 { return knownIf(m.Watched, f.of(m)) }

func (f monthFigure) text(m capacity.MonthUsage) string {
	if math.IsNaN(f.in(m)) {
		return "–"
	}
	return f.format(f.in(m))
}

func (f monthFigure) share(m capacity.MonthUsage) string {
	if f.whole == nil {
		return ""
	}
	return shareText(f.in(m), f.whole(m))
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
		return "from none"
	case change > 0:
		return "+" + text.Number(int(change)) + "%"
	case change < 0:
		return "−" + text.Number(int(-change)) + "%"
	}
	return "0%"
}
