package capacity

import (
	"strings"
	"time"

	"tpuboard/internal/fleet"
)

// Fit is whether quota, or a reservation, has room for an option.
type Fit string

const (
	Fits             Fit = "yes"
	FitsAfterReclaim Fit = "after-reclaim"
	FitUnknown       Fit = "unknown"
	DoesNotFit       Fit = "no"
)

// Billing is how an option is paid for.
type Billing string

const (
	Billed   Billing = "billed"
	InGrant  Billing = "grant"
	Prepaid  Billing = "prepaid"
	Unpriced Billing = "unknown" // which does not mean free
)

// Option is one way of getting chips.
type Option struct {
	fleet.Offer

	Fit Fit
	// Why says, in a sentence, why it does not simply fit, or what else may stop it.
	Why string
	// Free is the chips that quota leaves, or for a reserved option those that its reservation does.
	Free      int
	FreeKnown bool
	// Reclaim is the fewest ended requests that the person can delete to make it fit.
	Reclaim []*fleet.Entry
	// OverLimit marks one that is more than the person's own limit leaves. It does not fit.
	OverLimit bool

	// Lifetime is how long until a preemption, so only spot has one.
	Wait, Lifetime Typical

	Billing    Billing
	USDPerHour float64 // for all its chips

	// Larger marks a size above the wish, offered because no size lies within it.
	Larger bool
	// Twin marks the later of two options that differ only in their source.
	Twin bool
	// Suggested marks the few that are ticked at first. After is the delay for one that is smaller than the others.
	Suggested bool
	After     time.Duration
}

// Key names an option in a form or an address.
func (o Option) Key() string {
	return strings.Join([]string{o.Project, o.Zone, string(o.Source), o.Shape.Type, string(o.Tier)}, "/")
}

// Typical is a median, and how many waits or runs it rests on.
type Typical struct {
	Figure
	Seen int
	// Borrowed marks one from similar sizes, because the size itself has too little history.
	Borrowed bool
}

// Median reports false for a lower bound too.
func (t Typical) Median() (time.Duration, bool) { return t.Value, t.Exact() }
