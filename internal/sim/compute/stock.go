package compute

import (
	"errors"
	"math"
	"slices"
	"strings"
)

const (
	unlimited = math.MaxInt32

	poolOnDemand    = "on-demand"
	poolPreemptible = "preemptible"
)

// stock is a number of chips: a zone's, a reservation's or a quota's.
type stock struct{ size, used int }

type stockKey struct{ place, family, pool string }

func stockOf(all map[stockKey]*stock, key stockKey) *stock {
	if all[key] == nil {
		all[key] = &stock{size: unlimited}
	}
	return all[key]
}

func (s *stock) fits(chips int) bool { return s == nil || s.used+chips <= s.size }

func (s *stock) use(chips int) {
	if s != nil {
		s.used += chips
	}
}

// SetCapacity sets how many chips of a family a zone has for all projects together, those in use included, apart from the TPU API's.
// The zone offers that family from then on, and what was seeded as waiting for it may be granted. Lowering it evicts nobody.
func (e *Engine) SetCapacity(zone, family string, chips int) error {
	defer e.edit()()
	if _, err := familyNamed(family); err != nil {
		return err
	}
	if !zonePattern.MatchString(zone) || chips < 0 {
		return errors.New("a zone is required, and so is a number of chips, zero or more")
	}
	e.offer(zone, family)
	stockOf(e.capacity, stockKey{place: zone, family: family}).size = chips
	for _, b := range e.waiting {
		b.parked = b.parked && (b.machine.family.name != family || !slices.Contains(b.zones, zone))
	}
	e.grantWaiting()
	return nil
}

// SetQuota sets a project's limit in a region, in chips. The pool is on-demand or preemptible.
func (e *Engine) SetQuota(project, region, family, pool string, chips int) error {
	defer e.edit()()
	if _, err := familyNamed(family); err != nil {
		return err
	}
	switch {
	case !projectPattern.MatchString(project) || !regionPattern.MatchString(region):
		return errors.New("a project id and a region are required")
	case pool != poolOnDemand && pool != poolPreemptible:
		return errors.New("the pool must be on-demand or preemptible")
	case chips < 0:
		return errors.New("a number of chips is required, zero or more")
	}
	stockOf(e.project(project).quotas, stockKey{region, family, pool}).size = chips
	e.grantWaiting()
	return nil
}

// quotaIn returns the quota that a batch draws on in a zone, and its metric. VMs in a reservation need none.
func (b *batch) quotaIn(zone string) (*stock, string) {
	if b.props.reservation() != "" {
		return nil, ""
	}
	f, model := b.machine.family, b.props.Scheduling.Model
	standard := stockOf(b.project.quotas, stockKey{regionOf(zone), f.name, poolOnDemand})
	spot := stockOf(b.project.quotas, stockKey{regionOf(zone), f.name, poolPreemptible})
	// A project that was never given preemptible quota spends its standard quota.
	if (model == modelSpot || model == modelFlex) && (spot.size != unlimited || standard.size == unlimited) {
		return spot, f.spotMetric
	}
	return standard, f.metric
}

// chipsIn returns the stock that a batch takes its chips from in a zone.
func (e *Engine) chipsIn(b *batch, zone string) *stock {
	if b.props.reservation() == "" {
		return stockOf(e.capacity, stockKey{place: zone, family: b.machine.family.name})
	}
	if r, ok := e.reservationOf(b.project, zone, b.props); ok {
		return &r.stock
	}
	return &stock{}
}

// claim takes chips and quota in the first zone that has both, or says why not.
func (e *Engine) claim(b *batch) *Error {
	refusal := waitingForResources()
	for _, zone := range b.zones {
		switch quota, metric := b.quotaIn(zone); {
		case !quota.fits(b.chips()):
			refusal = QuotaExceeded(metric, regionOf(zone), quota.size)
		case !b.parked && e.chipsIn(b, zone).fits(b.chips()):
			e.hold(b, zone)
			return nil
		}
	}
	return refusal
}

func (e *Engine) hold(b *batch, zone string) {
	b.held, b.heldChips = e.chipsIn(b, zone), b.chips()
	b.quota, _ = b.quotaIn(zone)
	b.held.use(b.heldChips)
	b.quota.use(b.heldChips)
	b.blocked = nil
	for _, v := range b.vms {
		e.placeVM(v, b.project.zone(zone))
	}
}

// release gives a batch's chips back, and its quota too unless that is to be kept.
func (e *Engine) release(b *batch, keepQuota bool) {
	b.held.use(-b.heldChips)
	b.held = nil
	if !keepQuota {
		b.quota.use(-b.heldChips)
		b.quota = nil
	}
	e.grantWaiting()
}

// grantWaiting grants in order of arrival, but lets a small batch pass a large one that does not fit.
func (e *Engine) grantWaiting() {
	for _, b := range slices.Clone(e.waiting) {
		if b.parked {
			continue
		}
		b.blocked = e.claim(b)
		if b.blocked == nil {
			e.boot(b)
		}
	}
}

func (e *Engine) leaveQueue(b *batch) {
	if i := slices.Index(e.waiting, b); i >= 0 {
		e.waiting = slices.Delete(e.waiting, i, i+1)
	}
}

// stockout names the other zones of the region that have room, if there are any.
func (e *Engine) stockout(b *batch) *Error {
	zone := b.zones[0]
	refusal := Stockout(b.project.id, zone)
	others := slices.DeleteFunc(e.zonesOf(regionOf(zone)), func(other string) bool {
		return other == zone || !slices.Contains(e.offers[other], b.machine.family.name) || !e.chipsIn(b, other).fits(b.chips())
	})
	if len(others) > 0 {
		refusal.Code = codeWaiting
		refusal.details = []errorDetail{{Info: &errorInfo{"resource_availability", "compute.googleapis.com", map[string]string{
			"zone": zone, "vmType": b.machine.name, "zonesAvailable": strings.Join(others, ","),
		}}}}
	}
	return refusal
}
