package telemetry

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const (
	// lookUpGap lets hosts gather, since one search covers hundreds of nodes.
	lookUpGap = 20 * time.Second
	// seriesGap is long because Google bills each series.
	seriesGap = time.Hour
	// bootTime is how long a worker's first log entry may be expected to take.
	bootTime = 10 * time.Minute
)

// lookUps is the state of a project's search for instance ids.
type lookUps struct {
	ticks   int
	pause   retry
	retries map[namedRun]retry
	// waitingSince is when names were first left waiting for more to come.
	waitingSince time.Time
	// series are the records that series have given for a period.
	series    []fleet.HostRecord
	seriesFor fleet.Period
	seriesAt  time.Time
}

// namedRun is a run with one set of names.
type namedRun struct {
	run     nodeRun
	namedAt int64
	logsOn  bool // turning logs on is a reason to try at once
}

func (p *projectHosts) readIDs(ctx context.Context) error {
	l, now := &p.lookUps, p.Store.Now()
	if l.ticks++; l.ticks%ticksPerSurvey != 0 || now.Before(l.pause.due) || !p.wanted() {
		return nil
	}
	if feed, read := p.Store.Feeds().TelemetryOf(fleet.LogsSource, p.project); read && feed.Loading() {
		return nil // its records are free, and those of series are not
	}
	due, keys, err := p.surveyIDs(ctx, now)
	if err != nil || len(due) == 0 {
		return err
	}
	if l.waitingSince.IsZero() {
		l.waitingSince = now
	}
	if p.naming.backlog.Load() && now.Sub(l.waitingSince) < lookUpGap {
		return nil
	}
	l.waitingSince = time.Time{}
	if err := p.tie(ctx, due, now); err != nil {
		l.pause = l.pause.again(p.Store.Now(), firstRetry, longestRetry)
		return err
	}
	l.pause = retry{due: now.Add(lookUpGap)}
	for _, key := range keys {
		l.retries[key] = l.retries[key].again(now, lookUpGap, longestPause)
	}
	return nil
}

// search is a node, with its hosts as they were when the search began.
type search struct {
	node  *fleet.Entry
	hosts *fleet.Hosts
}

// surveyIDs returns nothing unless some node is due. The others then come along, as they cost no further call.
func (p *projectHosts) surveyIDs(ctx context.Context, now time.Time) (open []search, due []namedRun, err error) {
	nodes, err := p.runningNodes(ctx)
	retries, logsOn := map[namedRun]retry{}, p.readable(fleet.LogsSource)
	for _, node := range nodes {
		hosts := p.Store.Hosts(node.Resource)
		if !hosts.Current(node.Resource) || hosts.Gap != "" {
			continue
		}
		// A worker whose name has had another id may be tied to that, if its new one had not been logged yet.
		doubted := slices.ContainsFunc(hosts.Workers, func(h fleet.Host) bool { return slices.Contains(h.Former, h.ID) }) && now.Sub(hosts.NamedAt) < bootTime
		if !doubted && !slices.ContainsFunc(hosts.Workers, lacksID) && !hasSilentWorker(node) {
			continue
		}
		key := namedRun{runOf(node), hosts.NamedAt.UnixNano(), logsOn}
		retries[key], open = p.lookUps.retries[key], append(open, search{node, hosts})
		if !now.Before(retries[key].due) {
			due = append(due, key)
		}
	}
	if p.lookUps.retries = retries; len(due) == 0 {
		return nil, nil, err
	}
	return open, due, err
}

func lacksID(host fleet.Host) bool { return host.Name != "" && host.ID == "" }

// tie tries the cheap records first, and the others only for the hosts that those leave out.
func (p *projectHosts) tie(ctx context.Context, open []search, now time.Time) error {
	records, missing := hostRecords{}, fleet.HostLogsOff
	var failure error
	if p.readable(fleet.LogsSource) {
		missing = fleet.HostNoRecord
		names, since := records.lacking(open, now, 0)
		found, err := p.Logs.HostRecords(ctx, p.project, names, since)
		if err != nil {
			return err // part of the records could hide a conflict
		}
		records.add(found)
		// The line of a boot expires, while a script that is still running writes more.
		if names, since = records.lacking(open, now, bootTime); len(names) > 0 {
			found, failure = p.Logs.LatestHostRecords(ctx, p.project, names, since)
			records.add(found)
		}
	} else if feed, read := p.Store.Feeds().TelemetryOf(fleet.LogsSource, p.project); read && !feed.Error.ShutsOut() {
		missing = fleet.HostPending
	}
	if names, since := records.lacking(open, now, 0); len(names) > 0 {
		p.readSeries(ctx, since, now)
	}
	records.add(p.lookUps.series)
	searched := map[*fleet.Entry]*fleet.Hosts{}
	var nodes []*fleet.Entry
	for _, s := range open {
		nodes, searched[s.node] = append(nodes, s.node), s.hosts
	}
	return errors.Join(failure, p.update(ctx, nodes, func(node *fleet.Entry, old *fleet.Hosts) *fleet.Hosts {
		if old == nil || !old.Run.Equal(searched[node].Run) || !old.NamedAt.Equal(searched[node].NamedAt) {
			return nil // it has other names by now
		}
		return records.tied(node, old, missing)
	}))
}

// readSeries reads only what is new, or each read would pay again for every worker that has come and gone since.
// It keeps the last records if it fails, and the feed of metrics reports the trouble.
func (p *projectHosts) readSeries(ctx context.Context, since, now time.Time) {
	l := &p.lookUps
	if !p.readable(fleet.MetricsSource) || now.Sub(l.seriesAt) < seriesGap {
		return
	}
	if oldest := now.Add(-fleet.WorkerLogsLast); since.Before(oldest) {
		since = oldest
	}
	kept, first, from := l.series, l.seriesFor.Start, l.seriesFor.End
	if since.Before(first) || since.After(from) || l.seriesFor.Length() > 2*fleet.WorkerLogsLast {
		kept, first, from = nil, since, since
	}
	found, err := p.Series.HostRecords(ctx, p.project, from, now)
	if l.seriesAt = now; err == nil {
		l.series, l.seriesFor = distinct(slices.Concat(kept, found)), fleet.Period{Start: first, End: now}
	} else if fleet.IsTransient(err) {
		l.seriesAt = now.Add(longestRetry - seriesGap)
	}
}

func distinct(records []fleet.HostRecord) []fleet.HostRecord {
	set := map[fleet.HostRecord]bool{}
	for _, record := range records {
		set[record] = true
	}
	return slices.Collect(maps.Keys(set))
}

type zonedHost struct{ zone, name string }

type hostRecords map[zonedHost][]fleet.HostRecord

func (r hostRecords) add(found []fleet.HostRecord) {
	for _, record := range found {
		host := zonedHost{record.Zone, record.Name}
		r[host] = append(r[host], record)
	}
}

// lacking names the hosts without a record, on nodes of at least some age, and says when the first of those was made.
func (r hostRecords) lacking(open []search, now time.Time, age time.Duration) (names []string, since time.Time) {
	since = now
	for _, s := range open {
		for _, host := range s.hosts.Workers {
			if host.Name == "" || len(r[zonedHost{s.node.Name.Zone, host.Name}]) > 0 || now.Sub(s.node.CreateTime) < age && age > 0 {
				continue
			}
			if names = append(names, host.Name); s.node.CreateTime.Before(since) {
				since = s.node.CreateTime
			}
		}
	}
	return names, since
}

// tied returns nil if the records change nothing.
func (r hostRecords) tied(node *fleet.Entry, old *fleet.Hosts, missing fleet.HostGap) *fleet.Hosts {
	hosts, changed := *old, false
	hosts.Workers = slices.Clone(old.Workers)
	for worker, host := range old.Workers {
		if host.Name == "" {
			continue
		}
		next := &hosts.Workers[worker]
		switch ids := r.idsOf(node, host); {
		case len(ids) == 1:
			next.ID, next.Gap = ids[0], ""
		case len(ids) > 1:
			next.ID, next.Gap = "", fleet.HostConflict
		case host.Gap != fleet.HostConflict:
			next.Gap = missing
		}
		changed = changed || next.ID != host.ID || next.Gap != host.Gap
	}
	if !changed {
		return nil
	}
	return &hosts
}

// idsOf lists the ids that this incarnation's records give a host. Those of its earlier runs conflict with nothing.
func (r hostRecords) idsOf(node *fleet.Entry, host fleet.Host) (ids []string) {
	if host.ID != "" {
		ids = []string{host.ID}
	}
	for _, record := range r[zonedHost{node.Name.Zone, host.Name}] {
		if (record.Time.IsZero() || !record.Time.Before(node.CreateTime)) && !slices.Contains(ids, record.ID) {
			ids = append(ids, record.ID)
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(host.Former, id) })
	if len(fresh) > 0 || len(host.Former) == 0 {
		return fresh
	}
	// Its last record stands until there is another. If the VM has been made again, the old id reports nothing.
	return host.Former[len(host.Former)-1:]
}
