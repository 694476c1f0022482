package fleet

import "time"

// Life is an incarnation with the events that changed its state, oldest first.
type Life struct {
	*Entry
	Changes   []Event
	Handovers []Handover
}

// Handover is a change of a resource's owner.
type Handover struct {
	ResourceKey int64
	Time        time.Time
	Previous    string // as Entry.Owner gave it until then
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
	Owner string // at the time
	// Began and Ended bound the time for which it is known to have run. Where one was not witnessed, it ran longer.
	Began, Ended                   time.Time
	BeganWitnessed, EndedWitnessed bool
	Cause                          Cause
}
