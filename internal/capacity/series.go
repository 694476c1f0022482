package capacity

import (
	"time"

	"tpuboard/internal/fleet"
)

// Bucket is one column of a chart. Its chips are means over the time that each zone was watched.
type Bucket struct {
	Period
	Running, Waiting, Dead float64
	Preemptions            int
	// Gap is set when no zone was watched, and Partial when some zone was for less than half of the time.
	Gap, Partial bool
}

// Series cuts the time up to the end of history into buckets. Their edges are round times, so that a chart holds still.
func (h History) Series(width time.Duration, count int) []Bucket {
	start := h.End.Truncate(width).Add(-time.Duration(count-1) * width)
	buckets := make([]Bucket, count)
	for i := range buckets {
		from := start.Add(time.Duration(i) * width)
		buckets[i] = Bucket{Period: Period{from, earlier(from.Add(width), h.End)}, Gap: true}
	}
	watched := map[fleet.Place][]time.Duration{}
	for _, life := range h.Lives {
		at := life.Name.Place()
		if watched[at] == nil {
			watched[at] = h.markWatched(at, buckets)
		}
		for _, s := range h.stays(life) {
			if s.preempted() && !s.End.Before(start) {
				buckets[min(int(s.End.Sub(start)/width), count-1)].Preemptions++
			}
			for _, part := range h.watched(at, s.within(Period{start, h.End})) {
				for i := int(part.Start.Sub(start) / width); i < count && buckets[i].Start.Before(part.End); i++ {
					buckets[i].add(life, s.state, float64(part.within(buckets[i].Period).Length())/float64(watched[at][i]))
				}
			}
		}
	}
	return buckets
}

func (h History) markWatched(at fleet.Place, buckets []Bucket) []time.Duration {
	watched := make([]time.Duration, len(buckets))
	for i := range buckets {
		b := &buckets[i]
		watched[i] = totalLength(h.watched(at, b.Period))
		b.Gap, b.Partial = b.Gap && watched[i] == 0, b.Partial || watched[i] < b.Length()/2
	}
	return watched
}

// add counts chips as the fleet page does: a standalone machine counts only while it runs.
func (b *Bucket) add(life fleet.Life, state fleet.State, share float64) {
	switch chips, phase := share*float64(life.Shape.Chips), state.Phase(); {
	case phase == fleet.Running:
		b.Running += chips
	case life.Name.HasWorkers():
	case phase == fleet.Waiting:
		b.Waiting += chips
	case phase == fleet.Dead:
		b.Dead += chips
	}
}
