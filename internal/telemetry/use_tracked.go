package telemetry

import (
	"context"
	"reflect"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// trackedUse is one running entry.
type trackedUse struct {
	entry *fleet.Entry
	run   uint64
	// seen is how far points had arrived when the run was first seen.
	seen    fleet.Slot
	hosts   []*fleet.Hosts
	workers []worker
	history fleet.UseHistory // as stored
	use     *fleet.Use
	// joinedAt is how far the windows had been read when use was worked out. New workers clear it.
	joinedAt [4]fleet.Slot
}

// track follows the fleet: it drops what has stopped, loads the history of what has started, and lists workers again where they may differ.
func (p *projectUse) track(ctx context.Context) error {
	entries, err := p.running(ctx)
	if err != nil {
		return err
	}
	var fresh []int64
	for _, e := range entries {
		if p.tracked[e.Key] == nil {
			fresh = append(fresh, e.Key)
		}
	}
	histories, err := p.Store.LoadUse(ctx, fresh)
	if err != nil {
		return err
	}
	tracked := make(map[int64]*trackedUse, len(entries))
	for _, e := range entries {
		t := p.tracked[e.Key]
		if t == nil {
			t = &trackedUse{history: histories[e.Key]}
		}
		if t.run != e.RunID() {
			t.seen = p.end(p.Store.Now())
		}
		var hosts []*fleet.Hosts
		for _, machine := range machinesOf(e) {
			hosts = append(hosts, p.Store.Hosts(machine.Resource))
		}
		if t.run != e.RunID() || !slices.Equal(hosts, t.hosts) || t.entry.Shape != e.Shape {
			t.run, t.hosts, t.workers, t.joinedAt = e.RunID(), hosts, workersOf(e, hosts), [4]fleet.Slot{}
		}
		t.entry, tracked[e.Key] = e, t
	}
	p.tracked = tracked
	return nil
}

// publish works out the use of each entry for which anything is new, stores it and shows it.
func (p *projectUse) publish(ctx context.Context, now time.Time) (err error) {
	var changes []store.UseChange
	uses, feeds := make(map[*fleet.Entry]*fleet.Use, len(p.tracked)), p.Store.Feeds()
	for _, t := range p.tracked {
		k := &p.kinds[hardwareOf(t.entry)]
		switch read := [4]fleet.Slot{k.end, k.tensorCore.end, k.dutyCycle.end, k.idleDuration.end}; {
		case k.end == 0:
			t.use = t.remembered()
		case read != t.joinedAt:
			t.joinedAt = read
			if change, differs := t.update(k, p.IdleAfter, now, feeds.Stale(t.entry.Name, now)); differs {
				changes = append(changes, change)
			}
		}
		if t.use != nil {
			uses[t.entry] = t.use
		}
	}
	if end := p.end(now); len(changes) > 0 || end != p.saved {
		p.saved = end
		if err = p.Store.SaveUse(ctx, p.project, changes, p.IdleAfter); err != nil {
			p.tracked = nil // so that the next read starts from what was stored
		}
	}
	p.Store.ShowUse(p.project, uses, p.unmatched())
	return err
}

// remembered is what can be shown while no read has worked since the start. It is nil if nothing is stored.
func (t *trackedUse) remembered() *fleet.Use {
	end := t.history.End()
	switch {
	case len(t.history.Points) == 0:
		return nil
	case t.use != nil && t.use.Missing == fleet.UseOutdated:
		return t.use
	}
	return &fleet.Use{AsOf: end.Start(), Missing: fleet.UseOutdated, Day: dayOf(t.entry, t.history, end)}
}

func (t *trackedUse) update(k *kindUse, idleAfter time.Duration, now time.Time, stale bool) (change store.UseChange, differs bool) {
	before := t.history.Until(k.end)
	if t.entry.Pool {
		t.history.CountPool(len(t.workers), now)
	}
	use, h := k.join(t.entry, t.workers, t.history, idleAfter)
	if !stale && use.Idle(now) {
		change.Announcement = tell(t.entry, use, &h, idleAfter)
	}
	if !reflect.DeepEqual(use, t.use) { // pages render again whatever has another Use
		t.use = use
	}
	change.Resource, change.History, t.history = t.entry.Key, h, h
	classesBefore, classes := before.Classes(idleAfter), h.Classes(idleAfter)
	for i := range classes {
		day := h.First.Day() + int64(i)
		if classes[i] != classesBefore[i] || !slices.Equal(h.OfDay(day), before.OfDay(day)) {
			change.Days = append(change.Days, day)
		}
	}
	return change, len(change.Days) > 0 || h.Told != before.Told || h.PoolSize != before.PoolSize
}
