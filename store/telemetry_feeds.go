package store

import (
	"context"
	"database/sql"
	"maps"

	"tpuboard/internal/fleet"
)

// SaveTelemetryFeed records how a read of logs or metrics ended.
func (s *Store) SaveTelemetryFeed(ctx context.Context, feed fleet.TelemetryFeed) error {
	return s.writeAs(ctx, repeatable, func(t *tx) error {
		old := s.mirror.telemetry[feed.Place]
		t.visible = old.Stale(t.now) != feed.Stale(t.now) || (old.Error == nil) != (feed.Error == nil)
		t.telemetry = maps.Clone(s.mirror.telemetry)
		t.telemetry[feed.Place] = feed
		return t.exec(ctx, `INSERT OR REPLACE INTO telemetry_feeds (source, project, last_success, fresh_until, error) VALUES (?, ?, ?, ?, ?)`,
			feed.Source, feed.Project, at(feed.LastSuccess), at(feed.FreshUntil), asJSON(&feed.Error))
	})
}

// loadTelemetryFeeds has a feed for each source and project in scope, whether or not it has been read.
func (s *Store) loadTelemetryFeeds(ctx context.Context, scope fleet.Scope) (map[fleet.Place]fleet.TelemetryFeed, error) {
	feeds := map[fleet.Place]fleet.TelemetryFeed{}
	for _, source := range scope.Telemetry {
		for _, project := range scope.Projects {
			place := fleet.Place{Source: source, Project: project, Zone: fleet.AllZones}
			feeds[place] = fleet.TelemetryFeed{Feed: fleet.Feed{Place: place}}
		}
	}
	return feeds, eachRow(ctx, s.reader, func(rows *sql.Rows) error {
		feed := fleet.TelemetryFeed{Feed: fleet.Feed{Place: fleet.Place{Zone: fleet.AllZones}}}
		err := rows.Scan(&feed.Source, &feed.Project, nanos{&feed.LastSuccess}, nanos{&feed.FreshUntil}, asJSON(&feed.Error))
		if _, watched := feeds[feed.Place]; watched {
			feeds[feed.Place] = feed
		}
		return err
	}, `SELECT source, project, last_success, fresh_until, error FROM telemetry_feeds`)
}
