package capacity

import (
	"cmp"
	"fmt"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// Compute Engine counts chips by region, so its accounts have a region in place of a zone.
func computeAccount(name fleet.Name, shape fleet.Shape, tier fleet.Tier) Account {
	return Account{name.Project, fleet.Region(name.Zone), cmp.Or(shape.Family, shape.Type), tier.Pool()}
}

func computeHoldings(snapshot *query.Snapshot) Holdings {
	h := Holdings{lines: map[Account]*Line{}}
	for _, collection := range fleet.ComputeSource.Collections() {
		for _, e := range snapshot.Of(collection) {
			if e.Parent == nil {
				h.holdChips(e)
			}
		}
	}
	return h
}

func (h Holdings) holdChips(e *fleet.Entry) {
	account := computeAccount(e.Name, e.Shape, e.Tier)
	for phase, chips := range chipsByPhase(e) {
		line := h.line(account)
		line.Part(phase).add(e, chips)
		line.Unsized = line.Unsized || chips == 0
	}
}

// chipsByPhase counts all of what runs or waits. Of anything else it counts only the VMs that are left, as a group itself holds no quota.
func chipsByPhase(e *fleet.Entry) map[fleet.Phase]int {
	wanted := e.Phase() == fleet.Running || e.Phase() == fleet.Waiting
	if wanted && !e.Pool {
		return map[fleet.Phase]int{e.Phase(): e.Shape.Chips}
	}
	chips, missing := map[fleet.Phase]int{}, e.Shape.Chips
	for _, vm := range e.Members() {
		phase := vm.Phase()
		if vm.State.Stage == fleet.Stopped {
			phase = fleet.Dead
		}
		chips[phase] += vm.Shape.Chips
		missing -= vm.Shape.Chips
	}
	if wanted && missing > 0 {
		chips[fleet.Waiting] += missing
	}
	return chips
}

// regionStale reports whether the project, or any zone of the account's region, is stale.
func (l Ledger) regionStale(account Account) bool {
	status := l.feeds.StatusOf(l.Source, account.Project, l.now)
	return status.Stale || slices.ContainsFunc(status.StaleZones, func(feed fleet.Feed) bool { return fleet.Region(feed.Zone) == account.Zone })
}

// computeLines has a line for each account that is in use, has a limit above zero of its own, or is held by a reservation.
func (l Ledger) computeLines(held Holdings, scope fleet.Scope) map[Account]Line {
	lines := map[Account]Line{}
	for _, project := range l.feeds.Projects {
		for _, limit := range l.Limits.Google[project].Limits {
			watched := len(scope.Zones) == 0 || slices.ContainsFunc(scope.Zones, func(zone string) bool { return fleet.Region(zone) == limit.Place })
			if limit.Place != "" && limit.Value > 0 && watched {
				lines[Account{project, limit.Place, limit.Family, limit.Pool}] = Line{}
			}
		}
	}
	for _, r := range l.Limits.Reservations {
		if account := (Account{r.Project, fleet.Region(r.Zone), r.Type, fleet.OnDemandPool}); !r.Calendar && slices.Contains(l.feeds.Projects, r.Project) {
			line := lines[account]
			line.Reserved.Amount += r.Size
			lines[account] = line
		}
	}
	for account, inUse := range held.lines {
		if slices.Contains(l.feeds.Projects, account.Project) {
			lines[l.spent(account)] = lines[l.spent(account)].plus(*inUse)
		}
	}
	return lines
}

// plus leaves both lines as they were, since holdings are shared.
func (l Line) plus(other Line) Line {
	for _, phase := range []fleet.Phase{fleet.Running, fleet.Waiting, fleet.Dead, fleet.Idle} {
		sum, more := l.Part(phase), other.Part(phase)
		sum.Amount, sum.Entries = sum.Amount+more.Amount, slices.Concat(sum.Entries, more.Entries)
		slices.SortFunc(sum.Entries, func(a, b *fleet.Entry) int {
			return cmp.Or(cmp.Compare(a.Name.ID, b.Name.ID), cmp.Compare(a.Key, b.Key))
		})
	}
	l.Unsized = l.Unsized || other.Unsized
	return l
}

// spent is the account that Google charges: a project with no preemptible quota for a family spends its on-demand quota.
func (l Ledger) spent(account Account) Account {
	if account.Pool == fleet.PreemptiblePool && l.SharesPools(account) {
		account.Pool = fleet.OnDemandPool
	}
	return account
}

// SharesPools reports that the account's family has on-demand quota in Compute Engine, and no preemptible quota in any region.
func (l Ledger) SharesPools(account Account) bool {
	has := func(pool fleet.Pool) bool {
		return slices.ContainsFunc(l.Limits.Google[account.Project].Limits, func(limit fleet.Limit) bool {
			return limit.Family == account.Family && limit.Pool == pool && limit.Value != 0
		})
	}
	return l.Source == fleet.ComputeSource && has(fleet.OnDemandPool) && !has(fleet.PreemptiblePool)
}

func (l Ledger) chipWarning(target fleet.Name, spec fleet.SpecSummary) []Warning {
	line, chips := l.Line(l.Charged(target, spec.Shape, spec.Tier, spec.Calendar)), spec.Shape.Chips
	if !line.Limit.Known || chips+line.Stopped() <= line.Free() {
		return nil
	}
	message := fmt.Sprintf("Needs %s, and Compute Engine's %s quota in %s has %s free of its limit of %s.",
		text.Count(chips, "chip"), line.Pool, line.Zone, text.Number(line.Free()), text.Number(line.Limit.Value))
	if chips <= line.Free() {
		message += fmt.Sprintf(" Stopped VMs may hold %s of those, as Google does not say whether they count.", text.Number(min(line.Stopped(), line.Free())))
	}
	if line.Pool != spec.Tier.Pool() {
		message += " The project has no preemptible quota, so this spends on-demand quota."
	}
	return []Warning{{Message: message}}
}
