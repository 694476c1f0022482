package autopilot_test

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// leaseOrder is an end that a person set, as the test itself noted it. A zero until is a removal.
type leaseOrder struct{ at, until time.Time }

func (r *rig) randomEnd() time.Time {
	return r.cloud.Now().Add(time.Duration(5+r.random.IntN(100)) * time.Minute)
}

func (r *rig) beginLease(h *history) {
	h.lease = r.lease(author, h.names[0], r.randomEnd().Sub(r.cloud.Now()))
	h.orders = append(h.orders, leaseOrder{r.cloud.Now(), h.lease.Lease.Until})
}

// disturbLease extends or removes a lease, most often when its delete has just been filed.
func (r *rig) disturbLease(h *history) {
	roll := r.random.IntN(100)
	if e := r.entry(h.names[0]); e != nil && e.Action != nil && e.Action.RuleKind == fleet.LeaseRule {
		roll /= 8
	}
	switch {
	case roll < 2 && r.pilot.ExtendLease(r.t.Context(), h.lease.ID, author, len(h.orders)) == nil:
		h.orders = append(h.orders, leaseOrder{r.cloud.Now(), h.orders[len(h.orders)-1].until.Add(fleet.LeaseExtension)})
	case roll == 2 && r.current(h.lease).InForce() && r.pilot.Stop(r.t.Context(), h.lease.ID, author) == nil:
		h.orders = append(h.orders, leaseOrder{at: r.cloud.Now()})
	}
}

// leaseAllows reports whether a delete that reached Google was due by the test's own notes, and came after a warning that still counted.
func (h *history) leaseAllows(c change, told []fleet.Announcement) bool {
	var order leaseOrder
	for _, o := range h.orders {
		if o.at.Before(c.at) {
			order = o
		}
	}
	if order.until.IsZero() || c.at.Before(order.until) || c.paused {
		return false
	}
	return slices.ContainsFunc(told, func(a fleet.Announcement) bool {
		notice, ownShort := c.at.Sub(a.Time), order.until.Sub(order.at) <= time.Hour
		inTime := notice >= 50*time.Minute || ownShort && notice >= 0
		return a.Topic == fleet.TopicLeaseEnding && a.Name.String() == c.name && !a.Time.Before(order.at) && inTime && notice <= 70*time.Minute
	})
}

// judgeLease holds a lease to its other half: it is not forgotten. It reports whether the lease deleted anything.
func (r *rig) judgeLease(h *history) bool {
	name := h.names[0]
	if h.rule.Race.HasWinner() {
		name = h.rule.Race.Winner
	} else if h.rule.Kind == fleet.RaceRule {
		return false
	}
	lease, err := r.db.LatestRule(r.t.Context(), fleet.LeaseRule, name.String())
	must(r.t, err)
	_, foreign := h.foreign[name]
	switch state := r.cloud.State(name.String()); {
	case lease.Reason == fleet.ReasonDeleting && state != "ACTIVE": // Google is still at work on it
	case lease.InForce() && lease.Lease.Late(r.cloud.Now()):
		r.t.Errorf("the lease of %s is stuck: %s", name, lease.Next)
	case !lease.InForce() && state != "" && !foreign && !lease.GaveUp && lease.Reason != fleet.ReasonStopped:
		r.t.Errorf("%s is %s, and its lease was dropped in silence: %s", name, state, lease.Next)
	}
	return lease.Status == fleet.LeaseEnded
}
