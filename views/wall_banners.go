package views

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// wallOutage is the stale projects and zones that have one cause. They get a banner, as they may have no tiles.
type wallOutage struct {
	title  string
	places []string
}

// outages leaves out those that have been acknowledged, and those that the filter does.
func (w Wall) outages(ctx context.Context) (all []wallOutage) {
	for _, feed := range w.Snapshot.Feeds.Outages(now(ctx)) {
		if !w.Snapshot.Concerns(w.Filter, feed) || w.Snapshot.AcknowledgedOutage(feed, now(ctx)) != nil {
			continue
		}
		place, title := feed.Zone, staleAdvice(ctx, feed).Title
		if feed.Zone == fleet.AllZones {
			place = feed.Project
		} else if len(w.Snapshot.Feeds.Projects) > 1 {
			place += " in " + feed.Project
		}
		if sources := w.Snapshot.Feeds.SourcesOut(feed, now(ctx)); sources != "" {
			place += " (" + sources + ")"
		}
		i := slices.IndexFunc(all, func(o wallOutage) bool { return o.title == title })
		if i < 0 {
			i, all = len(all), append(all, wallOutage{title: title})
		}
		all[i].places = append(all[i].places, place)
	}
	return all
}

// subject names one place, so that the cause stays on the banner's one line.
func (o wallOutage) subject() string {
	if len(o.places) > 2 {
		return o.places[0] + " and " + text.Number(len(o.places)-1) + " more"
	}
	return text.Listed(o.places)
}

// sync counts only the stale zones that the filter covers.
func (w Wall) sync(ctx context.Context) syncSummary {
	statuses := w.Snapshot.Feeds.Status(now(ctx))
	for i, status := range statuses {
		statuses[i].StaleZones = slices.DeleteFunc(slices.Clone(status.StaleZones), func(feed fleet.Feed) bool { return !w.Snapshot.Concerns(w.Filter, feed) })
	}
	return summarise(statuses)
}

func (w Wall) bannerLines(ctx context.Context) int {
	return fleet.CountTrue(len(w.outages(ctx)) > 0, w.Wave != nil, frame(ctx).WriteFault != nil)
}
