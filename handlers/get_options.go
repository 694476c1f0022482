package handlers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// mostPicksRead bounds the work for a form with every box ticked.
const mostPicksRead = 4 * fleet.MaxRaceOptions

// listOptions answers the question. Ticks outlast a change of it, unless they are still the ones that were suggested.
func (s *Server) listOptions(c echo.Context, o *order, maySuggest bool) error {
	market, err := s.marketFor(c, o)
	if err != nil {
		return err
	}
	var found capacity.Options
	wish, problems := capacity.ParseWish(o.Question)
	if len(problems) == 0 {
		found = market.Options(wish)
	}
	o.Wish, o.Problems, o.Note = wish, append(o.Problems, problems...), found.Note
	if len(found.All) == 0 && len(problems) == 0 {
		o.Note = cmp.Or(ruledOut(wish, o.Limit), o.Note)
	}
	o.Unread, o.Estimating = len(market.Shops) == 0, market.WaitStatsByKind == nil
	o.NoQuota = len(found.All) > 0 && !slices.ContainsFunc(found.All, func(option capacity.Option) bool { return option.Fit != capacity.FitUnknown })
	o.Regions, o.Generations = market.Regions(), generationsIn(market, wish)

	picked, suggested := o.Draft.PicksText(), o.Draft[form.FieldSuggested]
	if maySuggest && (picked == "" && suggested == "" || o.newQuestion && (picked == "" || picked == suggested)) {
		o.Draft.Suggest(suggestions(found.All))
	}
	rows := make([]*views.GetOption, len(found.All))
	for i, option := range found.All {
		rows[i] = &views.GetOption{Option: option}
	}
	o.arrange(o.tick(rows, market))
	return nil
}

// ruledOut says so if a person's limit allows none of the tiers, or none of the projects, that they ask for.
func ruledOut(wish capacity.Wish, limit access.LimitUse) string {
	allowsTier := func(tier fleet.Tier) bool {
		return len(limit.AdminIn) > 0 || len(limit.Tiers) == 0 || slices.Contains(limit.Tiers, tier)
	}
	switch {
	case len(wish.Tiers) > 0 && !slices.ContainsFunc(wish.Tiers, allowsTier):
		return "Your limit allows only these tiers: " + limit.TierNames() + ". Choose one of them, or ask an admin to allow others."
	case len(wish.Projects) > 0 && !slices.ContainsFunc(wish.Projects, limit.AllowsProject):
		return "Your limit allows only these projects: " + strings.Join(limit.Projects, ", ") + ". Use one of them, or ask an admin to allow others."
	}
	return ""
}

func suggestions(options []capacity.Option) (picks []form.Pick) {
	for _, option := range options {
		if option.Suggested {
			picks = append(picks, form.Pick{Key: option.Key(), After: views.DelayValue(option.After)})
		}
	}
	return picks
}

// generationsIn are those on sale or asked for. Until a catalogue has been read they are all.
func generationsIn(market capacity.Market, wish capacity.Wish) []string {
	prefixes, sold := map[string]bool{}, slices.Clone(wish.Families)
	for _, shop := range market.Shops {
		for _, size := range shop.Types {
			prefix, _, _ := strings.Cut(size, "-")
			prefixes[prefix] = true
		}
	}
	for prefix := range prefixes {
		family, _ := fleet.FindAnyFamily(prefix)
		sold = append(sold, family.Name)
	}
	return slices.DeleteFunc(capacity.Generations(), func(name string) bool { return len(prefixes) > 0 && !slices.Contains(sold, name) })
}

// tick marks the rows that the form has ticked, and puts first those that the question no longer covers.
func (o *order) tick(rows []*views.GetOption, market capacity.Market) []*views.GetOption {
	picks := o.Draft.Picks()
	if count := len(picks) + fleet.CountTrue(o.Widened != nil); count > fleet.MaxRaceOptions {
		o.Problems.Addf(fleet.FieldOptions, "That is %d options, and %d is the most. Untick %d.", count, fleet.MaxRaceOptions, count-fleet.MaxRaceOptions)
	}
	byKey := make(map[string]*views.GetOption, len(rows))
	for _, row := range rows {
		byKey[row.Key()] = row
	}
	var outside []*views.GetOption
	for _, pick := range picks[:min(len(picks), mostPicksRead)] {
		row := byKey[pick.Key]
		if row == nil {
			if row = lookUpOption(market, pick.Key); row == nil {
				o.Problems.Addf(fleet.FieldOptions, "%q is not an option.", pick.Key)
				continue
			}
			outside = append(outside, row)
		}
		row.Ticked = true
		if pick.After != "" {
			var err error
			if row.Delay, err = text.ParseDuration(pick.After); err != nil {
				o.Problems.Addf(fleet.FieldOptions, "%v", err)
			}
		}
	}
	return append(outside, rows...)
}

// lookUpOption asks for just the option that a key names. It is nil for what is no key.
func lookUpOption(market capacity.Market, key string) *views.GetOption {
	part := strings.Split(key, "/")
	if len(part) != 5 || !fleet.ShapeOfType(part[3]).Known() {
		return nil
	}
	offer := fleet.Offer{Place: fleet.Place{Project: part[0], Zone: part[1], Source: fleet.Source(part[2])}, Shape: fleet.ShapeOfType(part[3]), Tier: fleet.Tier(part[4])}
	wish := capacity.Wish{
		Chips: offer.Shape.Chips, Min: offer.Shape.Chips, Families: []string{offer.Shape.Family},
		Tiers: []fleet.Tier{offer.Tier}, Regions: []string{offer.Zone}, Projects: []string{offer.Project},
	}
	for _, option := range market.Options(wish).All {
		if option.Key() == key {
			return &views.GetOption{Option: option, Outside: true}
		}
	}
	gone := capacity.Option{Offer: offer, Fit: capacity.DoesNotFit, Billing: capacity.Unpriced}
	gone.Wait.TooFew, gone.Lifetime.TooFew = true, true
	return &views.GetOption{Option: gone, Outside: true, Gone: true}
}
