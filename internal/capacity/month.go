package capacity

import (
	"cmp"
	"context"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// MonthReport is a calendar month in UTC, by owner, beside the month before.
type MonthReport struct {
	// UnderWay is set until the month ends. Before then covers only as much time as This, if it has that much.
	UnderWay     bool
	This, Before MonthUsage
	// Owners has everyone of either month, in the order of this one.
	Owners []OwnerChange
}

type MonthUsage struct {
	Usage
	Reservations []ReservationUse
	// AllReservations is their sum.
	AllReservations ReservationUse
}

type OwnerChange struct{ This, Before Use }

// Comparable is false if history begins more than a day into the month before, as that would pass for growth.
func (m MonthReport) Comparable() bool {
	return m.Before.Watched && m.Before.HistoryBegins.Before(m.Before.Period.Start.AddDate(0, 0, 1))
}

// MonthOf is the start of the month that a moment lies in.
func MonthOf(moment time.Time) time.Time {
	year, month, _ := moment.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// LoadMonth takes the start of a month that has begun.
func LoadMonth(ctx context.Context, report *store.Report, start time.Time, prices Prices) (m MonthReport, err error) {
	this, before := Period{Start: start, End: start.AddDate(0, 1, 0)}, Period{Start: start.AddDate(0, -1, 0), End: start}
	if m.UnderWay = report.Now.Before(this.End); m.UnderWay {
		before.End = fleet.Earlier(before.End, before.Start.Add(report.Now.Sub(start)))
	}
	var errBefore error
	m.This, err = loadMonthUsage(ctx, report, UsageQuery{Period: this, By: []Facet{ByOwner}, Charted: true}, prices)
	m.Before, errBefore = loadMonthUsage(ctx, report, UsageQuery{Period: before, By: []Facet{ByOwner}}, prices)
	index := map[string]int{}
	for i, row := range m.This.Rows {
		index[row.Owner], m.Owners = i, append(m.Owners, OwnerChange{This: row.Use})
	}
	for _, row := range m.Before.Rows {
		if i, found := index[row.Owner]; found {
			m.Owners[i].Before = row.Use
		} else if row.Ran() {
			m.Owners = append(m.Owners, OwnerChange{Use{Holder: row.Holder}, row.Use})
		}
	}
	return m, cmp.Or(err, errBefore)
}

func loadMonthUsage(ctx context.Context, report *store.Report, q UsageQuery, prices Prices) (m MonthUsage, err error) {
	if m.Usage, err = LoadUsage(ctx, report, q, prices); err != nil {
		return m, err
	}
	m.Reservations, err = loadReservationUse(ctx, report, m.Period, m.Seen[ByTier][string(fleet.Reserved)])
	for _, r := range m.Reservations {
		m.AllReservations.Reserved += r.Reserved
		m.AllReservations.Used += r.Used
		m.AllReservations.Unmatched += r.Unmatched
	}
	return m, err
}
