package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// Hosts returns what is known of a live node's hosts, or nil. It reads only memory.
func (s *Store) Hosts(node *fleet.Resource) *fleet.Hosts {
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	return s.mirror.hosts[node.Key]
}

// HostOf is the VM behind a worker of a live node or VM, or why that is unknown. It reads only memory.
func (s *Store) HostOf(machine *fleet.Resource, worker int) fleet.Host {
	return s.Hosts(machine).Of(machine, worker)
}

// HostsVersion changes whenever the hosts of one of a project's nodes do.
func (s *Store) HostsVersion(project string) int64 {
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	return s.mirror.hostsVersions[project]
}

// KeptHosts is Hosts for a node that may have been deleted.
func (s *Store) KeptHosts(ctx context.Context, node *fleet.Resource) (*fleet.Hosts, error) {
	if hosts := s.Hosts(node); hosts != nil || node.Name.Collection != fleet.Nodes {
		return hosts, nil
	}
	row, err := queryValue(ctx, s.reader, scanHosts, selectHosts+`FROM hosts h WHERE resource = +?`, node.Key)
	return row.Hosts, err
}

// NodeOfHost returns the incarnation, live or deleted, whose worker a VM last was, or ErrNotFound.
func (s *Store) NodeOfHost(ctx context.Context, project, zone, host string) (*fleet.Entry, error) {
	return findOne(ctx, s.reader, s.scanEntry, selectRows+`WHERE r.key = (
		SELECT max(h.resource) FROM hosts h CROSS JOIN resource_rows n ON n.key = h.resource CROSS JOIN places p ON p.key = n.place
		WHERE h.stem = +? AND h.stem != '' AND p.prefix = +?)`,
		fleet.HostStem(host), prefixOf(fleet.Name{Project: project, Zone: zone, Collection: fleet.Nodes}))
}

// NodeHosts is a node with its hosts.
type NodeHosts struct {
	Node  *fleet.Resource
	Hosts *fleet.Hosts
}

// SaveHosts also takes a node that has been deleted meanwhile.
func (s *Store) SaveHosts(ctx context.Context, found []NodeHosts) error {
	if len(found) == 0 {
		return nil
	}
	return s.writeAs(ctx, repeatable, func(t *tx) error {
		t.hosts = found
		for _, f := range found {
			if err := t.saveHosts(ctx, f.Node.Key, f.Hosts); err != nil {
				return err
			}
		}
		return nil
	})
}

// applyHosts needs the mirror's lock.
func (m *mirror) applyHosts(saved []NodeHosts) {
	for _, f := range saved {
		if row := m.rows[f.Node.Name]; row != nil && row.Key == f.Node.Key {
			m.hosts[row.Key] = f.Hosts
			m.hostsVersions[row.Name.Project]++
		}
	}
}

func (s *Store) loadHosts(ctx context.Context) error {
	s.mirror.hosts, s.mirror.hostsVersions = map[int64]*fleet.Hosts{}, map[string]int64{}
	live, err := queryAll(ctx, s.reader, scanHosts, selectHosts+`FROM resource_rows r CROSS JOIN hosts h ON h.resource = r.key WHERE r.deleted_at = 0`)
	for _, row := range live {
		s.mirror.hosts[row.resource] = row.Hosts
	}
	return err
}

// pruneHosts forgets the hosts of nodes whose workers' logs have expired.
func (s *Store) pruneHosts(ctx context.Context) error {
	expired := expiry{"hosts", `(SELECT deleted_at FROM resource_rows WHERE key = hosts.resource) BETWEEN 1 AND ?1`}
	return s.inBatches(ctx, func(t *tx) (bool, error) { return t.expire(ctx, expired, t.now.Add(-fleet.WorkerLogsLast)) })
}

// HostIsContested reports that another node has given the same name for a VM, in the life of this one. A VM can claim any name.
func (s *Store) HostIsContested(ctx context.Context, node *fleet.Resource, host string) (bool, error) {
	return queryValue(ctx, s.reader, scanValue[bool], `
		SELECT true FROM hosts h CROSS JOIN resource_rows n ON n.key = h.resource CROSS JOIN resource_rows own ON own.key = +?2
		WHERE h.stem = +?1 AND n.place = own.place AND n.id != own.id AND (n.deleted_at = 0 OR n.deleted_at > own.create_time)`, fleet.HostStem(host), node.Key)
}
