package telemetry

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// HostNamer asks the Cloud TPU API for the names of a node's VMs, in the order of its workers.
type HostNamer interface {
	HostNames(ctx context.Context, node fleet.Name) ([]string, error)
}

// HostLog finds log entries that hold both the name and the id of a VM.
type HostLog interface {
	// HostRecords returns every boot and interruption.
	HostRecords(ctx context.Context, project string, names []string, since time.Time) ([]fleet.HostRecord, error)
	// LatestHostRecords returns one page of the script runner's newest lines, of any kind.
	LatestHostRecords(ctx context.Context, project string, names []string, since time.Time) ([]fleet.HostRecord, error)
}

// HostSeries finds series that hold both the name and the id of a VM.
type HostSeries interface {
	HostRecords(ctx context.Context, project string, since, until time.Time) ([]fleet.HostRecord, error)
}

// HostFinder ties the workers of the Cloud TPU API's nodes to their VMs: first to a name, and then to an id.
type HostFinder struct {
	Store  *store.Store
	Log    *slog.Logger
	Names  HostNamer
	Logs   HostLog
	Series HostSeries
}

// Run works on each project apart, until ctx ends. The tick sets the pace of calls to the Cloud TPU API.
func (f *HostFinder) Run(ctx context.Context, tick time.Duration) {
	scope := f.Store.Scope()
	if len(scope.Telemetry) == 0 || !scope.Reads(fleet.TPUSource) {
		return
	}
	f.Store.EachProject(ctx, func(ctx context.Context, project string) {
		var loops sync.WaitGroup
		p := f.in(project)
		// Ids can wait for the budget of log reads, and names must not wait with them: a preempted node gives none.
		loops.Go(func() { p.repeat(ctx, tick, p.readNames) })
		loops.Go(func() { p.repeat(ctx, tick, p.readIDs) })
		loops.Wait()
	})
}

// projectHosts is the search in one project.
type projectHosts struct {
	*HostFinder
	project string
	naming  naming
	lookUps lookUps
	// trustsLogs has them read before their feed says that they can be.
	trustsLogs bool
	// saving makes each change to a node's hosts start from the last one.
	saving sync.Mutex
}

func (f *HostFinder) in(project string) *projectHosts {
	return &projectHosts{HostFinder: f, project: project}
}

func (p *projectHosts) repeat(ctx context.Context, tick time.Duration, step func(context.Context) error) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := step(ctx); err != nil && ctx.Err() == nil {
			p.Log.Warn("cannot tie workers to their VMs", "project", p.project, "error", err)
		}
	}
}

func (p *projectHosts) readable(source fleet.Source) bool {
	feed, read := p.Store.Feeds().TelemetryOf(source, p.project)
	return read && !feed.LastSuccess.IsZero() && !feed.Error.ShutsOut() || source == fleet.LogsSource && p.trustsLogs
}

// wanted reports that something can use a tie, and that the first read of the fleet is over.
func (p *projectHosts) wanted() bool {
	return (p.readable(fleet.LogsSource) || p.readable(fleet.MetricsSource)) && schedule{store: p.Store}.fleetIsRead(p.project)
}

func (p *projectHosts) runningNodes(ctx context.Context) (nodes []*fleet.Entry, err error) {
	snapshot, err := p.Store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	for _, node := range snapshot.Of(fleet.Nodes) {
		if node.Name.Project == p.project && node.State.Stage == fleet.Up {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

// update stores what change makes of each node's hosts. It returns nil for no change.
func (p *projectHosts) update(ctx context.Context, nodes []*fleet.Entry, change func(node *fleet.Entry, old *fleet.Hosts) *fleet.Hosts) error {
	p.saving.Lock()
	defer p.saving.Unlock()
	var changed []store.NodeHosts
	for _, node := range nodes {
		old, err := p.Store.KeptHosts(ctx, node.Resource)
		if err != nil {
			return err
		}
		if hosts := change(node, old); hosts != nil {
			changed = append(changed, store.NodeHosts{Node: node.Resource, Hosts: hosts})
		}
	}
	return p.Store.SaveHosts(ctx, changed)
}

// hasSilentWorker is the only sign of a repair that began and ended unseen.
func hasSilentWorker(node *fleet.Entry) bool {
	use := node.Use
	if node.Parent != nil {
		use = node.Parent.Use
	}
	if use == nil || use.Missing == "" {
		return false
	}
	for _, worker := range use.Workers {
		if worker.Missing == fleet.UseSilent && worker.Machine == node.Name {
			return true
		}
	}
	return false
}

// retry is when to try something again that has not worked so far.
type retry struct {
	tries int
	due   time.Time
}

func (r retry) again(now time.Time, first, longest time.Duration) retry {
	return retry{r.tries + 1, now.Add(backoff.Wait(r.tries+1, first, longest))}
}

// nodeRun is one stretch for which a node is up.
type nodeRun struct{ key, since int64 }

func runOf(node *fleet.Entry) nodeRun { return nodeRun{node.Key, node.StateSince.UnixNano()} }
