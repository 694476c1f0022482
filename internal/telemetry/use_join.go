package telemetry

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// useLasts is how long after its last period a Use counts as current. That is enough for one read to fail.
const useLasts = 3*fleet.UsePeriod + longestDelay/2

// join works out an entry's use from its workers' series, and adds their day to its history.
func (k *kindUse) join(e *fleet.Entry, workers []worker, old fleet.UseHistory, idleAfter time.Duration) (*fleet.Use, fleet.UseHistory) {
	use := &fleet.Use{AsOf: k.end.Start(), FreshUntil: k.end.Start().Add(useLasts), Workers: make([]fleet.WorkerUse, len(workers))}
	reporters, sum := make([]reporter, len(workers)), 0.0
	began := old.Shrank
	for i, w := range workers {
		reporters[i] = k.tie(w)
		use.Workers[i] = k.latest(&reporters[i])
		use.Missing, sum, began = worse(use.Missing, use.Workers[i].Missing), sum+use.Workers[i].Percent, max(began, w.from)
	}
	whole := !lacksWorkers(e) && e.State.Stage == fleet.Up
	if !whole {
		use.Missing = cmp.Or(use.Missing, fleet.UseShort)
	}
	if k.end <= old.Shrank && sum == 0 {
		use.Missing = cmp.Or(use.Missing, fleet.UseNotRead)
	}
	h := old.Until(k.end)
	h.WatchedFrom = cmp.Or(h.WatchedFrom, k.end)
	for slot := k.end - fleet.SlotsPerDay; slot < k.end; slot++ {
		if slot >= h.First { // it is, unless the clock has been set back
			merge(&h, slot, k.together(reporters, slot, whole, e.Pool, slot < began))
		}
	}
	if h.At(began-1) == 0 { // no quiet stretch reaches into a run from before it
		h.Points[began-1-h.First] = fleet.NoData
	}
	if began > h.Told {
		h.Told = 0
	}
	use.Day = dayOf(e, h, k.end)
	if use.Missing != "" {
		return use, h
	}
	use.Percent = sum / float64(len(workers))
	if quiet := h.QuietUntil(k.end); quiet.From != 0 && sum == 0 {
		use.QuietSince = max(quiet.From, began).Start()
		use.QuietAtLeast = !quiet.AfterUse && quiet.From > began
		if use.AsOf.Sub(use.QuietSince) >= idleAfter {
			use.IdleSince = use.QuietSince
		}
	}
	return use, h
}

// worse is the reason that says most about all of the workers.
func worse(a, b fleet.MissingUse) fleet.MissingUse {
	order := []fleet.MissingUse{"", fleet.UseSilent, fleet.UseUnmatched, fleet.UseNoMetric, fleet.UsePartial, fleet.UseNotRead}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// together is the mean of all workers. If one has no figure and another may have had use, it is maybeUsed.
// A pool's use from before it last changed is that of the VMs that it still has, but their quiet says nothing of those that have left.
func (k *kindUse) together(reporters []reporter, slot fleet.Slot, whole, pool, beforeChange bool) fleet.UsePoint {
	sum, count, doubt := 0, 0, false
	for i := range reporters {
		switch point := k.point(&reporters[i], slot); {
		case point >= 0:
			sum, count = sum+int(point), count+1
		case !pool || slot >= reporters[i].from:
			whole, doubt = false, doubt || point == maybeUsed
		}
	}
	switch {
	case whole && count > 0 && (sum > 0 || !beforeChange):
		return fleet.UsePoint((sum + count - 1) / count)
	case sum > 0 || doubt:
		return maybeUsed
	}
	return fleet.NoData
}

// merge never forgets use, since the machine that showed it may have gone.
func merge(h *fleet.UseHistory, slot fleet.Slot, point fleet.UsePoint) {
	known := &h.Points[slot-h.First]
	switch {
	case point > 0, point == 0 && *known <= 0:
		*known = point
	case point == maybeUsed && *known == 0:
		*known = fleet.NoData
	}
	if (point > 0 || point == maybeUsed) && slot >= h.Told-reread {
		h.Told = 0
	}
}

// dayOf leaves out the earlier runs of a Compute slice, which had other VMs.
func dayOf(e *fleet.Entry, h fleet.UseHistory, end fleet.Slot) []fleet.UsePoint {
	first := end - fleet.SlotsPerDay
	day := h.Between(first, end)
	if e.Name.Collection == fleet.Groups && !e.Pool && len(e.Nodes) > 0 {
		oldest := slices.MinFunc(e.Nodes, func(a, b *fleet.Entry) int { return a.CreateTime.Compare(b.CreateTime) })
		for i := range min(fleet.SlotFrom(oldest.CreateTime)-first, fleet.SlotsPerDay) {
			day[i] = fleet.NoData
		}
	}
	return day
}

// tell returns the news that an entry has turned idle, once for each stretch. What was idle before its use was first read is no news.
func tell(e *fleet.Entry, use *fleet.Use, h *fleet.UseHistory, idleAfter time.Duration) *fleet.Announcement {
	if use.IdleSince.IsZero() || h.Told != 0 {
		return nil
	}
	h.Told = fleet.SlotAt(use.AsOf)
	if !use.IdleSince.Add(idleAfter).After(h.WatchedFrom.Start()) {
		return nil
	}
	return fleet.Announce(fleet.TopicIdle, e, "is idle: no worker has used its chips since "+text.UTCText(use.IdleSince))
}

// addUnmatched adds the reporting series that no worker has been tied to, by zone.
func (k *kindUse) addUnmatched(zones map[string]fleet.UnmatchedUse) {
	if k.partial() {
		return
	}
	for key, l := range k.tensorCore.lines {
		point := k.tensorCore.at(l, k.end-1)
		if l.claimed != 0 || point < 0 {
			continue
		}
		point = max(point, k.dutyCycle.at(k.dutyCycle.lines[key], k.end-1))
		total := zones[key.location]
		total.Zone, total.AsOf, total.FreshUntil = key.location, k.end.Start(), k.end.Start().Add(useLasts)
		total.Workers, total.Busy, total.Percent = total.Workers+1, total.Busy+fleet.CountTrue(point > 0), total.Percent+float64(point)
		zones[key.location] = total
	}
}

func (p *projectUse) unmatched() (totals []fleet.UnmatchedUse) {
	zones := map[string]fleet.UnmatchedUse{}
	for kind := range p.kinds {
		p.kinds[kind].addUnmatched(zones)
	}
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		if total := zones[zone]; p.Store.Scope().Covers(p.project, zone) {
			total.Percent = math.Ceil(total.Percent / float64(total.Workers))
			totals = append(totals, total)
		}
	}
	return totals
}
