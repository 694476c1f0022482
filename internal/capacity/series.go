package capacity

import (
	"context"
	"errors"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// Bucket is one column of a chart. Its chips are means over the time that each zone was watched.
type Bucket struct {
	Period
	Running, Waiting, Dead float64
	Preemptions            int
	// Gap is set when no zone was watched, and Partial when some zone was for less than half of the time.
	Gap, Partial bool
}

// Series cuts the time up to now into buckets.
func Series(ctx context.Context, report *store.Report, columns fleet.Columns) ([]Bucket, error) {
	start := columns.Start(report.Now)
	sums, errSums := report.Chart(ctx, columns)
	places, errPlaces := placesSince(ctx, report, start)
	buckets := make([]Bucket, columns.Count)
	for i := range buckets {
		from := start.Add(time.Duration(i) * columns.Width)
		b := &buckets[i]
		b.Period, b.Gap = Period{Start: from, End: fleet.Earlier(from.Add(columns.Width), report.Now)}, true
		// A column's sums cannot be split, so one that begins before the pruned history ends counts as unwatched.
		if from.Before(report.PrunedBefore()) {
			continue
		}
		for _, place := range places {
			var sum store.ChartSum
			if sums[place] != nil {
				sum = sums[place][i]
			}
			b.add(sum, report.Gaps(place).CutFrom(b.Period).Length())
		}
	}
	return buckets, errors.Join(errSums, errPlaces)
}

// add takes one zone's sum, and how long that zone was watched.
func (b *Bucket) add(sum store.ChartSum, watched time.Duration) {
	b.Gap, b.Partial = b.Gap && watched == 0, b.Partial || watched < b.Length()/2
	b.Preemptions += sum.Preemptions
	if seconds := watched.Seconds(); seconds > 0 {
		b.Running += sum.Running / seconds
		b.Waiting += sum.Waiting / seconds
		b.Dead += sum.Dead / seconds
	}
}
