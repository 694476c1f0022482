package views

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Race is a race in force or ended, with only the options that its reader may see.
type Race struct {
	*fleet.Rule
	Options []RaceOption
	MayStop bool
}

// RaceOption is one line of a race's table.
type RaceOption struct {
	fleet.RaceOption
	Entry *fleet.Entry // nil while it does not exist
}

// raceState is the word for a race as a whole, and its tone.
func raceState(race *fleet.Rule) (label, tone string) {
	switch {
	case race.Status == fleet.RuleRunning:
		return "Waiting", "wait"
	case race.Status == fleet.RaceCancelled && race.InForce():
		return "Cancelling", "ended"
	}
	return text.Sentence(string(race.Status)), ruleTone(race.Status)
}

// distinct lists each value once, in the order of the options.
func distinct(race fleet.Race, of func(fleet.RaceOption) string) (values []string) {
	for _, option := range race.Options {
		if value := of(option); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func raceTypes(race fleet.Race) []string {
	return distinct(race, func(o fleet.RaceOption) string { return o.Shape.Label() })
}

func raceTiers(race fleet.Race) []string {
	return distinct(race, func(o fleet.RaceOption) string { return o.Tier.Label() })
}

// oneOrCount is the only value, or how many there are.
func oneOrCount(values []string, noun string) string {
	if len(values) == 1 {
		return values[0]
	}
	return text.Count(len(values), noun)
}

// raceSize reads "64 chips", or "up to 64 chips" when its options differ.
func raceSize(race fleet.Race) string {
	largest := race.Largest()
	switch {
	case !largest.Known():
		return "size unknown"
	case slices.ContainsFunc(race.Options, func(o fleet.RaceOption) bool { return o.Shape.Chips != largest.Chips }):
		return "up to " + text.Count(largest.Chips, "chip")
	}
	return text.Count(largest.Chips, "chip")
}

func raceSummary(race fleet.Race) string {
	return strings.Join([]string{text.Count(len(race.Options), "option"), oneOrCount(raceTypes(race), "type"), raceSize(race), oneOrCount(race.Zones(), "zone")}, " · ")
}

func countOptions(race fleet.Race, statuses ...fleet.OptionStatus) (count int) {
	for _, option := range race.Options {
		count += fleet.CountTrue(slices.Contains(statuses, option.Status))
	}
	return count
}

// raceProgress reads "2 waiting · 1 later · 1 dropped out".
func raceProgress(race fleet.Race) string {
	var parts []string
	add := func(word string, statuses ...fleet.OptionStatus) {
		if count := countOptions(race, statuses...); count > 0 {
			parts = append(parts, text.Number(count)+" "+word)
		}
	}
	add("waiting", fleet.OptionReclaiming, fleet.OptionRequested, fleet.OptionWaiting)
	add("later", fleet.OptionDelayed)
	add("dropped out", fleet.OptionFailed)
	add("being cancelled", fleet.OptionCancelling)
	return strings.Join(parts, " · ")
}

func (r Race) budget(now time.Time) string {
	within := func(period time.Duration) (count int) {
		for _, restart := range r.Race.Round.Restarts {
			count += fleet.CountTrue(now.Sub(restart) < period)
		}
		return count
	}
	return fmt.Sprintf("%d of %d this hour · %d of %d today", within(time.Hour), r.Race.Again.PerHour, within(text.Day), r.Race.Again.PerDay)
}

// raceAdvice is what to do about one cause, and the zones that it has stopped.
type raceAdvice struct {
	fleet.Advice
	zones []string
}

// advice has each remedy once, however many options it covers. A race that was won needs none.
func (r Race) advice(ctx context.Context) (all []raceAdvice) {
	for _, option := range r.Options {
		if option.Refusal == nil || r.Status == fleet.RaceWon {
			continue
		}
		advice := advise(ctx, option.Refusal, option.Target)
		i := slices.IndexFunc(all, func(a raceAdvice) bool { return a.Advice == advice })
		switch {
		case advice.Next+advice.Command == "":
		case i < 0:
			all = append(all, raceAdvice{advice, []string{option.Target.Zone}})
		case !slices.Contains(all[i].zones, option.Target.Zone):
			all[i].zones = append(all[i].zones, option.Target.Zone)
		}
	}
	return all
}

// cancelText says what a cancel loses.
func (r Race) cancelText() string {
	var waiting []fleet.RaceOption
	for _, option := range r.Options {
		if !option.Adopted && (option.Status == fleet.OptionRequested || option.Status == fleet.OptionWaiting) {
			waiting = append(waiting, option.RaceOption)
		}
	}
	if len(waiting) == 0 {
		return "Nothing that it asked for is waiting at Google, and nothing more will be requested."
	}
	return fmt.Sprintf("%s for %s will be deleted, and %s in Google's queue. Nothing more will be requested.",
		text.Count(len(waiting), "request"), raceSize(fleet.Race{Options: waiting}), text.Plural(len(waiting), "loses its place", "lose their places"))
}

func regionsOf(zones []string) (regions []string) {
	for _, zone := range zones {
		if !slices.Contains(regions, fleet.Region(zone)) {
			regions = append(regions, fleet.Region(zone))
		}
	}
	return regions
}
