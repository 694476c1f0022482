package capacity

import (
	"sort"
	"time"
)

type point struct {
	age      time.Duration
	survival float64
	drops    bool
	// counted is how many subjects the share rests on: those at risk at this age, and those that ended before it.
	counted int
}

// drop is an age at which some subjects ended, with the share that lasts beyond it.
type drop struct {
	age      time.Duration
	survival float64
}

// Curve is the Kaplan-Meier estimate of the share of subjects that last beyond each age.
type Curve struct {
	Subjects, Ended, Failed int
	drops                   []drop
	median, p90             Figure
}

func (t *Tally) Curve() Curve {
	points, ended := t.points()
	curve := Curve{Subjects: t.subjects, Ended: ended, Failed: t.failed}
	curve.median, curve.p90 = curve.quantile(points, 0.5, FewestForMedian), curve.quantile(points, 0.9, FewestForP90)
	// The median rests on fewer subjects, and so may be known further out.
	if curve.p90.Beyond {
		curve.p90.Value = max(curve.p90.Value, curve.median.Value)
	}
	for _, p := range points {
		if p.drops {
			curve.drops = append(curve.drops, drop{p.age, p.survival})
		}
	}
	return curve
}

// points has one for each age at which a subject ended or was censored.
func (t *Tally) points() (points []point, ended int) {
	t.compact()
	survival, watched := 1.0, 0
	for marks := t.marks; len(marks) > 0; {
		age := marks[0].age
		var moves [3]int
		for ; len(marks) > 0 && marks[0].age == age; marks = marks[1:] {
			moves[marks[0].move] = int(marks[0].count)
		}
		atRisk := max(watched, moves[ends]) // rounding can make a subject enter and end at one age
		if moves[ends] > 0 {
			survival *= 1 - float64(moves[ends])/float64(atRisk)
		}
		if moves[ends]+moves[isCensored] > 0 {
			points = append(points, point{age, survival, moves[ends] > 0, atRisk + ended})
		}
		watched += moves[enters] - moves[isCensored] - moves[ends]
		ended += moves[ends]
	}
	return points, ended
}

// Survival is the share that lasts beyond an age.
func (c Curve) Survival(age time.Duration) float64 {
	passed := sort.Search(len(c.drops), func(i int) bool { return c.drops[i].age > age })
	if passed == 0 {
		return 1
	}
	return c.drops[passed-1].survival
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

func (c Curve) Median() Figure { return c.figure(c.median) }

// P90 is never below the median.
func (c Curve) P90() Figure { return c.figure(c.p90) }

// figure lets the zero Curve stand for no history.
func (c Curve) figure(f Figure) Figure {
	if c.Subjects == 0 {
		return Figure{TooFew: true}
	}
	return f
}

func (c Curve) quantile(points []point, share float64, fewest int) Figure {
	const rounding = 1e-9
	figure := Figure{TooFew: true}
	for _, p := range points {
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
