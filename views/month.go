package views

import (
	"context"
	"fmt"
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
	case !m.Comparable():
		return "There is too little history of " + m.nameBefore() + " to compare with."
	case m.UnderWay && this == before:
		return fmt.Sprintf("The month is under way, so its %s so far are compared with the first %[1]s of %s.", text.Span(this), m.nameBefore())
	case m.UnderWay:
		return fmt.Sprintf("The month is under way. Its %s so far are compared with all %d days of %s.", text.Span(this), before/text.Day, m.nameBefore())
	}
	return fmt.Sprintf("Its %d days are compared with the %d of %s.", this/text.Day, before/text.Day, m.nameBefore())
}

// showsUnmatched ignores the moments between a first read of the fleet and of its reservations.
func showsUnmatched(m capacity.MonthUsage) bool { return m.AllReservations.Unmatched >= 1 }

func (m Month) pickers(ctx context.Context) []picker {
	const monthsOffered = 24
	present := capacity.MonthOf(now(ctx))
	months := picker{key: "month", label: "This month"}
	for back := range monthsOffered {
		month := present.AddDate(0, -back, 0)
		months.options = append(months.options, option{month.Format("2006-01"), month.Format("January 2006")})
	}
	return append([]picker{months}, projectPickers(ctx)...)
}

// rangeURL is a path with the month as its period.
func (m Month) rangeURL(ctx context.Context, path string, keysAndValues ...string) string {
	return usageURL(ctx, path, append(keysAndValues, "month", "", "since", m.Start.Format(time.DateOnly), "until", m.Start.AddDate(0, 1, -1).Format(time.DateOnly))...)
}
