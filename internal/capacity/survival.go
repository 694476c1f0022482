package capacity

import (
	"slices"
	"time"
)

// Spell is a range of ages during which one subject was watched. Ended is set when the event being timed happened at To.
// Otherwise the subject is censored at To: all that is known is that it lasted that long.
type Spell struct {
	From, To time.Duration
	Ended    bool
}

type point struct {
	age      time.Duration
	survival float64
}

// Curve is the Kaplan-Meier estimate of the share of subjects that last beyond each age.
type Curve struct {
	Subjects, Ended int
	Longest         time.Duration // the greatest age at which any subject was watched
	points          []point
}

// Estimate takes the spells of each subject. One is at risk at an age in (From, To], so ages at which it was not watched count for nothing.
func Estimate(subjects [][]Spell) Curve {
	var curve Curve
	var entries, exits, endings []time.Duration
	for _, spells := range subjects {
		for _, spell := range spells {
			entries, exits, curve.Longest = append(entries, spell.From), append(exits, spell.To), max(curve.Longest, spell.To)
			if spell.Ended {
				endings = append(endings, spell.To)
			}
		}
		if len(spells) > 0 {
			curve.Subjects++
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
	for _, age := range slices.Compact(slices.Clone(endings)) {
		atRisk, ended := before(entries, age)-before(exits, age), before(endings, age+1)-before(endings, age)
		survival *= 1 - float64(ended)/float64(atRisk)
		curve.points = append(curve.points, point{age, survival})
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
}

// The fewest subjects that a median and a 90th percentile are given for.
const (
	FewestForMedian = 5
	FewestForP90    = 10
)

func (c Curve) Median() Figure { return c.quantile(0.5, FewestForMedian) }

func (c Curve) P90() Figure { return c.quantile(0.9, FewestForP90) }

func (c Curve) quantile(share float64, fewest int) Figure {
	if c.Subjects < fewest {
		return Figure{TooFew: true}
	}
	const rounding = 1e-9
	for _, p := range c.points {
		if p.survival <= 1-share+rounding {
			return Figure{Value: p.age}
		}
	}
	return Figure{Value: c.Longest, Beyond: true}
}
