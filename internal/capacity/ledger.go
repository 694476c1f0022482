package capacity

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// Account is one quota: a pool of a family, in a zone of a project.
type Account struct {
	Project, Zone, Family string
	Pool                  fleet.Pool
}

func AccountOf(name fleet.Name, shape fleet.Shape, tier fleet.Tier) Account {
	return Account{name.Project, name.Zone, shape.QuotaFamily(), tier.Pool()}
}

// Charged is the account whose limit applies: a reserved request draws on on-demand quota, unless its reservation is a calendar one.
func (a Account) Charged(calendar bool) Account {
	if a.Pool == fleet.ReservedPool && !calendar {
		a.Pool = fleet.OnDemandPool
	}
	return a
}

func (a Account) String() string {
	return a.Project + "/" + a.Zone + "/" + a.Family + "/" + string(a.Pool)
}

// Part is what holds a share of an account, in cores as quota counts them.
type Part struct {
	Cores   int
	Entries []*fleet.Entry
}

func (p *Part) add(e *fleet.Entry) { p.Cores, p.Entries = p.Cores+e.Shape.Cores, append(p.Entries, e) }

// Line is the use and the limit of one account. A request holds quota in every state, so Other has those that fit no other part.
type Line struct {
	Account
	Running, Waiting, Dead, Other Part
	// Reserved is what the reserved pool's line charges to this one, in any state. A total over several pools must leave it out.
	Reserved Part
	Limit    Ceiling
	Unsized  bool // its accelerator is new to us, so its cores are unknown
	Stale    bool
}

// Used is what counts against the line's limit.
func (l Line) Used() int {
	return l.Running.Cores + l.Waiting.Cores + l.Dead.Cores + l.Other.Cores + l.Reserved.Cores
}

// Reclaimable is every dead request that counts against the line's limit, reserved ones included.
func (l Line) Reclaimable() Part {
	dead := Part{Cores: l.Dead.Cores, Entries: slices.Clone(l.Dead.Entries)}
	for _, e := range l.Reserved.Entries {
		if e.Name.IsRequest() && e.State.Phase() == fleet.Dead {
			dead.add(e)
		}
	}
	return dead
}

// Free means something only when the limit is known.
func (l Line) Free() int { return max(l.Limit.Value-l.Used(), 0) }

func (l *Line) Part(phase fleet.Phase) *Part {
	switch phase {
	case fleet.Running:
		return &l.Running
	case fleet.Waiting:
		return &l.Waiting
	case fleet.Dead:
		return &l.Dead
	}
	return &l.Other
}

type Ledger struct {
	Lines    []Line // in order of project, zone, family and pool
	Limits   Limits
	snapshot *query.Snapshot
	requests map[fleet.Place]requestCount
	now      time.Time
}

// NewLedger has a line for every account that is in use, or that has a limit above zero of its own.
func NewLedger(snapshot *query.Snapshot, limits Limits, scope fleet.Scope, now time.Time) Ledger {
	ledger := Ledger{Limits: limits, snapshot: snapshot, requests: countRequests(snapshot.Of(fleet.Requests)), now: now}
	lines := map[Account]*Line{}
	lineOf := func(account Account) *Line {
		if lines[account] == nil {
			lines[account] = new(ledger.emptyLine(account))
		}
		return lines[account]
	}
	hold := func(e *fleet.Entry, phase fleet.Phase) {
		account := AccountOf(e.Name, e.Shape, e.Tier)
		line := lineOf(account)
		line.Part(phase).add(e)
		line.Unsized = !e.Shape.Known()
		if charged := account.Charged(e.Calendar); charged != account {
			lineOf(charged).Reserved.add(e)
			lineOf(charged).Unsized = line.Unsized
		}
	}
	for _, request := range snapshot.Of(fleet.Requests) {
		hold(request, request.Phase())
	}
	for _, node := range snapshot.Of(fleet.Nodes) {
		if node.Standalone() {
			hold(node, nodePhase(node))
		}
	}
	for _, project := range snapshot.Feeds.Projects {
		for _, limit := range slices.Concat(limits.Configured, limits.Google[project].Limits) {
			ownZone := !limit.Regional && limit.Place != "" && scope.Covers(project, limit.Place)
			ownProject := limit.Project == "" || limit.Project == project
			allowsCores := limit.Value > 0 && limit.Family != fleet.RequestCount
			if ownZone && ownProject && allowsCores {
				lineOf(Account{project, limit.Place, limit.Family, limit.Pool})
			}
		}
	}
	for _, account := range slices.SortedFunc(maps.Keys(lines), func(a, b Account) int { return cmp.Compare(a.String(), b.String()) }) {
		ledger.Lines = append(ledger.Lines, *lines[account])
	}
	return ledger
}

// nodePhase is never Dead, which is the part that a reclaim deletes. A stopped or preempted node is just not running.
func nodePhase(node *fleet.Entry) fleet.Phase {
	if node.Phase() == fleet.Dead {
		return fleet.Idle
	}
	return node.Phase()
}

func (l Ledger) emptyLine(a Account) Line {
	return Line{
		Account: a, Limit: l.Limits.Of(fleet.Limit{Project: a.Project, Family: a.Family, Pool: a.Pool, Place: a.Zone}),
		Stale: l.snapshot.Feeds.StaleAt(fleet.Place{Source: fleet.TPUSource, Project: a.Project, Zone: a.Zone}, l.now),
	}
}

// Line returns an account's line, also for one that nothing uses.
func (l Ledger) Line(account Account) Line {
	if i := slices.IndexFunc(l.Lines, func(line Line) bool { return line.Account == account }); i >= 0 {
		return l.Lines[i]
	}
	return l.emptyLine(account)
}
