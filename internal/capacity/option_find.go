package capacity

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// Shop is what one source sells in one zone of a project.
type Shop struct {
	fleet.Place
	fleet.Catalogue
}

// LoadShops leaves out zones that are not watched, and projects in which the source is off.
func LoadShops(ctx context.Context, db *store.Store, source fleet.Source, projects []string) (shops []Shop, err error) {
	feeds, scope := db.Feeds(), db.Scope()
	for _, project := range projects {
		if !feeds.Offers(source, project) {
			continue
		}
		catalogues, err := db.Catalogues(ctx, source, project)
		if err != nil {
			return nil, err
		}
		for _, c := range catalogues {
			if place := (fleet.Place{Source: source, Project: project, Zone: c.Zone}); len(c.Types) > 0 && scope.Watches(place) {
				shops = append(shops, Shop{place, c.Catalogue})
			}
		}
	}
	return shops, nil
}

// Market is all that one person's options are made from.
type Market struct {
	Shops           []Shop
	Ledgers         map[fleet.Source]Ledger
	WaitStatsByKind WaitStatsByKind
	Prices          Prices
	Now             time.Time
	// MayAsk and MayDelete say what the person, and this server, can do.
	MayAsk    func(fleet.Offer) bool
	MayDelete func(*fleet.Entry) bool
	// OverLimit says why the person's own limit has no room for an offer. It is empty if it has.
	OverLimit func(fleet.Offer) string
	// WaitsIn is the zone of a request that the options would be added to.
	WaitsIn string
}

// Options are the answer to a wish.
type Options struct {
	All []Option // best first
	// Note says why there are none, why none fits, or why they are larger than the wish.
	Note string
	// Estimating is set until the first estimate of waits is there.
	Estimating bool
}

// Regions are those in which anything is sold, in order.
func (m Market) Regions() (regions []string) {
	for _, shop := range m.Shops {
		regions = append(regions, fleet.Region(shop.Zone))
	}
	slices.SortFunc(regions, text.CompareNatural)
	return slices.Compact(regions)
}

// finder answers one wish.
type finder struct {
	Market
	wish    Wish
	history history
	largest int // in chips, of the wish's families and regions

	sizes        map[string]map[string][]fleet.Shape // by a list of types, then by family
	rooms        map[roomKey]*room
	regionCaps   map[Account]Cap
	requestCaps  map[fleet.Place]Cap
	staleRegions map[fleet.Place]bool
	ended        map[fleet.Place][]*fleet.Entry // by region
}

func (m Market) Options(wish Wish) Options {
	m.Shops = slices.DeleteFunc(slices.Clone(m.Shops), func(shop Shop) bool { return !fleet.Allows(wish.Projects, shop.Project) })
	f := &finder{
		Market: m, wish: wish, history: newHistory(m.WaitStatsByKind), sizes: map[string]map[string][]fleet.Shape{}, rooms: map[roomKey]*room{},
		regionCaps: map[Account]Cap{}, requestCaps: map[fleet.Place]Cap{}, staleRegions: map[fleet.Place]bool{},
	}
	found, options := Options{Estimating: m.WaitStatsByKind == nil}, f.offers(wish.within)
	if len(options) == 0 {
		options = f.offers(wish.nextLarger)
		found.Note = f.note(len(options) > 0)
	}
	found.All = ranked(options)
	found.Note = strings.TrimSpace(found.Note + " " + whyNoneFits(found.All))
	f.suggest(found.All)
	return found
}

// whyNoneFits is empty if any option may fit.
func whyNoneFits(options []Option) string {
	switch {
	case len(options) == 0 || options[0].Fit != DoesNotFit:
		return ""
	case slices.ContainsFunc(options, func(o Option) bool { return !o.OverLimit }):
		return "None of these has room now. Take fewer chips, or allow more generations, tiers or regions."
	}
	return slices.MinFunc(options, func(a, b Option) int { return a.Shape.Chips - b.Shape.Chips }).Why
}

// option reports false for an offer that is not sold, or not to this person.
func (f *finder) option(shop Shop, offer fleet.Offer) (*Option, bool) {
	if !f.sells(shop, offer) || !f.MayAsk(offer) {
		return nil, false
	}
	o := &Option{Offer: offer, Larger: offer.Shape.Chips > f.wish.Chips}
	if offer.Tier == fleet.Reserved {
		f.fitReservation(o, shop)
	} else {
		f.fitQuota(o)
	}
	if why := f.OverLimit(offer); why != "" {
		o.Fit, o.Why, o.Reclaim, o.OverLimit = DoesNotFit, why, nil, true
	}
	if o.Why == "" && needsPermission(offer) && !f.history.hasStarted(offer) {
		o.Why = fmt.Sprintf("Google sells %s %s only to projects that it has allowed to use it.", offer.Tier, offer.Shape.Family)
	}
	o.Wait, o.Lifetime = f.history.typical(offer)
	o.Billing, o.USDPerHour = f.Prices.hourOf(offer, f.Now)
	return o, true
}

func (p Prices) hourOf(o fleet.Offer, now time.Time) (Billing, float64) {
	at := fleet.Name{Project: o.Project, Zone: o.Zone}
	if now.Before(p.grantedUntil(at, o.Shape, o.Tier)) {
		return InGrant, 0
	}
	if o.Tier == fleet.Reserved {
		return Prepaid, 0
	}
	if price, found := p.find(at, o.Shape, o.Tier); found {
		return Billed, price.USD * float64(o.Shape.Chips)
	}
	return Unpriced, 0
}

// note is for a wish that no size lies within.
func (f *finder) note(hasLarger bool) string {
	w := f.wish
	switch {
	case hasLarger && w.Min == w.Chips:
		return fmt.Sprintf("No size has exactly %s, so these are the next larger.", text.Count(w.Chips, "chip"))
	case hasLarger:
		return fmt.Sprintf("No size has from %s to %s, so these are the next larger.", text.Number(w.Min), text.Count(w.Chips, "chip"))
	case len(f.Shops) == 0 && len(w.Projects) > 0:
		return "No zone is known to sell TPUs to you in " + strings.Join(w.Projects, " or ") + "."
	case len(f.Shops) == 0:
		return "No zone is known to sell TPUs in a project where you can create. After a start, reading the zones takes a moment."
	case !slices.ContainsFunc(f.Shops, func(shop Shop) bool { return w.near(shop.Zone) }):
		return fmt.Sprintf("No zone in %s sells TPUs. They are sold in %s.", strings.Join(w.Regions, " or "), text.Listed(f.Regions()))
	case f.largest == 0:
		return "None of these zones sells " + strings.Join(w.Families, " or ") + "."
	case f.largest < w.Min:
		return fmt.Sprintf("The largest slice has %s. Take fewer, or ask for several slices in the full form.", text.Count(f.largest, "chip"))
	}
	return "None of these zones sells that to you in these tiers. Reserved needs a reservation, and flex-start is sold in few zones."
}
