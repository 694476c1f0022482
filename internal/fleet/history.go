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

// ReservationTerm is a time for which a reservation was listed with one size and state.
type ReservationTerm struct {
	Place
	Period
	Reservation Reservation
}
