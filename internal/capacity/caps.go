package capacity

import "tpuboard/internal/fleet"

// Cap is a limit that several lines share, and its use.
type Cap struct {
	Limit Ceiling
	Used  int
}

// RegionCap is the limit on an account's cores in all zones of its region.
func (l Ledger) RegionCap(account Account) Cap {
	region := fleet.Region(account.Zone)
	shared := Cap{Limit: l.Limits.Of(fleet.Limit{Project: account.Project, Family: account.Family, Pool: account.Pool, Regional: true, Place: region})}
	for _, line := range l.Lines {
		if line.Project == account.Project && line.Family == account.Family && line.Pool == account.Pool && fleet.Region(line.Zone) == region {
			shared.Used += line.Used()
		}
	}
	return shared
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

func countRequests(requests []*fleet.Entry) map[fleet.Place]requestCount {
	byPlace := map[fleet.Place]requestCount{}
	for _, request := range requests {
		count := byPlace[request.Name.Place()]
		byPlace[request.Name.Place()] = requestCount{count.all + 1, count.dead + fleet.CountTrue(request.State.Phase() == fleet.Dead)}
	}
	return byPlace
}

// Free is what both the zone's limit and the region's leave of an account. It reports false when neither is known.
func (l Ledger) Free(account Account) (cores int, known bool) {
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
