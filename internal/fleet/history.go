package fleet

import (
	"time"

	"tpuboard/internal/text"
)

// Recent is how far back waits and lifetimes are drawn from.
const Recent = 30 * text.Day

// Handover is a change of a resource's owner.
type Handover struct {
	Time     time.Time
	Previous string // as Entry.Owner gave it until then
}

// Gap is a time in which a zone, or with AllZones a project, was not watched.
type Gap struct {
	Place
	Began, Ended time.Time
}

// Run is one stretch of holding hardware that has ended. A machine that is stopped and started has several.
type Run struct {
	Name  Name
	Shape Shape
	Tier  Tier
	Owner string // when it ended
	// Began and Ended bound the time for which it is known to have run. Where one was not witnessed, it ran longer.
	Began, Ended                   time.Time
	BeganWitnessed, EndedWitnessed bool
	Cause                          Cause
}

// Group is what history is summed by. Whatever a price, a grant or a report can tell apart is in it.
type Group struct {
	Place
	Shape Shape
	Tier  Tier
	Owner string
}

// Columns are how a chart cuts up the time until now. Their edges are round times, so that it holds still.
type Columns struct {
	Width time.Duration
	Count int
}

// ChartColumns are those of a day, a week and a month. The store keeps sums for these alone.
func ChartColumns() [3]Columns {
	return [3]Columns{{30 * time.Minute, 48}, {2 * time.Hour, 84}, {8 * time.Hour, 90}}
}

func (c Columns) Length() time.Duration { return c.Width * time.Duration(c.Count) }

// Start is where the first column begins, when the last one holds now.
func (c Columns) Start(now time.Time) time.Time {
	return now.Truncate(c.Width).Add(c.Width - c.Length())
}
