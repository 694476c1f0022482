package capacity

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

type Period = fleet.Period

type Usage struct {
	// Period is what was asked for, up to now.
	Period Period
	Rows   []*UsageRow // largest first
	Total  Use
	// Unwatched is the most that any zone went unwatched in the period. Above zero, the figures are lower bounds.
	Unwatched time.Duration
	// Watched is false when nothing at all is known of the period.
	Watched bool
	// HistoryBegins is the earliest that any zone was watched, in the period or not, as far as that is kept.
	HistoryBegins time.Time
	// Columns are ColumnWidth wide, but for the first and the last.
	Columns     []Column
	ColumnWidth time.Duration
	// Seen has the filter values that occur in the period, whatever the filter.
	Seen map[Facet]map[string]bool
}

// UsageRow has a point for each column.
type UsageRow struct {
	Use
	Points []Point
}

type Point struct {
	ChipHours float64
	Downtime
}

// LoadUsage counts the time for which hardware is known to have run, waited or been down.
func LoadUsage(ctx context.Context, report *store.Report, q UsageQuery, prices Prices) (Usage, error) {
	q.Period.End = fleet.Earlier(q.Period.End, report.Now)
	t := usageTotals{query: q, prices: prices, rows: map[Holder]*UsageRow{}, Usage: Usage{Period: q.Period, Seen: map[Facet]map[string]bool{}}}
	for _, facet := range Facets() {
		t.Seen[facet] = map[string]bool{}
	}
	if q.Period.Empty() {
		return t.Usage, nil
	}
	t.cutUp()
	sums, err := report.Sums(ctx, t.pieces...)
	if err != nil {
		return Usage{}, err
	}
	for g, pieces := range sums {
		t.addSums(g, pieces)
	}
	for _, part := range t.parts {
		measured, err := report.UseHours(ctx, part)
		if err != nil {
			return Usage{}, err
		}
		for g, hours := range measured {
			if row := t.rowOf(g); row != nil {
				row.add(prices.idleUse(g, hours, part))
			}
		}
	}
	slices.SortFunc(t.Rows, largestFirst)
	for _, row := range t.Rows {
		t.Total.add(row.Use)
	}
	err = t.markUnwatched(ctx, report, q.Filter[ByZone])
	return t.Usage, err
}

// usageTotals is a Usage in the making. No price changes within a part, and a piece lies in one part and one column.
type usageTotals struct {
	Usage
	query            UsageQuery
	prices           Prices
	rows             map[Holder]*UsageRow
	parts, pieces    []Period
	partOf, columnOf []int // of each piece
}

func (t *usageTotals) cutUp() {
	columns := []Period{t.Period}
	if t.query.Charted {
		t.ColumnWidth = columnWidth(t.Period.Length().Truncate(time.Minute))
		columns = cutEvery(t.Period, t.ColumnWidth)
	}
	t.parts = t.prices.cutAtGrantEnds(t.Period)
	for c, column := range columns {
		t.Columns = append(t.Columns, Column{Period: column})
		for p, part := range t.parts {
			if piece := column.Within(part); !piece.Empty() {
				t.pieces, t.partOf, t.columnOf = append(t.pieces, piece), append(t.partOf, p), append(t.columnOf, c)
			}
		}
	}
}

// rowOf is nil for a group that the filter leaves out.
func (t *usageTotals) rowOf(g fleet.Group) *UsageRow {
	holder := holderOf(g)
	for facet, values := range t.Seen {
		values[holder.FilterValue(facet)] = true
	}
	if !t.query.wants(holder) {
		return nil
	}
	holder = holder.only(t.query.By)
	if t.rows[holder] == nil {
		t.rows[holder] = &UsageRow{Use{Holder: holder}, make([]Point, len(t.Columns))}
		t.Rows = append(t.Rows, t.rows[holder])
	}
	return t.rows[holder]
}

func (t *usageTotals) addSums(g fleet.Group, pieces []fleet.SpanSums) {
	if !slices.ContainsFunc(pieces, func(sums fleet.SpanSums) bool { return sums != fleet.SpanSums{} }) {
		return
	}
	row := t.rowOf(g)
	if row == nil {
		return
	}
	byPart := make([]fleet.SpanSums, len(t.parts))
	for i, sums := range pieces {
		byPart[t.partOf[i]].Add(sums)
		point := &row.Points[t.columnOf[i]]
		point.ChipHours += sums.Hours(fleet.SpanRunning) * float64(g.Shape.Chips)
		point.Downtime = point.plus(downtimeOf(sums, g.Shape))
	}
	for i, sums := range byPart {
		row.add(Use{Downtime: downtimeOf(sums, g.Shape)})
		if hours := sums.Hours(fleet.SpanRunning); hours > 0 {
			row.add(t.prices.use(g, hours, t.parts[i]))
		}
	}
}

func largestFirst(a, b *UsageRow) int {
	// Sums that are equal can differ in their last bits.
	order := cmp.Compare(math.Round(b.ChipHours*1e6), math.Round(a.ChipHours*1e6))
	for _, facet := range Facets() {
		order = cmp.Or(order, cmp.Compare(a.Value(facet), b.Value(facet)))
	}
	return order
}
