package capacity

import (
	"fmt"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// reservationsFreshFor is well above the time between two good reads of a zone's reservations.
const reservationsFreshFor = time.Hour

// fitReservation picks the zone's reservation with the most chips free.
func (f *finder) fitReservation(o *Option, shop Shop) {
	for _, r := range shop.Reservations {
		if !f.usable(r, o.Shape.Family) {
			continue
		}
		if free := f.freeIn(r, o.Offer); !o.FreeKnown || free > o.Free {
			o.Reservation, o.Free, o.FreeKnown = r, free, true
		}
	}
	switch r := f.roomOf(o.Offer); {
	case r.stale || f.Now.Sub(shop.ReservationsReadAt) > reservationsFreshFor:
		o.Fit, o.Why, o.Free, o.FreeKnown = FitUnknown, staleReason, 0, false
	case o.Free < o.Shape.Chips:
		size := chipsOf(o.Reservation, o.Reservation.Size, o.Shape)
		o.Fit, o.Why = DoesNotFit, fmt.Sprintf("The reservation %s has %s free of %s.", o.Reservation.ID, text.Count(o.Free, "chip"), text.Number(size))
	default:
		f.fitReservedQuota(o, r)
	}
}

// fitReservedQuota is for an option that its reservation has room for. In the Cloud TPU API some reservations
// draw on on-demand quota as well, and Google does not say which.
func (f *finder) fitReservedQuota(o *Option, r *room) {
	o.Fit = Fits
	short := r.lackOf(o.Shape.Cores)
	if o.Source != fleet.TPUSource || !short.any() {
		return
	}
	perChip := o.Shape.Cores / o.Shape.Chips
	o.Why = r.reason(short, perChip)
	switch o.Reclaim = f.fewestToReclaim(o.Offer, r, short); {
	case o.Reclaim != nil:
		o.Fit = FitsAfterReclaim
	case short.requests > 0:
		o.Fit, o.Why = DoesNotFit, r.reason(lack{requests: short.requests}, perChip)
	default:
		o.Fit, o.Why = FitUnknown, "The reservation has room, but may draw on on-demand quota. "+o.Why
	}
}

func (f *finder) usable(r fleet.Reservation, family string) bool {
	return Generation(r.Type).Name == family && isInForce(r, f.Now)
}

func isInForce(r fleet.Reservation, now time.Time) bool {
	return isReady(r) && r.Size > 0 && (r.End.IsZero() || r.End.After(now))
}

func isReady(r fleet.Reservation) bool {
	return r.State == "" || r.State == "ACTIVE" || r.State == "READY"
}

func chipsOf(r fleet.Reservation, amount int, shape fleet.Shape) int {
	if r.Unit == "CORES" {
		return amount * shape.Chips / shape.Cores
	}
	return amount
}

// freeIn goes by the fleet where that shows more use than Google did, since reservations are read only every few minutes.
func (f *finder) freeIn(r fleet.Reservation, o fleet.Offer) int {
	ledger, held := f.Ledgers[o.Source], 0
	account := ledger.Charged(fleet.Name{Project: o.Project, Zone: o.Zone}, o.Shape, fleet.Reserved, true)
	for _, suffix := range []string{"", "-pod", "-serving"} { // quota splits some families by size, and reservations do not
		account.Family = o.Shape.Family + suffix
		i, listed := ledger.index[account]
		if !listed {
			continue
		}
		for _, e := range slices.Concat(ledger.Lines[i].Running.Entries, ledger.Lines[i].Waiting.Entries) {
			named := fleet.LastSegment(e.Request.Reservation)
			if (e.Name.Zone == o.Zone || e.RunsIn == o.Zone) && (named == r.ID || named == "" || named == "-") {
				held += e.Shape.Chips
			}
		}
	}
	return max(chipsOf(r, r.Size, o.Shape)-max(chipsOf(r, r.Used, o.Shape), held), 0)
}
