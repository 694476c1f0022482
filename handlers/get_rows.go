package handlers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tpuboard/internal/capacity"
	"tpuboard/views"
)

const (
	// bestShown is how many options are listed before a fold, besides the suggested ones.
	bestShown = 4
	// foldedShown is how many the folds draw. Each size and fit gets an equal share, or small sizes, which rank first, would take all.
	foldedShown = 150
)

// arrange does not move a row for being ticked, since it would jump from under the pointer.
func (o *order) arrange(rows []*views.GetOption) {
	type section struct {
		fit   capacity.Fit
		chips int
	}
	// The same hardware through another project or source is no better a bet, so only the best way to it is above the fold.
	hardware := func(row *views.GetOption) string { return row.Zone + row.Shape.Type + string(row.Tier) }
	listed, shown, drawn := 0, map[string]bool{}, map[section]int{}
	for _, row := range rows {
		shown[hardware(row)] = shown[hardware(row)] || row.Suggested
		drawn[section{row.Fit, row.Shape.Chips}] = 0
	}
	for _, row := range rows {
		fold := &o.More
		if row.Fit == capacity.DoesNotFit {
			fold = &o.Unfit
		}
		switch {
		case row.Outside, row.Suggested, fold == &o.More && len(rows) <= 2*bestShown:
			o.Best = append(o.Best, row)
		case fold == &o.More && !shown[hardware(row)] && listed < bestShown:
			o.Best, listed, shown[hardware(row)] = append(o.Best, row), listed+1, true
		case row.Ticked || drawn[section{row.Fit, row.Shape.Chips}] < max(foldedShown/len(drawn), bestShown):
			fold.Options = append(fold.Options, row)
			drawn[section{row.Fit, row.Shape.Chips}]++
		default:
			fold.Left++
			continue
		}
		row.Terms = fmt.Sprintf("%s %s %.2f", row.Fit, row.Billing, row.USDPerHour)
		if row.Ticked {
			o.Picked = append(o.Picked, row)
		}
	}
	slices.SortStableFunc(o.Picked, func(a, b *views.GetOption) int { return cmp.Compare(a.Delay, b.Delay) })
}

// changeSince says how a ticked option has become worse than the terms that the page showed. It is empty if it has not.
func changeSince(shown string, row *views.GetOption) string {
	var was capacity.Option
	if _, err := fmt.Sscanf(shown, "%s %s %f", &was.Fit, &was.Billing, &was.USDPerHour); err != nil {
		return "" // no page showed it
	}
	switch {
	case row.Gone:
		return row.Title() + " is no longer sold to you. Untick it."
	case row.Fit != was.Fit && was.Fit != capacity.DoesNotFit && row.Fit != capacity.Fits:
		return strings.TrimSpace(row.Title() + " no longer fits as it did. " + row.Why)
	case was.Billing != row.Billing && row.Billing == capacity.Unpriced:
		return row.Title() + " would now be billed, at a price that is not known."
	case row.USDPerHour > was.USDPerHour+0.01:
		return fmt.Sprintf("%s now costs %s an hour. You saw: %s.", row.Title(), row.Cost(), (&views.GetOption{Option: was}).Cost())
	}
	return ""
}
