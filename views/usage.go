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
	return WithParams(&url.URL{Path: path, RawQuery: frame(ctx).URL.RawQuery}, keysAndValues...)
}

// chosenFilters reads "nlp, Spot". It says on paper what the menus say on screen.
func (u Usage) chosenFilters(ctx context.Context) string {
	var labels []string
	for _, p := range u.pickers(ctx) {
		chosen, options := p.chosen(ctx)
		if i := slices.IndexFunc(options, func(o option) bool { return o.value == chosen }); i >= 0 {
			labels = append(labels, options[i].label)
		}
	}
	return strings.Join(labels, ", ")
}

// unwatchedText is empty if all of the period was watched.
func unwatchedText(u capacity.Usage, period string) string {
	var sentences []string
	unwatched := u.Unwatched
	if before := u.HistoryBegins.Sub(u.Period.Start); before >= time.Minute {
		unwatched -= before
		sentences = append(sentences, "History begins on "+u.HistoryBegins.UTC().Format("Jan 2, 2006 at 15:04 UTC")+", and nothing earlier is counted.")
	}
	if unwatched >= time.Minute {
		sentences = append(sentences, fmt.Sprintf("Part of the fleet was not watched for %s of %s, so its figures may be too low.", text.Span(unwatched), period))
	}
	return strings.Join(sentences, " ")
}

// lacksPrices says whether tables need a column for what has no price.
func lacksPrices(total capacity.Use) bool { return total.Unpriced+total.UnsizedHours > 0 }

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

// wholeDollars lines up in a column, where cents beside thousands would not.
func wholeDollars(usd float64) string {
	if usd > negligible && usd < 0.5 {
		return "<$1"
	}
	return "$" + text.Number(int(math.Round(usd)))
}

// measuredShare rounds down, so that 100% means all of it.
func measuredShare(use capacity.Use) string {
	const rounding = 1e-6
	return fmt.Sprintf("%d%%", int(100*use.Measured/max(use.ChipHours, use.Measured)+rounding))
}

// periodText names whole days as the date fields take them, with the last one included.
func periodText(p capacity.Period) string {
	const day, moment = "Jan 2, 2006", "Jan 2, 2006 15:04"
	start, end := p.Start.UTC(), p.End.UTC()
	switch {
	case !isMidnight(start) || !isMidnight(end):
		return start.Format(moment) + " to " + end.Format(moment) + " UTC"
	case p.Length() == text.Day:
		return start.Format(day) + " UTC"
	}
	return start.Format(day) + " to " + end.Add(-text.Day).Format(day) + " UTC"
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
