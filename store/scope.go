package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
)

// Scope is what is watched now. Its projects and zones can change at any time, and its lists must not be edited.
func (s *Store) Scope() fleet.Scope { return *s.scope.Load() }

// Watch changes the projects and zones. What leaves is hidden and kept, as after a restart without it.
// The loops of EachProject end before the change and start again after it, in the projects that it concerns.
func (s *Store) Watch(ctx context.Context, projects, zones []string) error {
	s.loops.mu.Lock()
	defer s.loops.mu.Unlock()
	before := s.Scope()
	after := before
	after.Projects, after.Zones = projects, zones
	sameZones := slices.Equal(slices.Sorted(slices.Values(before.Zones)), slices.Sorted(slices.Values(zones)))
	disturbed := slices.DeleteFunc(slices.Clone(before.Projects), func(project string) bool { return sameZones && slices.Contains(projects, project) })
	s.loops.stop(disturbed)
	defer func() { s.loops.start(s.Scope().Projects) }()
	if !sameZones {
		if err := s.dateZones(ctx, before, after); err != nil {
			return err
		}
	}
	if err := s.reloadMirror(ctx, after, disturbed); err != nil {
		return err
	}
	for _, project := range before.Projects {
		if !slices.Contains(projects, project) {
			s.ShowUse(project, nil, nil)
		}
	}
	return nil
}

// dateZones gives each zone watched so far a stored feed of its own, and drops the wildcard's. So a zone that
// leaves has a gap from its last read when it returns, and a zone that is new is not taken to have been read.
func (s *Store) dateZones(ctx context.Context, before, after fleet.Scope) error {
	places, err := deletedPlaces(ctx, s.reader, before, before.Projects)
	if err != nil {
		return err
	}
	widens := len(before.Zones) > 0 && (len(after.Zones) == 0 || slices.ContainsFunc(after.Zones, func(zone string) bool { return !slices.Contains(before.Zones, zone) }))
	feeds := s.Feeds()
	for _, project := range before.Projects {
		for _, source := range feeds.SourcesOf(project) {
			whole := fleet.Place{Source: source, Project: project, Zone: fleet.AllZones}
			zones := slices.Clone(before.Zones)
			for _, place := range places {
				if place.name.Place().In(fleet.AllZones) == whole {
					zones = append(zones, place.name.Zone)
				}
			}
			if !widens {
				zones = slices.DeleteFunc(zones, func(zone string) bool { return after.Covers(project, zone) })
			}
			err = errors.Join(err, s.splitWildcard(ctx, whole, zones, widens))
		}
	}
	return err
}

func (s *Store) splitWildcard(ctx context.Context, whole fleet.Place, zones []string, drop bool) error {
	return s.write(ctx, func(t *tx) error {
		feeds := t.zonesOf(whole)
		if feeds[fleet.AllZones].LastSuccess.IsZero() {
			return nil
		}
		for _, zone := range zones {
			feed := t.feed(whole.In(zone))
			feed.Zone = zone
			feeds[zone] = feed
		}
		if drop {
			delete(feeds, fleet.AllZones)
		}
		return t.replaceFeeds(ctx, whole, feeds)
	})
}

// reloadMirror puts a scope in force. What stays in it keeps the state that only memory has.
func (s *Store) reloadMirror(ctx context.Context, scope fleet.Scope, disturbed []string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	rows, errRows := queryAll(ctx, s.reader, scanRow, selectRows+`WHERE r.deleted_at = 0`)
	feeds, errFeeds := s.loadFeeds(ctx, scope)
	telemetry, errTelemetry := s.loadTelemetryFeeds(ctx, scope)
	if err := errors.Join(errRows, errFeeds, errTelemetry); err != nil {
		return err
	}
	m := &s.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	for project, current := range m.feeds {
		if !slices.Contains(disturbed, project) {
			feeds[project] = current
		}
	}
	maps.DeleteFunc(m.rows, func(name fleet.Name, _ *liveRow) bool { return !scope.Watches(name.Place()) })
	maps.DeleteFunc(m.confirmed, func(_ digest, row *liveRow) bool { return m.rows[row.Name] != row })
	m.addWatched(rows, scope)
	m.feeds, m.telemetry, m.changed = feeds, telemetry, nil
	s.scope.Store(&scope)
	policy := *s.Policy() // what is kept of history is good for one policy, so a copy drops it all
	s.putPolicy(&policy)
	return nil
}
