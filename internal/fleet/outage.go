package fleet

import (
	"fmt"
	"slices"
	"time"
)

// Outages lists the stale projects, as feeds of AllZones, and the stale zones of the rest. Each source has its own.
func (f Feeds) Outages(now time.Time) (outages []Feed) {
	for _, project := range f.Projects {
		for _, source := range f.sourcesOf(project) {
			status := f.Only(source).worstStatus(project, now)
			if status.Stale && !status.Loading() {
				outages = append(outages, status.Feed())
			}
			for _, feed := range status.StaleZones {
				if !status.Stale && (feed.Error != nil || !feed.LastSuccess.IsZero()) {
					outages = append(outages, feed)
				}
			}
		}
	}
	return outages
}

func (f Feeds) sourcesOf(project string) (sources []Source) {
	for _, feed := range f.ByProject[project] {
		sources = append(sources, feed.Source)
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// OutageAt returns the finding of a stale zone, or with AllZones of a stale project. It is false for a fresh one.
func (f Feeds) OutageAt(place Place, now time.Time) (Finding, bool) {
	feed := f.Of(place)
	if place.Zone == AllZones {
		feed = f.Only(place.Source).worstStatus(place.Project, now).Feed()
	}
	feed.Place = place
	return feed.Outage(), f.StaleAt(place, now)
}

// Outage is a stale feed as a finding. A good read, or another kind of error, makes the next one a different finding.
func (f Feed) Outage() Finding {
	var kind Kind
	if f.Error != nil {
		kind = f.Error.Kind
	}
	return Finding{Verdict: Verdict{Level: Notice, Text: "Stale"}, Since: f.LastSuccess, what: fmt.Sprint("outage ", f.Place, " ", kind)}
}
