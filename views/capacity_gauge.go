package views

import (
	"fmt"
	"strings"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func percent(value float64) string { return fmt.Sprintf("%.2f%%", value) }

// segment is a part of a quota, placed on its bar in percent.
type segment struct {
	Word, Tone string
	Chips      int
	X, Width   string
}

// segments divides a bar. Its full width is the limit, or what is in use if that is more.
func segments(chips capacity.Chips) (all []segment) {
	whole, offset := float64(max(chips.Size, chips.Used(), 1)), 0.0
	for _, s := range []segment{
		{Word: "running", Tone: "ok", Chips: chips.Running},
		{Word: "waiting", Tone: "wait", Chips: chips.Waiting},
		{Word: "ended", Tone: "held", Chips: chips.Ended},
		{Word: "reserved or stopped", Tone: "idle", Chips: chips.Other},
	} {
		if s.Chips > 0 {
			width := 100 * float64(s.Chips) / whole
			s.X, s.Width, offset = percent(offset), percent(width), offset+width
			all = append(all, s)
		}
	}
	return all
}

// spentOn is segments with the last part told apart, as there is room for that in the details.
func spentOn(q capacity.Quota) []segment {
	chips, reserved := q.Chips, q.Reserved.Amount/q.PerChip
	chips.Other = 0
	parts := segments(chips)
	other := "not running"
	if len(q.Reservations) > 0 {
		other = "in other use, Google says"
	}
	for _, s := range []segment{{Word: "reserved", Chips: reserved}, {Word: other, Chips: q.Chips.Other - reserved}} {
		if s.Chips > 0 {
			s.Tone = "idle"
			parts = append(parts, s)
		}
	}
	return parts
}

func poolLabel(pool fleet.Pool) string {
	return map[fleet.Pool]string{
		fleet.ReservedPool: "Reserved", fleet.PreemptiblePool: "Spot", fleet.OnDemandPool: "On demand", fleet.UnknownPool: "Tier unknown",
	}[pool]
}

func generationLabel(generation string) string { return strings.Replace(generation, "tpu", "TPU", 1) }

func columnLabel(column string) string {
	return generationLabel(strings.NewReplacer("-pod", " Pod", "-serving", " small").Replace(column))
}

// sizesOf names the slices that a quota is for, where Google splits a generation's quota by size.
func sizesOf(family string) string {
	switch {
	case strings.HasSuffix(family, "-serving"):
		return "slices of up to 8 chips"
	case strings.HasSuffix(family, "-pod"):
		return "slices of over 4 chips"
	}
	return ""
}

func isKnown(q capacity.Quota) bool    { return q.Known }
func isOutdated(q capacity.Quota) bool { return q.Stale }

func lacksLimit(g capacity.Gauge) bool   { return g.Count(isKnown) == 0 }
func isGaugeStale(g capacity.Gauge) bool { return g.Count(isOutdated) > 0 }

// usedText adds up gauges that have no limit. A reserved request is in the on-demand one too, and counts once.
func usedText(gauges ...capacity.Gauge) string {
	used := 0
	for _, g := range gauges {
		used += g.Chips.Used()
		for _, q := range g.Quotas {
			if len(gauges) > 1 && q.Source == fleet.TPUSource {
				used -= q.Reserved.Amount / q.PerChip
			}
		}
	}
	if used == 0 {
		return "in use"
	}
	return text.Number(used) + " used"
}

// gaugeNotes are the reasons not to take a gauge's figure at face value.
func gaugeNotes(g capacity.Gauge) (notes []string) {
	if known := g.Count(isKnown); known > 0 && known < len(g.Quotas) {
		notes = append(notes, text.Count(len(g.Quotas)-known, "limit")+" unknown")
	}
	if g.Count(func(q capacity.Quota) bool { return q.RegionBinds }) > 0 {
		notes = append(notes, "Region's limit applies")
	}
	if g.Count(func(q capacity.Quota) bool { return q.TakesSpot }) > 0 {
		notes = append(notes, "Spot counts here too")
	}
	if g.Chips.Stopped > 0 {
		notes = append(notes, text.Count(g.Chips.Stopped, "stopped chip")+" may count")
	}
	return notes
}

// inChipsAndCores takes an amount in the quota's own unit.
func inChipsAndCores(q capacity.Quota, amount int) string {
	chips := text.Count(amount/q.PerChip, "chip")
	if q.PerChip > 1 {
		return chips + " (" + text.Count(amount, "core") + ")"
	}
	return chips
}

func freeText(q capacity.Quota) string {
	switch {
	case q.Unsized:
		return "Size unknown"
	case !q.Known && q.Pool == fleet.ReservedPool:
		return "Reservation's size unknown"
	case !q.Known:
		return "Limit unknown"
	case q.Chips.Used() > q.Chips.Size:
		return fmt.Sprintf("%s over the limit of %s", text.Number(q.Chips.Used()-q.Chips.Size), text.Count(q.Chips.Size, "chip"))
	}
	return fmt.Sprintf("%s of %s free", text.Number(q.Chips.Free), text.Count(q.Chips.Size, "chip"))
}

// reclaimPartURL covers the ended requests of one account.
func reclaimPartURL(a capacity.Account) string {
	return link("/reclaim", "project", a.Project, "zone", a.Zone, "family", a.Family, "pool", string(a.Pool))
}

// reclaimURL covers all that would free a quota, which for on demand includes ended reserved requests.
func reclaimURL(a capacity.Account) string {
	if a.Pool == fleet.OnDemandPool {
		return reclaimPartURL(a) + "&reserved=on"
	}
	return reclaimPartURL(a)
}
