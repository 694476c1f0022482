package fleet

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Outages lists the stale projects, as feeds of AllZones, and the stale zones of the rest. Each source that is not off has
// its own, except that one which merely repeats the lead source's is left out.
func (f Feeds) Outages(now time.Time) (outages []Feed) {
	for _, project := range f.Projects {
		lead := f.Lead(project)
		first := f.outagesOf(lead, project, now)
		outages = append(outages, first...)
		for _, source := range f.SourcesOf(project) {
			if source == lead || f.Off(source, project) {
				continue
			}
			for _, feed := range f.outagesOf(source, project, now) {
				if !slices.ContainsFunc(first, feed.repeats) {
					outages = append(outages, feed)
				}
			}
		}
	}
	return outages
}

func (f Feeds) outagesOf(source Source, project string, now time.Time) (outages []Feed) {
	status := f.StatusOf(source, project, now)
	if status.Stale && !status.Loading() {
		outages = append(outages, status.Feed())
	}
	for _, feed := range status.StaleZones {
		if !status.Stale && (feed.Error != nil || !feed.LastSuccess.IsZero()) {
			outages = append(outages, feed)
		}
	}
	return outages
}

// repeats reports an outage of the same place as another source's, with no fix of its own.
func (f Feed) repeats(other Feed) bool {
	switch {
	case f.Zone != other.Zone:
		return false
	case f.Error == nil:
		return true
	}
	return other.Error != nil && f.Error.Kind == other.Error.Kind && !f.Error.ShutsOut()
}

// SourcesOut names the sources that an outage stands for. It is empty in a project that has shown only the Cloud TPU API.
func (f Feeds) SourcesOut(outage Feed, now time.Time) string {
	inUse := f.InUse(outage.Project)
	if outage.Source == TPUSource && len(inUse) == 1 {
		return ""
	}
	labels := []string{outage.Source.Label()}
	for _, source := range inUse[1:] {
		if outage.Source == inUse[0] && slices.ContainsFunc(f.outagesOf(source, outage.Project, now), func(feed Feed) bool { return feed.repeats(outage) }) {
			labels = append(labels, source.Label())
		}
	}
	return strings.Join(labels, " and ")
}

// OutageAt returns the finding of a stale zone, or with AllZones of a stale project. It is false for a fresh one, and for a source that is off.
func (f Feeds) OutageAt(place Place, now time.Time) (Finding, bool) {
	feed := f.Of(place)
	if place.Zone == AllZones {
		feed = f.StatusOf(place.Source, place.Project, now).Feed()
	}
	feed.Place = place
	finding := feed.Outage()
	finding.Detail = f.SourcesOut(feed, now)
	return finding, f.StaleAt(place, now) && f.Offers(place.Source, place.Project)
}

// Outage is a stale feed as a finding. A good read, or another kind of error, makes the next one a different finding.
func (f Feed) Outage() Finding {
	var kind Kind
	if f.Error != nil {
		kind = f.Error.Kind
	}
	return Finding{Verdict: Verdict{Level: Notice, Text: "Stale"}, Since: f.LastSuccess, what: fmt.Sprint("outage ", f.Place, " ", kind)}
}
