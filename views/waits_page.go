package views

import (
	"context"
	"slices"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Waits is the page of how long requests have waited and run.
type Waits struct {
	Estimating bool // the first estimate is not there yet
	All, Rows  []capacity.WaitStats
	Sort       string
}

// waitColumns have their sort keys as values.
func waitColumns() []option {
	return []option{
		{value: "type", label: "Type"}, {value: "tier", label: "Tier"}, {value: "zone", label: "Zone"},
		{value: "wait", label: "Usual wait"}, {value: "long-wait", label: "9 in 10 start within"}, {value: "requests", label: "Requests seen"},
		{value: "run", label: "Usual run"}, {value: "long-run", label: "9 in 10 end within"}, {value: "runs", label: "Runs seen"},
	}
}

// direction is a column's aria-sort.
func (w Waits) direction(column string) string {
	return map[string]string{column: "ascending", "-" + column: "descending"}[w.Sort]
}

func (w Waits) sortURL(ctx context.Context, column string) string {
	if w.Sort == column {
		column = "-" + column
	}
	return WithParams(frame(ctx).URL, "sort", column)
}

// pickers offer the values that have history.
func (w Waits) pickers() []picker {
	values := func(of func(capacity.WaitStats) string) (all []string) {
		for _, e := range w.All {
			all = append(all, of(e))
		}
		slices.SortFunc(all, text.CompareNatural)
		return slices.Compact(all)
	}
	var tiers []option
	for _, tier := range values(func(e capacity.WaitStats) string { return string(e.Tier) }) {
		tiers = append(tiers, option{value: tier, label: fleet.Tier(tier).Label()})
	}
	types := append(values(capacity.WaitStats.Generation), values(func(e capacity.WaitStats) string { return e.Type })...)
	return []picker{
		{key: "type", label: "All types", options: plainOptions(types)},
		{key: "tier", label: "All tiers", options: tiers},
		{key: "zone", label: "All zones", options: plainOptions(values(func(e capacity.WaitStats) string { return e.Zone }))},
	}
}
