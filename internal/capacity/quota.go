package capacity

import (
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
)

// Chips is how a quota or a reservation is spent, or the sum of several.
type Chips struct {
	Running, Waiting, Ended int
	// Other is the rest of what counts against it: hardware that does not run, reservations, and other projects' use of a reservation.
	Other int
	// Stopped is Compute Engine's stopped VMs, which may or may not count.
	Stopped int
	// Size and Free leave out what has no known limit.
	Size, Free int
}

func (c Chips) Used() int { return c.Running + c.Waiting + c.Ended + c.Other }

func (c Chips) plus(o Chips) Chips {
	return Chips{c.Running + o.Running, c.Waiting + o.Waiting, c.Ended + o.Ended, c.Other + o.Other, c.Stopped + o.Stopped, c.Size + o.Size, c.Free + o.Free}
}

// Quota is one project's limit on an account, or its reservations of a generation in a zone, in chips.
type Quota struct {
	Line
	Chips Chips
	Known bool // the limit is
	// PerChip is how many of the line's units make a chip.
	PerChip int
	// Region is in the line's unit.
	Region, Requests Cap
	// RegionBinds is set when the region's limit leaves less than the zone's own.
	RegionBinds bool
	// TakesSpot is set for on-demand quota that spot and flex-start spend too.
	TakesSpot    bool
	Reservations []Reservation
}

// Generation is the generation of a quota's family or of an accelerator type. One that is new to us has one core to a chip.
func Generation(familyOrType string) fleet.Family {
	prefix, _, _ := strings.Cut(familyOrType, "-")
	if family, known := fleet.FindAnyFamily(prefix); known {
		return family
	}
	return fleet.Family{Name: prefix, CoresPerChip: 1}
}

func (l Ledger) quotaOf(line Line) Quota {
	q := Quota{Line: line, PerChip: 1}
	if l.Source == fleet.TPUSource {
		q.PerChip, q.Requests = Generation(line.Family).CoresPerChip, l.RequestCap(line.Project, line.Zone)
	}
	q.Chips = Chips{
		Running: line.Running.Amount / q.PerChip, Waiting: line.Waiting.Amount / q.PerChip, Ended: (line.Dead.Amount - line.Stopped()) / q.PerChip,
		Other: (line.Other.Amount + line.Reserved.Amount) / q.PerChip, Stopped: line.Stopped(),
	}
	return q
}

func (l Ledger) limitedQuota(line Line) Quota {
	q := l.quotaOf(line)
	q.Region, q.TakesSpot = l.RegionCap(line.Account), line.Pool == fleet.OnDemandPool && l.SharesPools(line.Account)
	free, known := l.Free(line.Account)
	if !known || line.Unsized {
		return q
	}
	q.Known, q.RegionBinds = true, !line.Limit.Known || free < line.Free()
	q.Chips.Free, q.Chips.Size = free/q.PerChip, line.Limit.Value/q.PerChip
	if !line.Limit.Known {
		q.Chips.Size = q.Region.Limit.Value / q.PerChip
	}
	return q
}

// reservedQuotas has one for each zone and generation that has a reservation in force, or reserved hardware.
func (l Ledger) reservedQuotas(reservations []Reservation) (quotas []Quota) {
	lines, inForce := l.reservedLines(), map[Account][]Reservation{}
	for _, r := range reservations {
		if isInForce(r.Reservation, l.now) && slices.Contains(l.feeds.Projects, r.Project) {
			account := Account{r.Project, r.Zone, Generation(r.Type).Name, fleet.ReservedPool}
			inForce[account] = append(inForce[account], r)
			if _, used := lines[account]; !used {
				lines[account] = Line{}
			}
		}
	}
	for account, line := range lines {
		line.Account, line.Source = account, l.Source
		line.Stale = line.Stale || l.feeds.StaleAt(fleet.Place{Source: l.Source, Project: account.Project, Zone: account.Zone}, l.now)
		quotas = append(quotas, l.quotaOf(line).within(inForce[account], l.now))
	}
	return quotas
}

// reservedLines regroups the reserved pool as reservations divide it: by zone in both sources, and not by the size of a slice.
func (l Ledger) reservedLines() map[Account]Line {
	lines := map[Account]Line{}
	for _, line := range l.Lines {
		if line.Pool != fleet.ReservedPool {
			continue
		}
		generation := Generation(line.Family).Name
		for _, phase := range []fleet.Phase{fleet.Running, fleet.Waiting, fleet.Dead, fleet.Idle} {
			for _, e := range line.Part(phase).Entries {
				account := Account{line.Project, e.ShownZone(), generation, line.Pool}
				sum := lines[account]
				sum.Part(phase).add(e, line.AmountOf(e, phase))
				sum.Unsized = sum.Unsized || line.Unsized
				lines[account] = sum
			}
		}
	}
	return lines
}

// within goes by the fleet where that shows more use than Google did, since reservations are read only every few minutes.
func (q Quota) within(reservations []Reservation, now time.Time) Quota {
	if len(reservations) == 0 {
		return q
	}
	held, used := q.Chips.Running+q.Chips.Waiting, 0
	for _, r := range reservations {
		q.Chips.Size, used = q.Chips.Size+r.Chips(r.Size), used+r.Chips(r.Used)
		q.Stale = q.Stale || now.Sub(r.ReadAt) > reservationsFreshFor
	}
	// What has ended has left the reservation.
	q.Chips.Ended, q.Chips.Stopped, q.Chips.Other = 0, 0, max(used-held, 0)
	q.Reservations, q.Known, q.Chips.Free = reservations, true, max(q.Chips.Size-q.Chips.Used(), 0)
	return q
}

// Chips converts an amount in the reservation's unit.
func (r Reservation) Chips(amount int) int {
	if r.Unit == "CORES" {
		return amount / Generation(r.Type).CoresPerChip
	}
	return amount
}
