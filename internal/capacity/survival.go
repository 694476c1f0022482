package capacity

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Spell is a range of ages during which one subject was watched. Ended is set when the event being timed happened at To.
// Otherwise the subject is censored at To: all that is known is that it lasted that long.
type Spell struct {
	From, To time.Duration
	Ended    bool
	// Failed means that the event can no longer happen. Censoring would assume that the subject does as well as the rest.
	Failed bool
}

type point struct {
	age      time.Duration
	survival float64
	drops    bool
	// counted is how many subjects the share rests on: those at risk at this age, and those that ended before it.
	counted int
}

// Curve is the Kaplan-Meier estimate of the share of subjects that last beyond each age.
type Curve struct {
	Subjects, Ended, Failed int
	points                  []point
}

// Estimate takes the spells of each subject. One is at risk at an age in (From, To], so ages at which it was not watched count for nothing.
// One that failed stays at risk for ever.
func Estimate(subjects [][]Spell) Curve {
	var curve Curve
	var entries, exits, endings []time.Duration
	for _, spells := range subjects {
		curve.Subjects += fleet.CountTrue(len(spells) > 0)
		for _, spell := range spells {
			entries = append(entries, spell.From)
			if spell.Failed {
				curve.Failed++
				continue
			}
			exits = append(exits, spell.To)
			if spell.Ended {
				endings = append(endings, spell.To)
			}
		}
	}
	slices.Sort(entries)
	slices.Sort(exits)
	slices.Sort(endings)
	before := func(sorted []time.Duration, age time.Duration) int {
		count, _ := slices.BinarySearch(sorted, age)
		return count
	}
	curve.Ended = len(endings)
	survival := 1.0
	for _, age := range slices.Compact(slices.Clone(exits)) {
		atRisk, ended := before(entries, age)-before(exits, age), before(endings, age+1)-before(endings, age)
		if ended > 0 {
			survival *= 1 - float64(ended)/float64(atRisk)
		}
		curve.points = append(curve.points, point{age, survival, ended > 0, atRisk + before(endings, age)})
	}
	return curve
}

// Survival is the share that lasts beyond an age.
func (c Curve) Survival(age time.Duration) float64 {
	share := 1.0
	for _, p := range c.points {
		if p.age <= age {
			share = p.survival
		}
	}
	return share
}

// Figure is a quantile, or why there is none.
type Figure struct {
	Value time.Duration
	// TooFew means no figure. Beyond means only that it is more than Value: the curve never got that far.
	TooFew, Beyond bool
	// Failed means no figure either: too many subjects failed for the curve ever to get that far.
	Failed bool
}

// The fewest subjects that must be counted at each age on the way to a median, and to a 90th percentile.
const (
	FewestForMedian = 5
	FewestForP90    = 10
)

func (c Curve) Median() Figure { return c.quantile(0.5, FewestForMedian) }

// P90 is never below the median, which rests on fewer subjects and so may be known further out.
func (c Curve) P90() Figure {
	p90 := c.quantile(0.9, FewestForP90)
	if p90.Beyond {
		p90.Value = max(p90.Value, c.Median().Value)
	}
	return p90
}

func (c Curve) quantile(share float64, fewest int) Figure {
	const rounding = 1e-9
	figure := Figure{TooFew: true}
	for _, p := range c.points {
		if p.counted < fewest && p.drops {
			break // the rest of the curve would rest on these few
		}
		if p.counted < fewest {
			continue
		}
		if p.survival <= 1-share+rounding {
			return Figure{Value: p.age}
		}
		figure = Figure{Value: p.age, Beyond: true}
	}
	if c.Subjects >= fewest && float64(c.Failed) > (1-share+rounding)*float64(c.Subjects) {
		return Figure{Failed: true}
	}
	return figure
}

// Exact reports a figure that is a value, not a bound or a lack of one.
func (f Figure) Exact() bool { return !f.TooFew && !f.Beyond && !f.Failed }
