package fleet

import (
	"hash/maphash"
	"time"
)

const (
	// UsePeriod is the time that one point of use covers.
	UsePeriod = 5 * time.Minute
	// DefaultIdleAfter is how long hardware shows no use before it counts as idle, unless the settings say otherwise.
	DefaultIdleAfter = 2 * time.Hour
)

// Use is what Cloud Monitoring says of one running entry that has no parent. It is shared, and never changed.
type Use struct {
	// AsOf is the end of the latest period that was read. After FreshUntil nothing here counts as current.
	AsOf, FreshUntil time.Time
	// Missing is why the use at AsOf is unknown. It is empty when every worker is matched and reporting.
	Missing MissingUse
	// Percent is the mean over the workers at AsOf.
	Percent float64
	// QuietSince is since when every worker has reported, without a gap, and reported no use at all. Otherwise it is zero.
	QuietSince time.Time
	// IdleSince is QuietSince once that is --idle-after before AsOf. Otherwise it is zero.
	IdleSince time.Time
	// QuietAtLeast is set when nothing is known of the period before QuietSince.
	QuietAtLeast bool
	// Day has a point for each period of the 24 hours up to AsOf, oldest first.
	Day     []UsePoint
	Workers []WorkerUse
}

// UsePoint is a whole percentage, which is 0 only for no use at all, or NoData.
type UsePoint int8

const NoData UsePoint = -1

// WorkerUse is one worker's use at AsOf.
type WorkerUse struct {
	Machine Name // a node or a VM
	Worker  int  // its number in the machine
	Percent float64
	Missing MissingUse
}

// MissingUse is why there is no figure.
type MissingUse string

const (
	UseNotRead   MissingUse = "not-read"  // no read has covered this run yet
	UseOutdated  MissingUse = "outdated"  // reads are failing
	UseUnmatched MissingUse = "unmatched" // a worker could not be tied to a series
	UseSilent    MissingUse = "silent"    // a worker has stopped reporting
	UsePartial   MissingUse = "partial"   // Google said that its reply was incomplete
	UseNoMetric  MissingUse = "no-metric" // Google lists no metric of use for this kind of hardware
	UseShort     MissingUse = "short"     // it lacks some of its machines, or is being repaired
)

// MissingAt is empty when the use is known now. It works on a nil Use, as do the methods below.
func (u *Use) MissingAt(now time.Time) MissingUse {
	switch {
	case u == nil:
		return UseNotRead
	case now.After(u.FreshUntil), now.Before(u.AsOf): // the clock may have been set back
		return UseOutdated
	}
	return u.Missing
}

func (u *Use) Known(now time.Time) bool { return u.MissingAt(now) == "" }

// Idle is the one definition of idleness. No data is never idle.
func (u *Use) Idle(now time.Time) bool { return u.Known(now) && !u.IdleSince.IsZero() }

// UnmatchedUse adds up the reporting workers of one zone that are tied to nothing. For GKE, the zone is the cluster's location.
type UnmatchedUse struct {
	Zone             string
	AsOf, FreshUntil time.Time
	Workers, Busy    int
	Percent          float64 // their mean
}

// UseHours divides the time that some hardware has run. Measured less Used and Idle is in pauses shorter than --idle-after.
// Time without data is in none of them.
type UseHours struct{ Measured, Used, Idle float64 }

// RunID tells apart the stretches for which an entry has the same machines, each in one state. A Use holds for only one of them.
func (e *Entry) RunID() (id uint64) {
	for _, part := range append([]*Entry{e}, e.Nodes...) {
		id += maphash.Comparable(runSeed, [2]int64{part.Key, part.StateSince.UnixNano()})
	}
	return id
}

var runSeed = maphash.MakeSeed()
