package fleet

import (
	"slices"
	"time"

	"tpuboard/internal/text"
)

const (
	// UseDays is how many days of points are kept: today in UTC, and the two before.
	UseDays = 3
	// The bounds of --idle-after. A stretch counts as idle from its start, so that start must still be among the points.
	ShortestIdleAfter = 3 * UsePeriod
	LongestIdleAfter  = (UseDays - 1) * text.Day
)

// UseHistory is what is remembered of one incarnation's use.
type UseHistory struct {
	// Points begin at First, which is the first period of a day.
	First  Slot       `json:"first"`
	Points []UsePoint `json:"-"`
	// Earlier is the quiet stretch that was going on just before First, if any.
	Earlier QuietStretch `json:"earlier,omitzero"`
	// UsedBefore is set if the period before First had use.
	UsedBefore bool `json:"usedBefore,omitempty"`
	// WatchedFrom is the first period that was read as it ended, and not filled in.
	WatchedFrom Slot `json:"watchedFrom"`
	// Told is when its owner needed no more telling that it is idle. Use after that clears it.
	Told Slot `json:"told,omitempty"`
	// PoolSize is how many VMs a pool last ran, and Shrank the first period after it was seen to have fewer.
	PoolSize int  `json:"poolSize,omitempty"`
	Shrank   Slot `json:"shrank,omitempty"`
}

// CountPool notes when VMs leave a pool, since the quiet of the others says nothing of what those did.
func (h *UseHistory) CountPool(size int, now time.Time) {
	if size < h.PoolSize {
		h.Shrank = SlotFrom(now)
	}
	h.PoolSize = size
}

// QuietStretch is a series of periods in which every worker reported no use. The zero value is none.
type QuietStretch struct {
	From Slot `json:"from"`
	// AfterUse is set if the period before it had use, and not just no data.
	AfterUse bool `json:"afterUse,omitempty"`
}

func (h UseHistory) End() Slot { return h.First + Slot(len(h.Points)) }

func (h UseHistory) At(slot Slot) UsePoint {
	if slot < h.First || slot >= h.End() {
		return NoData
	}
	return h.Points[slot-h.First]
}

// Between copies the points from one period up to another.
func (h UseHistory) Between(from, to Slot) []UsePoint {
	points := make([]UsePoint, to-from)
	for i := range points {
		points[i] = h.At(from + Slot(i))
	}
	return points
}

// Until is a copy that reaches at least up to a period, without the days that are then too old.
func (h UseHistory) Until(end Slot) UseHistory {
	end = max(end, h.End())
	next := h
	next.First = max(h.First, Slot((end-1).Day()-UseDays+1)*SlotsPerDay)
	next.Points = h.Between(next.First, end)
	if next.First > h.First {
		next.Earlier, next.UsedBefore = h.QuietUntil(next.First), h.At(next.First-1) > 0
	}
	return next
}

// QuietUntil is the stretch that lasts up to a period, if any.
func (h UseHistory) QuietUntil(end Slot) QuietStretch {
	from := end
	for h.At(from-1) == 0 {
		from--
	}
	switch {
	case from == end:
		return QuietStretch{}
	case from > h.First:
		return QuietStretch{from, h.At(from-1) > 0}
	case h.Earlier.From != 0:
		return h.Earlier
	}
	return QuietStretch{from, h.UsedBefore}
}

// Classes has what each of its days counts as in reports, from the day of First on.
func (h UseHistory) Classes(idleAfter time.Duration) (days [UseDays]DayClasses) {
	class := Unmeasured
	for i, point := range slices.Backward(h.Points) {
		switch end := h.First + Slot(i) + 1; {
		case point == NoData:
			class = Unmeasured
		case point > 0:
			class = InUse
		case class == InPause || class == InIdleStretch: // the same stretch
		case end.Start().Sub(h.QuietUntil(end).From.Start()) >= idleAfter:
			class = InIdleStretch
		default:
			class = InPause
		}
		days[Slot(i)/SlotsPerDay][Slot(i)%SlotsPerDay] = class
	}
	return days
}

// OfDay is the points of a day, with no data for what has yet to come.
func (h UseHistory) OfDay(day int64) []UsePoint {
	return h.Between(Slot(day)*SlotsPerDay, Slot(day+1)*SlotsPerDay)
}
