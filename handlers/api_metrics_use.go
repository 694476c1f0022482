package handlers

import (
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// use has no series unless the settings name metrics.
func (m scrape) use(snapshot *query.Snapshot, prices capacity.Prices, now time.Time) {
	if !snapshot.Feeds.ReadsUse() {
		return
	}
	labels := []string{"project", "zone"}
	busy := m.gauge("busy_chips", "Running chips that are in use.", labels...)
	idle := m.gauge("idle_chips", "Running chips whose workers have all reported no use for --idle-after.", labels...)
	unknown := m.gauge("unknown_use_chips", "Running chips whose use is not known.", labels...)
	cost := m.gauge("idle_usd_per_hour", "Estimated cost of an hour of the idle chips that have a price.", labels...)
	unpriced := m.gauge("idle_unpriced_chips", "Idle chips that are missing from the cost, as they have no price.", labels...)
	for _, place := range snapshot.Places() {
		use := place.Use(now)
		hour := prices.Hourly(use.IdleEntries, now)
		busy.WithLabelValues(place.Project, place.Zone).Add(float64(use.Busy.Chips))
		idle.WithLabelValues(place.Project, place.Zone).Add(float64(use.Idle.Chips))
		unknown.WithLabelValues(place.Project, place.Zone).Add(float64(use.Unknown.Chips))
		cost.WithLabelValues(place.Project, place.Zone).Add(hour.USD)
		unpriced.WithLabelValues(place.Project, place.Zone).Add(hour.Unpriced)
	}
}

// telemetry is apart from source_stale, so that alerts on that go on meaning the fleet itself. A source that is off has no series.
func (m scrape) telemetry(feeds fleet.Feeds, now time.Time) {
	stale := m.gauge("telemetry_stale", "1 while a project's logs or metrics are not fresh.", "project", "source")
	for _, project := range feeds.Projects {
		for _, source := range fleet.TelemetrySources() {
			if feed, read := feeds.TelemetryOf(source, project); read && !feed.Off() {
				stale.WithLabelValues(project, string(source)).Set(oneIf(feed.Stale(now)))
			}
		}
	}
}
