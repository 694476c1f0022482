package capacity

import "tpuboard/internal/fleet"

// Cap is a limit that several lines share, and its use.
type Cap struct {
	Limit OptionalLimit
	Used  int
}

// RegionCap is the limit on an account's cores in all zones of its region.
func (l Ledger) RegionCap(account Account) Cap {
	if l.Source != fleet.TPUSource {
		return Cap{} // the account is a region's already
	}
	region := fleet.Region(account.Zone)
	limit := l.Limits.Of(fleet.Limit{Project: account.Project, Family: account.Family, Pool: account.Pool, Regional: true, Place: region})
	return Cap{Limit: limit, Used: l.usedInRegion[account.inRegion()]}
}

// inRegion has the region in place of the zone.
func (a Account) inRegion() Account {
	a.Zone = fleet.Region(a.Zone)
	return a
}

// RequestCap is the limit on the number of requests in a zone, in any state.
func (l Ledger) RequestCap(project, zone string) Cap {
	return Cap{
		Limit: l.Limits.Of(fleet.Limit{Project: project, Family: fleet.RequestCount, Place: zone}),
		Used:  l.requests[fleet.Place{Source: fleet.TPUSource, Project: project, Zone: zone}].all,
	}
}

// requestCount is how many requests a zone has.
type requestCount struct{ all, dead int }

// Free is what both the zone's limit and the region's leave of an account, in the unit of its line. It reports false when neither is known.
func (l Ledger) Free(account Account) (amount int, known bool) {
	line, region := l.Line(account), l.RegionCap(account)
	inRegion := max(region.Limit.Value-region.Used, 0)
	switch {
	case !region.Limit.Known:
		return line.Free(), line.Limit.Known
	case !line.Limit.Known:
		return inRegion, true
	}
	return min(line.Free(), inRegion), true
}
