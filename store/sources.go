package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Reading is how one read of a zone, or of fleet.AllZones, ended.
type Reading struct {
	Project, Zone string
	// Began dates what it found, as a slow read's first page is old by the time of its last.
	Began time.Time
	Error *fleet.Error
	// FailedZones are those that an otherwise good read could not vouch for.
	FailedZones map[string]*fleet.Error
	Simulated   bool
	// IdleUntil is set when the zone is empty, and will not be read again before then.
	IdleUntil time.Time
}

func (s *Store) SaveReading(ctx context.Context, reading Reading) error {
	s.vitals.countReading(reading)
	return s.write(ctx, func(t *tx) error {
		if err := t.reviewRequests(ctx, reading); err != nil {
			return err
		}
		zones := t.zonesOf(reading.Project)
		touched := []string{reading.Zone}
		if reading.Zone == fleet.AllZones {
			touched = slices.AppendSeq(slices.AppendSeq(touched, maps.Keys(zones)), maps.Keys(reading.FailedZones))
			slices.Sort(touched)
		}
		for _, zone := range slices.Compact(touched) {
			source := t.source(reading.Project, zone)
			if source.Zone, source.Error = zone, reading.Error; source.Error == nil {
				source.Error = reading.FailedZones[zone]
			}
			if source.Error == nil {
				if err := t.noteGaps(ctx, source); err != nil {
					return err
				}
				// A slow read is forgotten gradually, or reads of uneven length would make the zone flap.
				source.LastSuccess, source.ReadTime = reading.Began, max(t.now.Sub(reading.Began), source.ReadTime*7/8)
				source.ReadTime = min(source.ReadTime, fleet.MaxReadIntervals*s.opts.Interval)
			}
			source.IdleUntil = reading.IdleUntil
			source.Simulated = source.Simulated || reading.Simulated
			if zones[zone] = source; source.Error == nil && zone != reading.Zone {
				delete(zones, zone) // the wildcard speaks for it again
			}
		}
		err := t.replaceSources(ctx, reading.Project, zones)
		// This small write may fit on a disk that the reading's own did not.
		t.wrote = t.wrote && reading.Error == nil
		return err
	})
}

// SplitSources prepares for reading a project zone by zone: each zone inherits what the wildcard last knew.
func (s *Store) SplitSources(ctx context.Context, project string, zones []string) error {
	return s.write(ctx, func(t *tx) error {
		split := map[string]fleet.Source{}
		for _, zone := range zones {
			source := t.source(project, zone)
			source.Zone = zone
			split[zone] = source
		}
		return t.replaceSources(ctx, project, split)
	})
}

// EndIdle makes the read of an idle zone due now, so that the zone turns stale if that read hangs.
func (s *Store) EndIdle(ctx context.Context, project, zone string) error {
	return s.write(ctx, func(t *tx) error {
		zones := t.zonesOf(project)
		if source := zones[zone]; source.IdleUntil.After(t.now) {
			source.IdleUntil = t.now
			zones[zone] = source
		}
		return t.replaceSources(ctx, project, zones)
	})
}

// ForgetSource drops a zone that has nothing to show and cannot be used.
func (s *Store) ForgetSource(ctx context.Context, project, zone string) error {
	return s.write(ctx, func(t *tx) error {
		zones := t.zonesOf(project)
		delete(zones, zone)
		return t.replaceSources(ctx, project, zones)
	})
}

func (t *tx) source(project, zone string) fleet.Source {
	return t.store.sourcesOf(t.store.mirror.sources).Of(project, zone)
}

func (t *tx) zonesOf(project string) map[string]fleet.Source {
	zones := map[string]fleet.Source{}
	for _, source := range t.store.mirror.sources[project] {
		zones[source.Zone] = source
	}
	return zones
}

// noteGaps records the time since a source's last good read, if that was too long to count as watching.
func (t *tx) noteGaps(ctx context.Context, source fleet.Source) error {
	if !t.store.sourcesOf(nil).Overdue(source, t.now) {
		return nil
	}
	unwatched := []string{source.Zone}
	if own := t.zonesOf(source.Project); source.Zone == fleet.AllZones && source.LastSuccess.IsZero() &&
		slices.ContainsFunc(t.store.mirror.sources[source.Project], func(s fleet.Source) bool { return !s.LastSuccess.IsZero() }) {
		// The wildcard is taking over from reads of single zones, and those zones answer for their own gaps.
		unwatched = slices.DeleteFunc(slices.Sorted(maps.Keys(t.store.OccupiedZones(source.Project))), func(zone string) bool { return own[zone].Zone != "" })
	}
	for _, zone := range unwatched {
		err := t.exec(ctx, `INSERT INTO gaps (project, zone, began, ended) VALUES (?, ?, ?, ?)`, source.Project, zone, at(source.LastSuccess), at(t.now))
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) replaceSources(ctx context.Context, project string, zones map[string]fleet.Source) error {
	before, judge := t.zonesOf(project), t.store.sourcesOf(nil)
	t.sources[project] = nil
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		source, old := zones[zone], before[zone]
		t.sources[project] = append(t.sources[project], source)
		if delete(before, zone); source == old {
			continue
		}
		t.visible = t.visible || judge.IsStale(old, t.now) != judge.IsStale(source, t.now) || (old.Error == nil) != (source.Error == nil)
		err := t.exec(ctx, `INSERT OR REPLACE INTO sources (project, zone, last_success, error, simulated) VALUES (?, ?, ?, ?, ?)`,
			project, zone, at(source.LastSuccess), asJSON(&source.Error), source.Simulated)
		if err != nil {
			return err
		}
	}
	for zone := range before {
		t.visible = true
		if err := t.exec(ctx, `DELETE FROM sources WHERE project = ? AND zone = ?`, project, zone); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) loadSources(ctx context.Context) (map[string][]fleet.Source, error) {
	all, err := queryAll(ctx, s.reader, func(rows *sql.Rows) (source fleet.Source, err error) {
		err = rows.Scan(&source.Project, &source.Zone, nanos{&source.LastSuccess}, asJSON(&source.Error), &source.Simulated)
		return source, err
	}, `SELECT project, zone, last_success, error, simulated FROM sources ORDER BY zone`)
	byProject := map[string][]fleet.Source{}
	for _, source := range all {
		if slices.Contains(s.opts.Scope.Projects, source.Project) {
			byProject[source.Project] = append(byProject[source.Project], source)
		}
	}
	return byProject, err
}
