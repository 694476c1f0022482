package capacity

import (
	"cmp"
	"slices"

	"tpuboard/internal/fleet"
)

// Keeps says why a reclaim leaves one of the line's ended requests alone. It is empty if it does not.
func (l Line) Keeps(ended *fleet.Entry) string {
	switch {
	case l.Stale:
		return "Its zone is stale, so what it is doing now is not known."
	case ended.KeptAlive:
		return "Auto-requeue is on, so it is about to be requeued."
	case ended.HoldsHardware():
		return fleet.StillHasNodes(ended.Name, len(ended.WorkingNodes())).Message
	}
	return ""
}

// canReclaimIn reports whether a reclaim would find anything in an account. An empty Family stands for the whole zone.
func (l Ledger) canReclaimIn(account Account) bool {
	return slices.ContainsFunc(l.Lines, func(line Line) bool {
		covered := line.Account == account || account == Account{Project: line.Project, Zone: line.Zone}
		return covered && slices.ContainsFunc(line.Reclaimable().Entries, func(e *fleet.Entry) bool { return line.Keeps(e) == "" })
	})
}

// fewestToReclaim is nil if reclaiming all that the person may would not be enough. Each limit in turn takes the
// largest requests that count against it, and the narrowest goes first, since what it frees counts for the others too.
func (f *finder) fewestToReclaim(o fleet.Offer, r *room, short lack) (picked []*fleet.Entry) {
	ended := f.reclaimable(o)
	charged := func(e *fleet.Entry) bool {
		return AccountOf(e.Name, e.Shape, e.Tier).Charged(e.Calendar).inRegion() == r.line.inRegion()
	}
	here := func(e *fleet.Entry) bool { return e.Name.Zone == o.Zone }
	take := func(lacking *int, helps func(*fleet.Entry) bool) {
		for _, e := range ended {
			if *lacking <= 0 || len(picked) == fleet.MaxBulk {
				return
			}
			if helps(e) && !slices.Contains(picked, e) {
				picked = append(picked, e)
				cores := e.Shape.Cores * fleet.CountTrue(charged(e))
				short = lack{short.zone - cores*fleet.CountTrue(here(e)), short.region - cores, short.requests - fleet.CountTrue(here(e))}
			}
		}
	}
	chargedHere := func(e *fleet.Entry) bool { return here(e) && charged(e) }
	take(&short.zone, chargedHere)
	take(&short.requests, chargedHere)
	take(&short.requests, here)
	take(&short.region, charged)
	if short.any() {
		return nil
	}
	return picked
}

// reclaimable lists, largest first, the ended requests in an offer's region that the person may reclaim.
func (f *finder) reclaimable(o fleet.Offer) []*fleet.Entry {
	if o.Source != fleet.TPUSource {
		return nil
	}
	if f.ended == nil {
		f.ended = map[fleet.Place][]*fleet.Entry{}
		for _, line := range f.Ledgers[o.Source].Lines {
			region := fleet.Place{Source: o.Source, Project: line.Project, Zone: fleet.Region(line.Zone)}
			for _, e := range line.Dead.Entries {
				if line.Keeps(e) == "" && f.MayDelete(e) {
					f.ended[region] = append(f.ended[region], e)
				}
			}
		}
		for _, ended := range f.ended {
			slices.SortStableFunc(ended, func(a, b *fleet.Entry) int { return cmp.Compare(b.Shape.Cores, a.Shape.Cores) })
		}
	}
	return f.ended[o.In(fleet.Region(o.Zone))]
}
