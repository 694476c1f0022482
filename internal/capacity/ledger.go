package capacity

import (
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Account is one quota: a pool of a family, in a zone of a project. For Compute Engine, Zone is a region.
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

// Part is what holds a share of an account, in the unit of its line.
type Part struct {
	Amount  int
	Entries []*fleet.Entry
}

func (p *Part) add(e *fleet.Entry, amount int) {
	p.Amount, p.Entries = p.Amount+amount, append(p.Entries, e)
}

// Line is the use and the limit of one account. A request holds quota in every state, so Other has those that fit no other part.
type Line struct {
	Account
	Source                        fleet.Source
	Running, Waiting, Dead, Other Part
	// Reserved is what the reserved pool's line charges to this one, in any state, or in Compute Engine the reservations themselves.
	// A total over several pools must leave it out.
	Reserved Part
	Limit    OptionalLimit
	Unsized  bool // its accelerator is new to us, so its cores are unknown
	Stale    bool
}

// Unit is what the line's quota counts.
func (l Line) Unit() string {
	if l.Source == fleet.ComputeSource {
		return "chip"
	}
	return "core"
}

// AmountOf is how much one entry holds of the part for a phase.
func (l Line) AmountOf(e *fleet.Entry, phase fleet.Phase) int {
	if l.Source == fleet.ComputeSource {
		return chipsByPhase(e)[phase]
	}
	return e.Shape.Cores
}

// Stopped is the chips of Compute Engine's stopped VMs. Google does not say whether they hold quota, so Used leaves them out.
func (l Line) Stopped() int {
	if l.Source == fleet.ComputeSource {
		return l.Dead.Amount
	}
	return 0
}

// Used is what counts against the line's limit.
func (l Line) Used() int {
	return l.Running.Amount + l.Waiting.Amount + l.Dead.Amount + l.Other.Amount + l.Reserved.Amount - l.Stopped()
}

// Reclaimable is every dead request that counts against the line's limit, reserved ones included.
func (l Line) Reclaimable() Part {
	dead := Part{Amount: l.Dead.Amount, Entries: slices.Clone(l.Dead.Entries)}
	for _, e := range l.Reserved.Entries {
		if e.Name.IsRequest() && e.State.Phase() == fleet.Dead {
			dead.add(e, e.Shape.Cores)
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

// Ledger is the quota of one source.
type Ledger struct {
	Source       fleet.Source
	Lines        []Line // in order of project, zone, family and pool
	Limits       Limits
	feeds        fleet.Feeds
	requests     map[fleet.Place]requestCount
	usedInRegion map[Account]int
	index        map[Account]int // into Lines
	now          time.Time
}

// NewLedger takes the holdings and the limits of one source. It leaves out the projects in which that source is off.
func NewLedger(held Holdings, feeds fleet.Feeds, limits Limits, scope fleet.Scope, now time.Time) Ledger {
	feeds.Projects = slices.DeleteFunc(slices.Clone(feeds.Projects), func(project string) bool { return !feeds.Offers(limits.Source, project) })
	ledger := Ledger{Source: limits.Source, Limits: limits, feeds: feeds, requests: held.requests, usedInRegion: map[Account]int{}, index: map[Account]int{}, now: now}
	linesOf := ledger.coreLines
	if ledger.Source == fleet.ComputeSource {
		linesOf = ledger.computeLines
	}
	lines := linesOf(held, scope)
	byName := make(map[string]Account, len(lines))
	for account := range lines {
		byName[account.String()] = account
	}
	ledger.Lines = make([]Line, len(byName))
	for i, name := range slices.Sorted(maps.Keys(byName)) {
		line := lines[byName[name]]
		line.Account = byName[name]
		line = ledger.withLimit(line)
		ledger.Lines[i], ledger.index[line.Account] = line, i
		ledger.usedInRegion[line.inRegion()] += line.Used()
	}
	return ledger
}

// coreLines has a line for every account of the Cloud TPU API that is in use, or that has a limit above zero of its own.
func (l Ledger) coreLines(held Holdings, scope fleet.Scope) map[Account]Line {
	lines := map[Account]Line{}
	for _, project := range l.feeds.Projects {
		for _, limit := range slices.Concat(l.Limits.Configured, l.Limits.Google[project].Limits) {
			ownZone := !limit.Regional && limit.Place != "" && scope.Covers(project, limit.Place)
			ownProject := limit.Project == "" || limit.Project == project
			allowsCores := limit.Value > 0 && limit.Family != fleet.RequestCount
			if ownZone && ownProject && allowsCores {
				lines[Account{project, limit.Place, limit.Family, limit.Pool}] = Line{}
			}
		}
	}
	for account, inUse := range held.lines {
		if slices.Contains(l.feeds.Projects, account.Project) {
			lines[account] = *inUse
		}
	}
	return lines
}

func (l Ledger) withLimit(line Line) Line {
	regional := l.Source == fleet.ComputeSource
	line.Source = l.Source
	line.Limit = l.Limits.Of(fleet.Limit{Project: line.Project, Family: line.Family, Pool: line.Pool, Regional: regional, Place: line.Zone})
	if regional {
		line.Stale = l.regionStale(line.Account)
	} else {
		line.Stale = l.feeds.StaleAt(fleet.Place{Source: l.Source, Project: line.Project, Zone: line.Zone}, l.now)
	}
	return line
}

// Charged is the account whose limit applies to hardware of the ledger's source.
func (l Ledger) Charged(name fleet.Name, shape fleet.Shape, tier fleet.Tier, calendar bool) Account {
	if l.Source == fleet.ComputeSource {
		return l.spent(computeAccount(name, shape, tier))
	}
	return AccountOf(name, shape, tier).Charged(calendar)
}

// Line returns an account's line, also for one that nothing uses.
func (l Ledger) Line(account Account) Line {
	if i, listed := l.index[account]; listed {
		return l.Lines[i]
	}
	return l.withLimit(Line{Account: account})
}
