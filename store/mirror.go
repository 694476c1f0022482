package store

import (
	"context"
	"maps"
	"sync"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// mirror holds what is live, so that neither a page nor an unchanged poll needs SQL.
// Only a committed transaction changes it, so a writer may read it without mu.
type mirror struct {
	mu    sync.Mutex
	rows  map[fleet.Name]*liveRow
	feeds map[string][]fleet.Feed // replaced whole, never edited, as readers share it
	// telemetry is replaced whole too.
	telemetry map[fleet.Place]fleet.TelemetryFeed
	// annotations lacks its policy, which the store keeps.
	annotations query.Annotations
	// confirmed are the rows whose documents this process has decoded itself.
	confirmed map[digest]*liveRow
	shared    sharedValues
	turnover  map[string]int64 // by project
	// hosts are those of live nodes, by key. hostsVersions counts their changes in each project.
	hosts         map[int64]*fleet.Hosts
	hostsVersions map[string]int64
	// changed is what has been written since the last snapshot. It is nil if the next must be built from nothing.
	changed  map[fleet.Name]*fleet.Resource
	outdated bool // something that viewers see has changed since the last snapshot

	// building guards snapshot, so that mu is free while the next one is made. It is taken before mu.
	building sync.Mutex
	snapshot *query.Snapshot
}

type liveRow struct {
	*fleet.Resource
	digest  digest
	written int64
	decoded bool // this process decoded its document, and did not just load its row
}

func (s *Store) loadMirror(ctx context.Context) error {
	rows, err := queryAll(ctx, s.reader, scanRow, selectRows+`WHERE r.deleted_at = 0`)
	if err != nil {
		return err
	}
	s.mirror.rows = make(map[fleet.Name]*liveRow, len(rows))
	s.mirror.confirmed = make(map[digest]*liveRow, len(rows))
	s.mirror.addWatched(rows, s.Scope())
	if err := s.loadHosts(ctx); err != nil {
		return err
	}
	if s.mirror.annotations, err = loadAnnotations(ctx, s.reader); err != nil {
		return err
	}
	if err := s.loadAsks(ctx); err != nil {
		return err
	}
	if s.mirror.feeds, err = s.loadFeeds(ctx, s.Scope()); err != nil {
		return err
	}
	if s.mirror.telemetry, err = s.loadTelemetryFeeds(ctx, s.Scope()); err != nil {
		return err
	}
	written, err := queryValue(ctx, s.reader, scanValue[int64], selectLastWritten)
	s.written.Store(written)
	return err
}

func (m *mirror) addWatched(rows []*liveRow, scope fleet.Scope) {
	for _, row := range rows {
		if m.rows[row.Name] == nil && scope.Watches(row.Name.Place()) {
			m.shared.share(row.Resource)
			m.rows[row.Name] = row
		}
	}
}

func (m *mirror) row(name fleet.Name) *liveRow {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.rows[name]
}

func (m *mirror) confirmedRow(sum digest) *liveRow {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.confirmed[sum]
}

func (m *mirror) confirm(row *liveRow) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.rows[row.Name] == row {
		m.confirmed[row.digest] = row
	}
}

func (m *mirror) apply(t *tx) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, row := range t.rows {
		old := m.rows[name]
		if old != nil {
			delete(m.confirmed, old.digest)
		}
		if old != nil && (row == nil || row.Key != old.Key) {
			delete(m.hosts, old.Key)
		}
		if row == nil {
			delete(m.rows, name)
			m.noteChange(name, nil)
		} else {
			if old == nil || old.Resource != row.Resource { // a row with only a new digest keeps the resource that pages are reading
				m.shared.share(row.Resource)
			}
			m.rows[row.Name] = row
			m.noteChange(row.Name, row.Resource)
		}
		if row != nil && row.decoded {
			m.confirmed[row.digest] = row
		}
	}
	m.applyHosts(t.hosts)
	if len(m.changed) > 2*len(m.rows) { // nobody is asking for snapshots
		m.changed = nil
	}
	m.countTurnover(t.touched.news)
	if len(t.feeds) > 0 {
		m.feeds = maps.Clone(m.feeds)
		maps.Copy(m.feeds, t.feeds)
	}
	if t.telemetry != nil {
		m.telemetry = t.telemetry
	}
	m.annotations, m.outdated = t.annotations, m.outdated || t.visible
}

func (m *mirror) noteChange(name fleet.Name, r *fleet.Resource) {
	if m.changed != nil {
		m.changed[name] = r
	}
}

func (s *Store) Feeds() fleet.Feeds {
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	return s.allFeeds()
}

// allFeeds needs the mirror's lock.
func (s *Store) allFeeds() fleet.Feeds {
	feeds := s.feedsOf(s.mirror.feeds)
	feeds.Telemetry = s.mirror.telemetry
	return feeds
}

func (s *Store) feedsOf(byProject map[string][]fleet.Feed) fleet.Feeds {
	scope := s.Scope()
	return fleet.Feeds{Interval: s.opts.Interval, Projects: scope.Projects, Sources: scope.Sources, ByProject: byProject}
}

// OccupiedZones are those of the place's project in which its source has something live.
func (s *Store) OccupiedZones(place fleet.Place) map[string]bool {
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	zones := map[string]bool{}
	for name := range s.mirror.rows {
		if place.In(fleet.AllZones).Holds(name) {
			zones[name.Zone] = true
		}
	}
	return zones
}

// Live lists what exists in a place, in no order.
func (s *Store) Live(place fleet.Place) (live []*fleet.Resource) {
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	for name, row := range s.mirror.rows {
		if place.Holds(name) {
			live = append(live, row.Resource)
		}
	}
	return live
}

// Policy is kept here because owners, and so snapshots, depend on it.
func (s *Store) Policy() *access.Policy { return s.policy.Load() }

// SetPolicy wakes every stream, so that each checks its viewer's rights again.
func (s *Store) SetPolicy(policy *access.Policy) {
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	s.putPolicy(policy)
}

// putPolicy needs the mirror's lock.
func (s *Store) putPolicy(policy *access.Policy) {
	s.policy.Store(policy.WithUnmanaged(s.unmanagedAddresses()))
	s.mirror.outdated = true
	s.changes.raise()
}

// Person looks up what someone may do now.
func (s *Store) Person(name string) access.Person {
	if s.unmanaged(name) {
		return s.Policy().NamedPerson(name, s.Scope().Projects)
	}
	return s.Policy().Person(name, s.Scope().Projects)
}
