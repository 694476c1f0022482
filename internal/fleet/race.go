package fleet

import (
	"slices"
	"time"

	"tpuboard/internal/text"
)

const DefaultRaceDeadline = text.Day

// Race asks for several options, keeps the first to start and cancels the others. With Again it does so in rounds.
type Race struct {
	// RequestID is the race's name. Its options may have other ids.
	RequestID string       `json:"requestId"`
	Options   []RaceOption `json:"options"`
	// Deadline is when the current round gives up. Each round gets as long as the first.
	Deadline   time.Time `json:"deadline"`
	KeepWinner bool      `json:"keepWinner,omitempty"`
	Again      Again     `json:"again,omitzero"`
	// LeaseUntil is the end of the lease that the winner gets, if any.
	LeaseUntil time.Time `json:"leaseUntil,omitzero"`
	// ByZones marks a new race that was given as one spec and a list of zones, so that the spec must hold in all of them.
	ByZones bool `json:"-"`

	// The autopilot sets the rest.

	// Winner is the target of the option that won the current round. It is zero until one has.
	Winner Name  `json:"winnerName,omitzero"`
	Round  Round `json:"round"`
	// Warnings are those from its start, and any about the parts of a slice that could not be deleted.
	Warnings []string `json:"warnings,omitempty"`
	// Hidden counts the options that Rule.Within has left out.
	Hidden int `json:"-"`
}

// Again is the terms, as those of a keep-alive, on which a preemption of the winner starts a new round. It is zero for a race of one round.
type Again struct {
	Until   time.Time     `json:"until"`
	Grace   time.Duration `json:"grace"`
	PerHour int           `json:"perHour"`
	PerDay  int           `json:"perDay"`
}

func (a Again) On() bool { return a != Again{} }

// Round is one try at all of a race's options.
type Round struct {
	// Number counts from 1. Delays count from Began.
	Number int       `json:"number"`
	Began  time.Time `json:"began"`
	// Restarts are when the latest rounds but the first began, newest first. They spend the budget.
	Restarts []time.Time `json:"restarts,omitempty"`
	// AfterAction is the key of the race's last action in an earlier round.
	AfterAction int64 `json:"afterAction,omitempty"`
	// Former is the last winner of an earlier round, and FormerResource its key. This round deletes it.
	Former         Name  `json:"former,omitzero"`
	FormerResource int64 `json:"formerResource,omitempty"`
	// Lost marks a round that every option has dropped out of, and that another will follow.
	Lost bool `json:"lost,omitempty"`
	// Cleared marks a round that has been won, and whose other options are gone.
	Cleared bool `json:"cleared,omitempty"`
}

func (r Race) HasWinner() bool { return r.Winner != Name{} }

// Option is the one with this target, or nil.
func (r Race) Option(target Name) *RaceOption {
	if i := slices.IndexFunc(r.Options, func(o RaceOption) bool { return o.Target == target }); i >= 0 {
		return &r.Options[i]
	}
	return nil
}

// DueAt is when an option is requested in the current round.
func (r Race) DueAt(option RaceOption) time.Time { return r.Round.Began.Add(option.After) }

// AskedNow reports an option that a person has just asked for, and that no pause or outage holds back. The autopilot times the others.
func (r Race) AskedNow(target Name) bool {
	option := r.Option(target)
	return option != nil && r.Round.Number == 1 && option.After == 0 && len(option.Reclaim) == 0
}

// Zones names each zone once, in the order of the options.
func (r Race) Zones() []string { return r.distinct(func(target Name) string { return target.Zone }) }

// Projects names each project once, in the order of the options.
func (r Race) Projects() []string {
	return r.distinct(func(target Name) string { return target.Project })
}

func (r Race) distinct(part func(Name) string) (parts []string) {
	for _, option := range r.Options {
		if !slices.Contains(parts, part(option.Target)) {
			parts = append(parts, part(option.Target))
		}
	}
	return parts
}

// Refused lists the options that have dropped out of the current round.
func (r Race) Refused() []RaceOption {
	return slices.DeleteFunc(slices.Clone(r.Options), func(o RaceOption) bool { return o.Refusal == nil })
}

// Largest is the shape of the option with the most chips.
func (r Race) Largest() (largest Shape) {
	for i, option := range r.Options {
		if i == 0 || option.Shape.Chips > largest.Chips {
			largest = option.Shape
		}
	}
	return largest
}

// Widened is the target of the first adopted option, or zero. It alone counts as part of the race under a limit,
// since cancelling a race leaves all that it adopted.
func (r Race) Widened() Name {
	if i := slices.IndexFunc(r.Options, func(o RaceOption) bool { return o.Adopted }); i >= 0 {
		return r.Options[i].Target
	}
	return Name{}
}

// Succeeds reports whether the winner takes the place of what has this name, and so takes over its lease.
func (r Race) Succeeds(name Name) bool {
	option := r.Option(name)
	return option != nil && (option.Adopted || name == r.Round.Former)
}
