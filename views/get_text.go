package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func kindText(shape fleet.Shape, tier fleet.Tier) string {
	return shape.Label() + " " + strings.ToLower(tier.Label())
}

// Title tells an option from the others in a sentence.
func (o *GetOption) Title() string {
	title := kindText(o.Shape, o.Tier) + " in " + o.Zone + " (" + o.Project
	if o.Source == fleet.ComputeSource {
		title += ", Compute Engine"
	}
	return title + ")"
}

func (o *GetOption) fit() (tone, words string) {
	switch {
	case o.Gone:
		return "bad", "No longer sold"
	case o.OverLimit:
		return "bad", "Over your limit"
	case o.Fit == capacity.Fits && o.Tier == fleet.Reserved && o.FreeKnown:
		return "ok", text.Count(o.Free, "reserved chip") + " free"
	case o.Fit == capacity.Fits:
		return "ok", "Fits"
	case o.Fit == capacity.FitsAfterReclaim:
		return "notice", "Fits after reclaiming " + text.Number(len(o.Reclaim))
	case o.Fit == capacity.DoesNotFit && o.Tier == fleet.Reserved:
		return "bad", "Not enough reserved"
	case o.Fit == capacity.DoesNotFit:
		return "bad", "Not enough quota"
	case o.FreeKnown:
		return "idle", "May fit"
	}
	return "idle", "Limit unknown"
}

// Cost is for an hour.
func (o *GetOption) Cost() string {
	switch o.Billing {
	case capacity.Billed:
		return dollars(o.USDPerHour)
	case capacity.InGrant:
		return "Free (grant)"
	case capacity.Prepaid:
		return "Prepaid"
	}
	return "No price"
}

// cost is that of the dearest ticked option, as any of them may start.
func (g Get) cost() string {
	var most float64
	var unpriced int
	for _, o := range g.Picked {
		most, unpriced = max(most, o.USDPerHour), unpriced+fleet.CountTrue(o.Billing == capacity.Unpriced)
	}
	switch {
	case unpriced == len(g.Picked):
		return "No price is known"
	case unpriced > 0:
		return fmt.Sprintf("Up to %s an hour, but %d %s no price", dollars(most), unpriced, text.Plural(unpriced, "has", "have"))
	case most == 0:
		return "Nothing more: prepaid or in a grant"
	case len(g.Picked) == 1:
		return "About " + dollars(most) + " an hour"
	}
	return "Up to " + dollars(most) + " an hour"
}

func countWord(n int) string {
	if words := strings.Fields("no one two three four five six seven eight"); n < len(words) {
		return words[n]
	}
	return text.Number(n)
}

func (g Get) optionCount() int { return len(g.Picked) + fleet.CountTrue(g.Widened != nil) }

func (g Get) headline() string {
	switch {
	case len(g.Picked) == 0 && g.Widened != nil:
		return "Tick the options to add"
	case len(g.Picked) == 0:
		return "Tick an option"
	case g.optionCount() == 1:
		return "One request for " + text.Count(g.Picked[0].Shape.Chips, "chip")
	}
	return text.Sentence(countWord(g.optionCount())) + " options, and you keep the first to start"
}

// plan says when each option is requested.
func (g Get) plan() string {
	if len(g.Picked) == 0 {
		return "With several, up to " + countWord(fleet.MaxRaceOptions) + ", you keep the first to start."
	}
	if g.optionCount() == 1 {
		return g.Picked[0].Title() + " is requested " + whenText(g.Picked[0].Delay) + "."
	}
	var steps []string
	for rest := g.Picked; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Delay == rest[0].Delay {
			n++
		}
		verb := " "
		if len(steps) == 0 {
			verb = text.Plural(n, " is requested ", " are requested ")
		}
		steps, rest = append(steps, countWord(n)+verb+whenText(rest[0].Delay)), rest[n:]
	}
	plan := strings.Join(steps, ", ")
	plan = strings.ToUpper(plan[:1]) + plan[1:] + ". When one starts, tpuboard cancels the others."
	if g.Widened != nil {
		return g.Widened.Name.ID + " keeps its place in the queue. " + plan
	}
	return plan
}

func whenText(delay time.Duration) string {
	if delay == 0 {
		return "now"
	}
	return "after " + text.ExactDuration(delay)
}

// ids are worth showing only when the options do not all have the same one.
func (g Get) ids() (ids []string) {
	for _, o := range g.Picked {
		if o.ID != "" && !slices.Contains(ids, o.ID) {
			ids = append(ids, o.ID)
		}
	}
	return ids
}

func (o *GetOption) delays() []time.Duration {
	delays := []time.Duration{0, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 12 * time.Hour, o.Delay}
	slices.Sort(delays)
	return slices.Compact(delays)
}

// DelayValue is a delay as the form posts it.
func DelayValue(delay time.Duration) string {
	if delay == 0 {
		return ""
	}
	return text.ExactDuration(delay)
}

// places are the regions, each after the wider areas that hold it and another, such as us and us-east.
func (g Get) places() (places []string) {
	for _, region := range g.Regions {
		continent, _, _ := strings.Cut(region, "-")
		for _, area := range []string{continent, strings.TrimRight(region, "0123456789")} {
			other := func(r string) bool {
				return r != region && (strings.HasPrefix(r, area+"-") || strings.TrimRight(r, "0123456789") == area)
			}
			if slices.ContainsFunc(g.Regions, other) && !slices.Contains(places, area) {
				places = append(places, area)
			}
		}
		places = append(places, region)
	}
	if chosen := strings.Join(g.Wish.Regions, ","); chosen != "" && !slices.Contains(places, chosen) {
		places = append(places, chosen)
	}
	return places
}

func (g Get) tiers() []fleet.Tier {
	tiers := capacity.UsualTiers()
	for _, tier := range g.Wish.Tiers {
		if !slices.Contains(tiers, tier) {
			tiers = append(tiers, tier)
		}
	}
	return tiers
}
