package capacity

import (
	"fmt"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// room is what an account has left, in the unit of its line.
type room struct {
	line Line
	// region and requests are the Cloud TPU API's other two limits.
	region, requests Cap
	stale            bool
}

type roomKey struct {
	fleet.Source
	Account
}

// remembered works a value out once for each key.
func remembered[K comparable, V any](known map[K]V, key K, find func() V) V {
	value, found := known[key]
	if !found {
		value = find()
		known[key] = value
	}
	return value
}

// roomOf is shared by many options, and its parts by many rooms. Each takes a pass over a project's limits or feeds.
func (f *finder) roomOf(o fleet.Offer) *room {
	ledger := f.Ledgers[o.Source]
	account := ledger.Charged(fleet.Name{Project: o.Project, Zone: o.Zone}, o.Shape, o.Tier, o.Reservation.Calendar)
	return remembered(f.rooms, roomKey{o.Source, account}, func() *room {
		r := &room{line: ledger.Line(account)}
		r.stale = r.line.Stale
		if o.Source != fleet.TPUSource {
			return r
		}
		r.region = remembered(f.regionCaps, account.inRegion(), func() Cap { return ledger.RegionCap(account) })
		r.requests = remembered(f.requestCaps, o.Place, func() Cap { return ledger.RequestCap(o.Project, o.Zone) })
		if r.region.Limit.Known && !r.stale {
			r.stale = remembered(f.staleRegions, o.In(fleet.Region(o.Zone)), func() bool { return ledger.regionStale(account.inRegion()) })
		}
		return r
	})
}

// lack is how far an option is over each limit.
type lack struct{ zone, region, requests int }

func (l lack) any() bool { return l.zone > 0 || l.region > 0 || l.requests > 0 }

func (r *room) zone() Cap { return Cap{r.line.Limit, r.line.Used()} }

func (r *room) lackOf(amount int) lack {
	return lack{r.zone().over(amount), r.region.over(amount), r.requests.over(1)}
}

// over is zero where the limit is not known.
func (c Cap) over(more int) int {
	if !c.Limit.Known {
		return 0
	}
	return max(c.Used+more-c.Limit.Value, 0)
}

func (c Cap) free() int { return max(c.Limit.Value-c.Used, 0) }

// unitsOf is the offer's size as its source's quota counts it.
func unitsOf(o fleet.Offer) int {
	if o.Source == fleet.ComputeSource {
		return o.Shape.Chips
	}
	return o.Shape.Cores
}

const staleReason = "Its data is stale, so what is free now is not known."

func (f *finder) fitQuota(o *Option) {
	r, amount := f.roomOf(o.Offer), unitsOf(o.Offer)
	if r.stale {
		o.Fit, o.Why = FitUnknown, staleReason
		return
	}
	perChip := amount / o.Shape.Chips
	for _, limit := range []Cap{r.zone(), r.region} {
		if free := limit.free() / perChip; limit.Limit.Known && (!o.FreeKnown || free < o.Free) {
			o.Free, o.FreeKnown = free, true
		}
	}
	switch short := r.lackOf(amount); {
	case short.any():
		o.Fit, o.Why = DoesNotFit, r.reason(short, perChip)
		if o.Reclaim = f.fewestToReclaim(o.Offer, r, short); o.Reclaim != nil {
			o.Fit = FitsAfterReclaim
		}
	case !o.FreeKnown:
		o.Fit, o.Why = FitUnknown, "Its quota's limit is not known."
	case r.zone().over(amount+r.line.Stopped()) > 0:
		o.Fit, o.Why = FitUnknown, "It fits unless stopped VMs hold quota, which Google does not say."
	default:
		o.Fit = Fits
	}
}

func (r *room) reason(short lack, perChip int) string {
	limit, place := r.zone(), r.line.Zone
	switch {
	case short.zone == 0 && short.region == 0:
		return fmt.Sprintf("%s allows %s, and has %s.", place, text.Count(r.requests.Limit.Value, "request"), text.Number(r.requests.Used))
	case short.region > short.zone:
		limit, place = r.region, fleet.Region(place)
	}
	if limit.Limit.Value == 0 {
		return fmt.Sprintf("The project has no %s quota for it in %s.", r.line.Pool, place)
	}
	return fmt.Sprintf("The %s quota in %s has %s free of %s.", r.line.Pool, place, text.Count(limit.free()/perChip, "chip"), text.Number(limit.Limit.Value/perChip))
}
