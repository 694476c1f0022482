package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type Usage struct {
	capacity.Usage
	Range        Range // zero when the period's start is given
	By           capacity.Facet
	EndingGrants []fleet.Allowance
	Problem      *fleet.Error
}

// Range is a length of time that ends now.
type Range struct {
	Name, label string
	Length      time.Duration
}

func Ranges() []Range {
	return []Range{
		{"day", "24 hours", text.Day}, {"week", "7 days", 7 * text.Day}, {"month", "30 days", 30 * text.Day},
		{"quarter", "90 days", 90 * text.Day}, {"year", "Year", 365 * text.Day},
	}
}

func facetLabel(facet capacity.Facet) string {
	if facet == capacity.ByFamily {
		return "Generation"
	}
	return text.Sentence(string(facet))
}

func facetValueLabel(facet capacity.Facet, value string) string {
	switch {
	case facet == capacity.ByOwner && value == capacity.NoOwner:
		return "No owner"
	case facet == capacity.ByTier:
		value = fleet.Tier(value).Label()
	}
	return cmp.Or(value, "Unknown")
}

func holderLabel(facet capacity.Facet, h capacity.Holder) string {
	return facetValueLabel(facet, h.FilterValue(facet))
}

// seriesLabels name the colours of a chart.
func seriesLabels(u capacity.Usage, by capacity.Facet) (labels []string) {
	for _, row := range u.Rows[:min(len(u.Rows), colouredRows+1)] {
		labels = append(labels, holderLabel(by, row.Holder))
	}
	if others := len(u.Rows) - colouredRows; others > 1 {
		labels[colouredRows] = text.Count(others, "other")
	}
	return labels
}

func (u Usage) pickers(ctx context.Context) (pickers []picker) {
	for _, facet := range capacity.Facets() {
		values := slices.SortedFunc(maps.Keys(u.Seen[facet]), text.CompareNatural)
		if facet == capacity.ByProject {
			if values = person(ctx).Projects; len(values) == 1 && frame(ctx).URL.Query().Get("project") == "" {
				continue
			}
		}
		p := picker{key: string(facet), label: "Every " + strings.ToLower(facetLabel(facet))}
		for _, value := range values {
			if value != "" {
				p.options = append(p.options, option{value, facetValueLabel(facet, value)})
			}
		}
		pickers = append(pickers, p)
	}
	return pickers
}

// usageURL is a path with the present page's query, amended.
func usageURL(ctx context.Context, path string, keysAndValues ...string) string {
	return Amend(&url.URL{Path: path, RawQuery: frame(ctx).URL.RawQuery}, keysAndValues...)
}

func isPartial(u capacity.Usage) bool { return u.Unwatched >= time.Minute }

func hasGaps(u capacity.Usage) bool {
	return slices.ContainsFunc(u.Columns, func(c capacity.Column) bool { return c.Gap || c.Partial })
}

// showsIdle also covers a period that was measured before metrics were turned off.
func showsIdle(ctx context.Context, u capacity.Usage) bool {
	return u.Total.Measured > 0 || showsUse(ctx)
}

// negligible is what rounding can leave of a difference of sums.
const negligible = 1e-6

// hours keeps a decimal of a small figure, which would otherwise read as none.
func hours(value float64) string {
	if value > negligible && value < 0.95 {
		return strconv.FormatFloat(max(value, 0.1), 'f', 1, 64)
	}
	return text.Number(int(math.Round(value)))
}

// measuredShare rounds down, so that 100% means all of it.
func measuredShare(use capacity.Use) string {
	const rounding = 1e-6
	return fmt.Sprintf("%d%%", int(100*use.Measured/max(use.ChipHours, use.Measured)+rounding))
}

func periodText(p capacity.Period) string {
	const layout = "Jan 2, 2006 15:04"
	return p.Start.UTC().Format(layout) + " to " + p.End.UTC().Format(layout) + " UTC"
}

// priceLines are config lines that lack only the figure.
func priceLines(prices []fleet.Price) string {
	var lines []string
	for _, price := range prices {
		lines = append(lines, fmt.Sprintf("  - {family: %s, tier: %s, region: %s, usd: PRICE}", price.Family, price.Tier, price.Region))
	}
	slices.Sort(lines)
	return "prices:\n" + strings.Join(lines, "\n")
}
