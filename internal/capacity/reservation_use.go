package capacity

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// ReservationUse is the reservations of one generation in one place, in chip-hours. A request need not name the one that it draws on.
type ReservationUse struct {
	fleet.Place
	Family string
	IDs    []string
	// Used ran in the reserved tier while a reservation was listed there. Unmatched ran while none was, as on one shared by another project.
	Reserved, Used, Unmatched float64

	listed []Period
}

// loadReservationUse is told whether anything ran in the reserved tier, as most labs need no second pass over the period.
func loadReservationUse(ctx context.Context, report *store.Report, period Period, anyRan bool) ([]ReservationUse, error) {
	terms, err := report.ReservationTerms(ctx, period)
	if err != nil {
		return nil, err
	}
	var all []ReservationUse
	useOf := func(place fleet.Place, family string) *ReservationUse {
		i := slices.IndexFunc(all, func(u ReservationUse) bool { return u.Place == place && u.Family == family })
		if i < 0 {
			i, all = len(all), append(all, ReservationUse{Place: place, Family: family})
		}
		return &all[i]
	}
	cuts := []time.Time{period.Start, period.End}
	for _, term := range terms {
		if family, chips := readyChips(term.Reservation); chips > 0 {
			use := useOf(term.Place, family)
			use.IDs = slices.Compact(slices.Sorted(slices.Values(append(use.IDs, term.Reservation.ID))))
			use.Reserved += float64(chips) * term.Length().Hours()
			use.listed, cuts = append(use.listed, term.Period), append(cuts, term.Start, term.End)
		}
	}
	var sums map[fleet.Group][]fleet.SpanSums
	pieces := between(cuts)
	if anyRan {
		sums, err = report.Sums(ctx, pieces...)
	}
	for g, byPiece := range sums {
		for i, sum := range byPiece {
			if chipHours := sum.Hours(fleet.SpanRunning) * float64(g.Shape.Chips); g.Tier == fleet.Reserved && chipHours > 0 {
				useOf(g.Place, g.Shape.Family).add(chipHours, pieces[i])
			}
		}
	}
	slices.SortFunc(all, func(a, b ReservationUse) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Family, b.Family), cmp.Compare(a.Source, b.Source))
	})
	return all, err
}

func (u *ReservationUse) add(chipHours float64, in Period) {
	if slices.ContainsFunc(u.listed, func(listed Period) bool { return !listed.Within(in).Empty() }) {
		u.Used += chipHours
	} else {
		u.Unmatched += chipHours
	}
}

// readyChips is zero for a reservation that cannot be drawn on, or whose generation is new to us.
func readyChips(r fleet.Reservation) (family string, chips int) {
	of, known := fleet.FindAnyFamily(Generation(r.Type).Name)
	if !known || !isReady(r) {
		return "", 0
	}
	return of.Name, Reservation{Reservation: r}.Chips(r.Size)
}

// between are the periods from each moment to the next.
func between(moments []time.Time) (periods []Period) {
	slices.SortFunc(moments, time.Time.Compare)
	moments = slices.CompactFunc(moments, time.Time.Equal)
	for i := 1; i < len(moments); i++ {
		periods = append(periods, Period{Start: moments[i-1], End: moments[i]})
	}
	return periods
}
