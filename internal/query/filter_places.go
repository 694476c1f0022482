package query

import (
	"slices"

	"tpuboard/internal/fleet"
)

// Concerns reports whether a feed's outage bears on a snapshot that Only has cut down with the filter.
// Where nothing has ever been read, anything might match.
func (s *Snapshot) Concerns(f Filter, feed fleet.Feed) bool {
	whole := feed.Zone == fleet.AllZones
	inZones := whole || fleet.Allows(f.Zones, feed.Zone) || slices.Contains(f.Zones, fleet.Region(feed.Zone))
	if !inZones || !fleet.Allows(f.Projects, feed.Project) || !fleet.Allows(f.Sources, string(feed.Source)) {
		return false
	}
	f.Projects, f.Zones, f.Sources = nil, nil, nil
	if f.Empty() || feed.LastSuccess.IsZero() {
		return true
	}
	return slices.ContainsFunc(s.All, func(e *fleet.Entry) bool {
		return e.Name.Project == feed.Project && (whole || e.Name.Zone == feed.Zone || e.RunsIn == feed.Zone)
	})
}
