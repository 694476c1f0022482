package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Reading is how one read of a zone, or of fleet.AllZones, ended.
type Reading struct {
	fleet.Place
	// Began dates what it found, as a slow read's first page is old by the time of its last.
	Began time.Time
	Error *fleet.Error
	// FailedZones are those that failed in an otherwise good read.
	FailedZones map[string]*fleet.Error
	Simulated   bool
	// IdleUntil is set when the zone is empty, and will not be read again before then.
	IdleUntil time.Time
}

func (s *Store) SaveReading(ctx context.Context, reading Reading) error {
	feeds := s.Feeds()
	if reading.Error != nil && !reading.Error.ShutsOut() && feeds.Resting(reading.Source, reading.Project) {
		return nil // an outage during the hourly try is no sign that the source has been switched on
	}
	if feeds.Blames(reading.Place, reading.Error) {
		s.counters.countReading(reading)
	}
	return s.writeAs(ctx, s.durabilityOf(reading), func(t *tx) error {
		if err := t.reviewMembers(ctx, reading); err != nil {
			return err
		}
		zones := t.zonesOf(reading.Place)
		touched := []string{reading.Zone}
		if reading.Zone == fleet.AllZones {
			touched = slices.AppendSeq(slices.AppendSeq(touched, maps.Keys(zones)), maps.Keys(reading.FailedZones))
			slices.Sort(touched)
		}
		for _, zone := range slices.Compact(touched) {
			feed := t.feed(reading.In(zone))
			feed.Zone, feed.Error = zone, cmp.Or(reading.Error, reading.FailedZones[zone])
			if feed.Error == nil {
				if err := t.noteGaps(ctx, feed); err != nil {
					return err
				}
				// A slow read is forgotten gradually, or reads of uneven length would make the zone flap.
				feed.LastSuccess, feed.ReadTime = reading.Began, max(t.now.Sub(reading.Began), feed.ReadTime*7/8)
				feed.ReadTime = min(feed.ReadTime, s.feedsOf(nil).LongestRead())
			}
			feed.IdleUntil = reading.IdleUntil
			feed.Simulated = feed.Simulated || reading.Simulated
			zones[zone] = feed
			if feed.Error == nil && zone != reading.Zone {
				delete(zones, zone) // the wildcard's feed covers it again
			}
		}
		err := t.replaceFeeds(ctx, reading.Place, zones)
		// A failed read may be due to a full disk on which this small write still fits, so it must not clear the write fault.
		t.wrote = t.wrote && reading.Error == nil
		return err
	})
}

// SplitFeeds prepares for reading a project zone by zone: each zone inherits what the wildcard last knew.
func (s *Store) SplitFeeds(ctx context.Context, project fleet.Place, zones []string) error {
	return s.write(ctx, func(t *tx) error {
		split := map[string]fleet.Feed{}
		for _, zone := range zones {
			feed := t.feed(project.In(zone))
			feed.Zone = zone
			split[zone] = feed
		}
		return t.replaceFeeds(ctx, project, split)
	})
}

// EndIdle makes the read of an idle zone due now, so that the zone turns stale if that read hangs.
func (s *Store) EndIdle(ctx context.Context, place fleet.Place) error {
	return s.write(ctx, func(t *tx) error {
		zones := t.zonesOf(place)
		if feed := zones[place.Zone]; feed.IdleUntil.After(t.now) {
			feed.IdleUntil = t.now
			zones[place.Zone] = feed
		}
		return t.replaceFeeds(ctx, place, zones)
	})
}

// ForgetFeed drops a zone that has nothing to show and cannot be used.
func (s *Store) ForgetFeed(ctx context.Context, place fleet.Place) error {
	return s.write(ctx, func(t *tx) error {
		zones := t.zonesOf(place)
		delete(zones, place.Zone)
		return t.replaceFeeds(ctx, place, zones)
	})
}

func (t *tx) feed(place fleet.Place) fleet.Feed {
	return t.store.feedsOf(t.store.mirror.feeds).Of(place)
}

// zonesOf returns the feeds of the place's source and project, by zone.
func (t *tx) zonesOf(place fleet.Place) map[string]fleet.Feed {
	zones := map[string]fleet.Feed{}
	for _, feed := range t.store.mirror.feeds[place.Project] {
		if feed.Source == place.Source {
			zones[feed.Zone] = feed
		}
	}
	return zones
}

// noteGaps records the time since a feed's last good read, if that was too long to count as watching.
func (t *tx) noteGaps(ctx context.Context, feed fleet.Feed) error {
	if !t.store.feedsOf(nil).Overdue(feed, t.now) {
		return nil
	}
	unwatched := []string{feed.Zone}
	if own := t.zonesOf(feed.Place); feed.Zone == fleet.AllZones && feed.LastSuccess.IsZero() && t.store.everRead(feed.Place) {
		// The wildcard is taking over from reads of single zones. A zone that has its own feed records its own gaps.
		unwatched = slices.DeleteFunc(slices.Sorted(maps.Keys(t.store.OccupiedZones(feed.Place))), func(zone string) bool { return own[zone].Zone != "" })
	}
	for _, zone := range unwatched {
		err := t.exec(ctx, `INSERT INTO gaps (source, project, zone, began, ended) VALUES (?, ?, ?, ?, ?)`,
			feed.Source, feed.Project, zone, at(feed.LastSuccess), at(t.now))
		if err != nil {
			return err
		}
	}
	return nil
}

// everRead reports whether the place's source has had a good read of any zone of the project.
func (s *Store) everRead(place fleet.Place) bool {
	return s.Feeds().EverRead(place.Source, place.Project)
}

// replaceFeeds sets all the feeds of the place's source and project.
func (t *tx) replaceFeeds(ctx context.Context, place fleet.Place, zones map[string]fleet.Feed) error {
	before, freshness := t.zonesOf(place), t.store.feedsOf(nil)
	feeds := slices.DeleteFunc(slices.Clone(t.store.mirror.feeds[place.Project]), func(feed fleet.Feed) bool { return feed.Source == place.Source })
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		feed, old := zones[zone], before[zone]
		feeds = append(feeds, feed)
		delete(before, zone)
		if feed == old {
			continue
		}
		t.visible = t.visible || freshness.IsStale(old, t.now) != freshness.IsStale(feed, t.now) || (old.Error == nil) != (feed.Error == nil)
		err := t.exec(ctx, `INSERT OR REPLACE INTO feeds (source, project, zone, last_success, error, simulated) VALUES (?, ?, ?, ?, ?, ?)`,
			place.Source, place.Project, zone, at(feed.LastSuccess), asJSON(&feed.Error), feed.Simulated)
		if err != nil {
			return err
		}
	}
	t.feeds[place.Project] = feeds
	for zone := range before {
		t.visible = true
		if err := t.exec(ctx, `DELETE FROM feeds WHERE source = ? AND project = ? AND zone = ?`, place.Source, place.Project, zone); err != nil {
			return err
		}
	}
	return nil
}

// loadFeeds leaves the feeds of unwatched zones in the database, where they keep the time of the last read.
func (s *Store) loadFeeds(ctx context.Context, scope fleet.Scope) (map[string][]fleet.Feed, error) {
	all, err := queryAll(ctx, s.reader, func(rows *sql.Rows) (feed fleet.Feed, err error) {
		err = rows.Scan(&feed.Source, &feed.Project, &feed.Zone, nanos{&feed.LastSuccess}, asJSON(&feed.Error), &feed.Simulated)
		return feed, err
	}, `SELECT source, project, zone, last_success, error, simulated FROM feeds ORDER BY zone`)
	byProject := map[string][]fleet.Feed{}
	for _, feed := range all {
		if scope.Watches(feed.Place) || feed.Zone == fleet.AllZones && slices.Contains(scope.Projects, feed.Project) && scope.Reads(feed.Source) {
			byProject[feed.Project] = append(byProject[feed.Project], feed)
		}
	}
	return byProject, err
}
