package store

import (
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// Snapshot returns the live fleet as of the last commit. It reads only memory, and holds up no writer.
func (s *Store) Snapshot(context.Context) (*query.Snapshot, error) {
	m := &s.mirror
	m.building.Lock()
	defer m.building.Unlock()
	news := s.takeNews()
	switch {
	case news.afresh:
		m.snapshot = query.NewSnapshot(news.all, news.annotations)
	case news.outdated:
		m.snapshot = m.snapshot.Next(news.changed, news.annotations)
	}
	snapshot := *m.snapshot
	snapshot.Feeds = news.feeds
	return &snapshot, nil
}

// news is what the last snapshot lacks: some changes, or if it must be built afresh, all resources.
type news struct {
	outdated, afresh bool
	changed          map[fleet.Name]*fleet.Resource
	all              []*fleet.Resource
	annotations      query.Annotations
	feeds            fleet.Feeds
}

func (s *Store) takeNews() news {
	m := &s.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	n := news{outdated: m.outdated, afresh: m.changed == nil, changed: m.changed, annotations: m.annotations, feeds: s.allFeeds()}
	n.annotations.Policy = s.Policy()
	if n.afresh {
		for _, row := range m.rows {
			n.all = append(n.all, row.Resource)
		}
	}
	if n.afresh || n.outdated {
		n.annotations = n.annotations.Watched(s.Scope())
		m.changed, m.outdated = map[fleet.Name]*fleet.Resource{}, false
	}
	return n
}
