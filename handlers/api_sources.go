package handlers

import (
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
)

// sourceJSON describes a project's lead source, which is the Cloud TPU API unless that is off. Feeds has every source.
type sourceJSON struct {
	Project     string                    `json:"project"`
	LastSuccess *time.Time                `json:"lastSuccess"`
	Unreachable []string                  `json:"unreachable"`
	Error       *errorJSON                `json:"error"`
	Stale       bool                      `json:"stale"`
	Feeds       map[fleet.Source]feedJSON `json:"feeds"`
}

type feedJSON struct {
	Status      string     `json:"status"`
	Error       *errorJSON `json:"error"`
	LastSuccess *time.Time `json:"lastSuccess"`
	Unreachable []string   `json:"unreachable"`
}

func (s *Server) apiSources(c echo.Context) error {
	feeds, now := s.feeds(c), s.Store.Now()
	byProject := func(status fleet.ProjectStatus) string { return "projects/" + status.Project }
	return sendPage(c, feeds.LeadStatus(now), byProject, func(status fleet.ProjectStatus) sourceJSON {
		item := sourceJSON{status.Project, orNull(status.LastSuccess), staleZonesOf(status), errorAsJSON(status.Error), status.Stale, map[fleet.Source]feedJSON{}}
		for _, source := range feeds.SourcesOf(status.Project) {
			item.Feeds[source] = feedAsJSON(feeds.StatusOf(source, status.Project, now), feeds.Refusal(source, status.Project))
		}
		for _, source := range fleet.TelemetrySources() {
			if feed, read := feeds.TelemetryOf(source, status.Project); read {
				item.Feeds[source] = telemetryFeedAsJSON(feed, now)
			}
		}
		return item
	})
}

func feedAsJSON(status fleet.ProjectStatus, refusal *fleet.Error) feedJSON {
	if refusal != nil {
		return feedJSON{Status: "off", Error: errorAsJSON(refusal), Unreachable: []string{}}
	}
	feed := feedJSON{"ok", errorAsJSON(status.Error), orNull(status.LastSuccess), staleZonesOf(status)}
	if status.Stale {
		feed.Status = "stale"
	}
	return feed
}

func telemetryFeedAsJSON(feed fleet.TelemetryFeed, now time.Time) feedJSON {
	var refusal *fleet.Error
	if feed.Off() {
		refusal = feed.Error
	}
	return feedAsJSON(fleet.ProjectStatus{LastSuccess: feed.LastSuccess, Error: feed.Error, Stale: feed.Stale(now)}, refusal)
}

func staleZonesOf(status fleet.ProjectStatus) []string {
	zones := []string{}
	for _, feed := range status.StaleZones {
		zones = append(zones, feed.Zone)
	}
	return zones
}
