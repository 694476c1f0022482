package telemetry

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"tpuboard/internal/fleet"
)

const (
	// namesPerTick is low because Google publishes no limit for reads, and polls and actions share it.
	namesPerTick = 4
	// ticksPerSurvey is how often the fleet is searched for nodes that need something.
	ticksPerSurvey = 5
	// namesLast bounds how long an unseen repair goes unnoticed. A silent worker shortens it.
	namesLast       = 6 * time.Hour
	silentNamesLast = 30 * time.Minute
	longestPause    = time.Hour
)

// naming is the state of a project's calls for host names, which take one for each node.
type naming struct {
	ticks   int
	queue   []*fleet.Entry
	retries map[nodeRun]retry
	// pause holds back the whole project, and refusal is why, if it is bound to meet every node.
	pause   retry
	refusal fleet.HostGap
	// failures counts the calls since the last good one.
	failures int
	// slowUntil is set by a rate limit.
	slowUntil time.Time
	// backlog tells the search for ids that more names are about to come.
	backlog atomic.Bool
}

func (p *projectHosts) readNames(ctx context.Context) error {
	n := &p.naming
	surveyed := n.ticks%ticksPerSurvey == 0
	if !surveyed && len(n.queue) == 0 {
		n.ticks++
		return nil
	}
	if !p.wanted() {
		return nil
	}
	n.ticks++
	if surveyed {
		if err := p.surveyNames(ctx); err != nil {
			return err
		}
	}
	if p.Store.Now().Before(n.pause.due) {
		return p.markRefused(ctx)
	}
	batch := n.queue[:min(len(n.queue), p.pace(ctx))]
	n.queue = n.queue[len(batch):]
	n.backlog.Store(len(batch) > 0)
	defer func() { n.backlog.Store(len(n.queue) > 0) }()
	return p.askForNames(ctx, batch)
}

// surveyNames queues the nodes that are due. One in a zone that is failing waits, so that its polls recover first.
func (p *projectHosts) surveyNames(ctx context.Context) error {
	nodes, err := p.runningNodes(ctx)
	n, now, feeds := &p.naming, p.Store.Now(), p.Store.Feeds()
	retries := map[nodeRun]retry{}
	n.queue = slices.DeleteFunc(nodes, func(node *fleet.Entry) bool {
		if !needsNames(node, p.Store.Hosts(node.Resource), now) {
			return true
		}
		last := n.retries[runOf(node)]
		retries[runOf(node)] = last
		return now.Before(last.due) || feeds.Of(node.Name.Place()).Error != nil
	})
	n.retries = retries
	// What has just started may be gone soon. After that, the largest tie the most workers for a call.
	urgency := func(node *fleet.Entry) int {
		switch {
		case p.Store.Hosts(node.Resource).Current(node.Resource):
			return 2
		case node.Witnessed:
			return 0
		}
		return 1
	}
	slices.SortStableFunc(n.queue, func(a, b *fleet.Entry) int {
		return cmp.Or(urgency(a)-urgency(b), b.WorkerCount()-a.WorkerCount())
	})
	return err
}

func needsNames(node *fleet.Entry, hosts *fleet.Hosts, now time.Time) bool {
	if !hosts.Current(node.Resource) || hosts.Gap != "" || slices.ContainsFunc(hosts.Workers, func(h fleet.Host) bool { return h.Name == "" }) {
		return true
	}
	age := now.Sub(hosts.CheckedAt)
	return age >= namesLast || age >= silentNamesLast && hasSilentWorker(node)
}

// pace is one call a tick after any trouble, and while an action is waiting for Google.
func (p *projectHosts) pace(ctx context.Context) int {
	now := p.Store.Now()
	if len(p.naming.queue) < 2 || p.naming.pause.tries > 0 || now.Before(p.naming.slowUntil) {
		return 1
	}
	actions, err := p.Store.UnfinishedActions(ctx)
	if err != nil || slices.ContainsFunc(actions, func(a *fleet.Action) bool { return a.Target.Project == p.project && a.HeldUp(now) }) {
		return 1
	}
	return namesPerTick
}

// markRefused gives the project's reason to the nodes that are not being asked.
func (p *projectHosts) markRefused(ctx context.Context) error {
	waiting, gap := p.naming.queue, p.naming.refusal
	p.naming.queue = nil
	p.naming.backlog.Store(false)
	if gap == "" {
		return nil
	}
	return p.update(ctx, waiting, func(node *fleet.Entry, old *fleet.Hosts) *fleet.Hosts { return withoutNames(node, old, gap) })
}

type namesReply struct {
	names     []string
	contested bool
	err       error
}

func (p *projectHosts) askForNames(ctx context.Context, nodes []*fleet.Entry) error {
	replies := map[*fleet.Entry]*namesReply{}
	var calls sync.WaitGroup
	for _, node := range nodes {
		reply := &namesReply{}
		replies[node] = reply
		calls.Go(func() { *reply = p.namesOf(ctx, node) })
	}
	calls.Wait()
	if len(nodes) == 0 || ctx.Err() != nil {
		return nil
	}
	now := p.Store.Now()
	for node, reply := range replies {
		p.naming.note(node, reply.err, now)
	}
	return p.update(ctx, nodes, func(node *fleet.Entry, old *fleet.Hosts) *fleet.Hosts {
		reply := replies[node]
		switch {
		case reply.err != nil:
			return withoutNames(node, old, gapAfter(fleet.AsError(reply.err)))
		case reply.contested:
			return &fleet.Hosts{Run: node.StateSince, Gap: fleet.HostConflict}
		}
		return withNames(node, old, reply.names, now)
	})
}

func (p *projectHosts) namesOf(ctx context.Context, node *fleet.Entry) (reply namesReply) {
	reply.names, reply.err = p.Names.HostNames(ctx, node.Name)
	checked := map[string]bool{"": true}
	for _, name := range reply.names {
		if stem := fleet.HostStem(name); !checked[stem] && reply.err == nil && !reply.contested {
			checked[stem] = true
			reply.contested, reply.err = p.Store.HostIsContested(ctx, node.Resource, name)
		}
	}
	return reply
}

// note plans the next call after a reply. A survey drops the plan of a node that needs nothing more.
func (n *naming) note(node *fleet.Entry, err error, now time.Time) {
	n.retries[runOf(node)] = n.retries[runOf(node)].again(now, firstRetry, namesLast)
	if now.Before(n.pause.due) {
		return // another call of this batch has failed
	}
	if err == nil {
		n.pause, n.refusal, n.failures = retry{}, "", 0
		return
	}
	n.failures++
	failure := fleet.AsError(err)
	ofOneNode := failure.Kind == fleet.NotFound || failure.Kind == fleet.WrongState || failure.Subkind == fleet.ZoneBarred
	switch {
	case ofOneNode && n.failures <= 2*namesPerTick: // more in a row may be a policy, in words that are new to us
	case failure.Kind == fleet.Permission && !ofOneNode:
		n.pause, n.refusal = n.pause.again(now, 10*time.Minute, longestPause), gapAfter(failure)
	case failure.Kind == fleet.RateLimit, failure.Kind == fleet.Quota, failure.Kind == fleet.Stockout: // they share a code
		n.pause, n.refusal, n.slowUntil = n.pause.again(now, 2*time.Minute, longestPause), "", now.Add(longestPause)
	default:
		n.pause, n.refusal = n.pause.again(now, 2*time.Second, longestRetry), ""
	}
}

func gapAfter(failure *fleet.Error) fleet.HostGap {
	switch {
	case failure.Subkind == fleet.GuestAttributesBlocked:
		return fleet.HostBlocked
	case failure.Kind == fleet.Permission:
		return fleet.HostDenied
	}
	return fleet.HostFailed
}

// withoutNames keeps the names that this run already has.
func withoutNames(node *fleet.Entry, old *fleet.Hosts, gap fleet.HostGap) *fleet.Hosts {
	if old.Current(node.Resource) && (old.Gap == "" || old.Gap == gap) {
		return nil
	}
	hosts := &fleet.Hosts{Run: node.StateSince, Gap: gap}
	if old != nil {
		hosts.Workers = old.Workers
	}
	return hosts
}

// withNames keeps a worker's id only within one run, as a VM can be made again under its name.
func withNames(node *fleet.Entry, old *fleet.Hosts, names []string, now time.Time) *fleet.Hosts {
	hosts := &fleet.Hosts{Run: node.StateSince, NamedAt: now, CheckedAt: now}
	sameRun := old.Current(node.Resource) && old.Gap == ""
	sameNames := sameRun
	for worker, name := range inWorkerOrder(names, node.WorkerCount()) {
		var before fleet.Host
		if old != nil && worker < len(old.Workers) {
			before = old.Workers[worker]
		}
		if sameRun {
			name = cmp.Or(name, before.Name) // one reply without it does not undo a tie
		}
		host := fleet.Host{Name: name, Gap: fleet.HostPending}
		switch {
		case name == "":
			host.Gap = fleet.HostUnnamed
		case name == before.Name && sameRun:
			host = before
		case name == before.Name && before.ID != "":
			host.Former = slices.DeleteFunc(slices.Clone(before.Former), func(id string) bool { return id == before.ID })
			host.Former = append(host.Former, before.ID)
		case name == before.Name:
			host.Former = before.Former
		}
		sameNames = sameNames && name == before.Name
		hosts.Workers = append(hosts.Workers, host)
	}
	if sameNames {
		hosts.NamedAt = old.NamedAt
	}
	return hosts
}

// inWorkerOrder has a name, or "", for each worker. It goes by the number that a name ends in, so a short list shifts nothing.
func inWorkerOrder(names []string, workers int) []string {
	ordered, claims := make([]string, workers), make([]int, workers)
	for _, name := range names {
		number := name[min(len(name), len(fleet.HostStem(name)+"-w-")):]
		if worker, err := strconv.Atoi(number); err == nil && worker < workers {
			ordered[worker] = name
			if claims[worker]++; claims[worker] > 1 {
				ordered[worker] = ""
			}
		}
	}
	return ordered
}
