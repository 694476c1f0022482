package fleet

import (
	"slices"
	"time"
)

// MaxRaceOptions is how many ways of getting the hardware one race may try.
const MaxRaceOptions = 8

// RaceOption is one way of getting a race's hardware. Options may differ in project, zone, type, tier and source.
type RaceOption struct {
	Target Name `json:"target"`
	// Spec is dropped when the race ends, as its metadata may hold secrets. Shape and Tier are read from it when the race starts.
	Spec  RawSpec `json:"spec,omitempty"`
	Shape Shape   `json:"shape"`
	Tier  Tier    `json:"tier"`
	// After is how long after the start of a round it is requested.
	After time.Duration `json:"after,omitempty"`
	// Reclaim are ended requests that the author agreed to delete, just before this option is requested.
	Reclaim []Incarnation `json:"reclaim,omitempty"`
	// Adopted marks a request that was waiting before the race. It needs no spec, and is not sent again in the first round.
	// CreateTime picks the incarnation that the person saw. Zero means the one in the store.
	Adopted    bool      `json:"adopted,omitempty"`
	CreateTime time.Time `json:"createTime,omitzero"`

	// The rest is how it stands in the current round. The autopilot stores it, so that a page needs no query.

	Status OptionStatus `json:"status,omitempty"`
	// Resource is the key of its request. It is 0 until that has been seen.
	Resource int64 `json:"resource,omitempty"`
	// Refusal says why it dropped out before the race was decided.
	Refusal *Error `json:"refusal,omitempty"`
	// Spared marks one that tpuboard could not cancel. It never tries again, as someone may be using it by then.
	Spared bool `json:"spared,omitempty"`
}

// Incarnation is a resource as a person saw it, and not a later one of the same name.
type Incarnation struct {
	Name       Name      `json:"name"`
	CreateTime time.Time `json:"createTime"`
}

// Reclaims reports whether the option is to delete this resource first.
func (o RaceOption) Reclaims(r *Resource) bool {
	return slices.ContainsFunc(o.Reclaim, func(seen Incarnation) bool { return seen.Name == r.Name && seen.CreateTime.Equal(r.CreateTime) })
}

// OptionStatus is stored and is in the API, so a value never changes.
type OptionStatus string

const (
	OptionDelayed    OptionStatus = "delayed"    // not requested yet: its time has not come, or the race is held
	OptionReclaiming OptionStatus = "reclaiming" // ended requests are being deleted first
	OptionRequested  OptionStatus = "requested"  // Google does not list it yet
	OptionWaiting    OptionStatus = "waiting"
	OptionWon        OptionStatus = "won"
	OptionFailed     OptionStatus = "failed" // it dropped out, and Refusal says why
	OptionCancelling OptionStatus = "cancelling"
	OptionCancelled  OptionStatus = "cancelled"
	OptionLeft       OptionStatus = "left" // it was spared, or it was adopted and nothing won
)

func (s OptionStatus) Label() string {
	return map[OptionStatus]string{
		OptionDelayed: "Not requested yet", OptionReclaiming: "Reclaiming", OptionRequested: "Requested", OptionWaiting: "Waiting", OptionWon: "Started",
		OptionFailed: "Failed", OptionCancelling: "Cancelling", OptionCancelled: "Cancelled", OptionLeft: "Left in place",
	}[s]
}
