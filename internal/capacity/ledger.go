package capacity

import (
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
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
	Lines        []Line // in order of project, zone, family and pool
	Limits       Limits
	feeds        fleet.Feeds
	requests     map[fleet.Place]requestCount
	usedInRegion map[Account]int
	index        map[Account]int // into Lines
	now          time.Time
}

// NewLedger has a line for every account of the feeds' projects that is in use, or that has a limit above zero of its own.
func NewLedger(held Holdings, feeds fleet.Feeds, limits Limits, scope fleet.Scope, now time.Time) Ledger {
	ledger := Ledger{Limits: limits, feeds: feeds, requests: held.requests, usedInRegion: map[Account]int{}, index: map[Account]int{}, now: now}
	accounts := map[Account]bool{}
	for account := range held.lines {
		if slices.Contains(feeds.Projects, account.Project) {
			accounts[account] = true
		}
	}
	for _, project := range feeds.Projects {
		for _, limit := range slices.Concat(limits.Configured, limits.Google[project].Limits) {
			ownZone := !limit.Regional && limit.Place != "" && scope.Covers(project, limit.Place)
			ownProject := limit.Project == "" || limit.Project == project
			allowsCores := limit.Value > 0 && limit.Family != fleet.RequestCount
			if ownZone && ownProject && allowsCores {
				accounts[Account{project, limit.Place, limit.Family, limit.Pool}] = true
			}
		}
	}
	byName := make(map[string]Account, len(accounts))
	for account := range accounts {
		byName[account.String()] = account
	}
	ledger.Lines = make([]Line, len(byName))
	for i, name := range slices.Sorted(maps.Keys(byName)) {
		line := Line{Account: byName[name]}
		if inUse := held.lines[line.Account]; inUse != nil {
			line = *inUse
		}
		ledger.Lines[i], ledger.index[line.Account] = ledger.withLimit(line), i
		ledger.usedInRegion[line.inRegion()] += line.Used()
	}
	return ledger
}

func (l Ledger) withLimit(line Line) Line {
	line.Limit = l.Limits.Of(fleet.Limit{Project: line.Project, Family: line.Family, Pool: line.Pool, Place: line.Zone})
	line.Stale = l.feeds.StaleAt(fleet.Place{Source: fleet.TPUSource, Project: line.Project, Zone: line.Zone}, l.now)
	return line
}

// Line returns an account's line, also for one that nothing uses.
func (l Ledger) Line(account Account) Line {
	if i, listed := l.index[account]; listed {
		return l.Lines[i]
	}
	return l.withLimit(Line{Account: account})
}
