package capacity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Grid is the quotas of both sources, by place and generation.
type Grid struct {
	Columns []string // newest first
	// Folded are the columns that a wide grid folds into one, as none of their limits is known.
	Folded []string
	Rows   []GridRow
}

// roomyColumns is how many fit on a laptop with their figures on one line.
const roomyColumns = 5

// ColumnOf is a quota family's generation, unless Google gives some sizes of that a quota of their own.
func ColumnOf(family string) string {
	if slices.Contains(fleet.QuotaFamilies(), family) {
		return family
	}
	return Generation(family).Name
}

// compareGenerations puts the newest first.
func compareGenerations(a, b string) int {
	number := func(family string) string {
		return strings.TrimPrefix(strings.TrimPrefix(Generation(family).Name, "tpu"), "v")
	}
	return text.CompareNatural(number(b), number(a))
}

// GridRow is a zone, or a whole region for Compute Engine's quota.
type GridRow struct {
	Place string
	Cells map[string][]Gauge // by column
}

func (r GridRow) IsRegion() bool { return fleet.Region(r.Place) == r.Place }

// Gauge adds up the same quota of several projects.
type Gauge struct {
	Source fleet.Source
	Family string
	Pool   fleet.Pool
	Chips  Chips
	Quotas []Quota // in order of project
}

// Count is how many of its quotas meet a condition.
func (g Gauge) Count(meets func(Quota) bool) (count int) {
	for _, q := range g.Quotas {
		count += fleet.CountTrue(meets(q))
	}
	return count
}

// Quotas lists all that the ledger's projects have, given the reservations of its source.
func (l Ledger) Quotas(reservations []Reservation) []Quota {
	quotas := l.reservedQuotas(reservations)
	for _, line := range l.Lines {
		if line.Pool != fleet.ReservedPool {
			quotas = append(quotas, l.limitedQuota(line))
		}
	}
	return quotas
}

// NewGrid sorts the quotas that it is given.
func NewGrid(quotas []Quota) (grid Grid) {
	pools := []fleet.Pool{fleet.ReservedPool, fleet.PreemptiblePool, fleet.OnDemandPool, fleet.UnknownPool}
	slices.SortFunc(quotas, func(a, b Quota) int {
		return cmp.Or(cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Family, b.Family), slices.Index(pools, a.Pool)-slices.Index(pools, b.Pool),
			cmp.Compare(b.Source, a.Source), cmp.Compare(a.Project, b.Project))
	})
	limited := map[string]bool{}
	for _, q := range quotas {
		if len(grid.Rows) == 0 || grid.Rows[len(grid.Rows)-1].Place != q.Zone {
			grid.Rows = append(grid.Rows, GridRow{q.Zone, map[string][]Gauge{}})
		}
		cells, column := grid.Rows[len(grid.Rows)-1].Cells, ColumnOf(q.Family)
		cells[column], limited[column] = addQuota(cells[column], q), limited[column] || q.Known
	}
	all := slices.SortedFunc(maps.Keys(limited), func(a, b string) int { return cmp.Or(compareGenerations(a, b), cmp.Compare(a, b)) })
	for _, column := range all {
		if limited[column] {
			grid.Columns = append(grid.Columns, column)
		} else {
			grid.Folded = append(grid.Folded, column)
		}
	}
	if len(all) <= roomyColumns || len(grid.Columns) == 0 {
		grid.Columns, grid.Folded = all, nil
	}
	return grid
}

func addQuota(gauges []Gauge, q Quota) []Gauge {
	i := slices.IndexFunc(gauges, func(g Gauge) bool { return g.Source == q.Source && g.Family == q.Family && g.Pool == q.Pool })
	if i < 0 {
		i, gauges = len(gauges), append(gauges, Gauge{Source: q.Source, Family: q.Family, Pool: q.Pool})
	}
	gauges[i].Chips, gauges[i].Quotas = gauges[i].Chips.plus(q.Chips), append(gauges[i].Quotas, q)
	return gauges
}

// FullCaps lists, once for each project, the quotas of the row whose zone has used four fifths of its cap on requests.
func (r GridRow) FullCaps() (full []Quota) {
	for _, gauges := range r.Cells {
		for _, gauge := range gauges {
			for _, q := range gauge.Quotas {
				if q.Requests.Limit.Known && 5*q.Requests.Used >= 4*q.Requests.Limit.Value {
					full = append(full, q)
				}
			}
		}
	}
	slices.SortFunc(full, func(a, b Quota) int { return cmp.Compare(a.Project, b.Project) })
	return slices.CompactFunc(full, func(a, b Quota) bool { return a.Project == b.Project })
}
