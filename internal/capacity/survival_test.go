package capacity

import (
	"math"
	"slices"
	"testing"
	"time"
)

func curveOf(subjects [][]Spell) Curve {
	var tally Tally
	for _, spells := range subjects {
		tally.Add(spells)
	}
	return tally.Curve()
}

// The 6-MP arm of Freireich et al. (Blood, 1963), in weeks, with a minus for a censored time. The shares below are the products
// 18/21, 16/17, 14/15, 11/12, 10/11, 6/7 and 5/6, worked by hand from the numbers at risk.
func TestEstimateMatchesAWorkedExample(t *testing.T) {
	var subjects [][]Spell
	for _, weeks := range []time.Duration{6, 6, 6, -6, 7, -9, 10, -10, -11, 13, 16, -17, -19, -20, 22, 23, -25, -32, -32, -34, -35} {
		subjects = append(subjects, []Spell{{To: weeks.Abs(), Ended: weeks > 0}})
	}
	curve := curveOf(subjects)
	for age, want := range map[time.Duration]float64{5: 1, 6: .8571, 7: .8067, 10: .7529, 13: .6902, 16: .6275, 22: .5378, 23: .4482, 35: .4482} {
		if got := curve.Survival(age); math.Abs(got-want) > .0001 {
			t.Errorf("survival at %d is %.4f, want %.4f", age, got, want)
		}
	}
	if curve.Median() != (Figure{Value: 23}) || curve.P90() != (Figure{Value: 35, Beyond: true}) || curve.Subjects != 21 || curve.Ended != 9 {
		t.Errorf("median %+v, 90th percentile %+v, of %+v", curve.Median(), curve.P90(), curve)
	}
	if few := curveOf(subjects[:FewestForMedian-1]); !few.Median().TooFew {
		t.Errorf("four subjects gave the median %+v", few.Median())
	}
}

func TestAgesThatWereNotWatchedAreNotAtRisk(t *testing.T) {
	// At age 5 only the first two were being watched, so half survive it, and not three quarters.
	curve := curveOf([][]Spell{{{To: 5, Ended: true}}, {{To: 20}}, {{From: 10, To: 20}}, {{To: 2}, {From: 8, To: 20}}})
	if got := curve.Survival(5); got != .5 {
		t.Errorf("survival is %v", got)
	}
}

func TestAFigureNeedsEnoughSubjectsAtEveryAge(t *testing.T) {
	const day = 24 * time.Hour
	late := slices.Repeat([][]Spell{{{From: 2 * day, To: 3 * day, Ended: true}}}, 10)
	quick := slices.Repeat([][]Spell{{{To: time.Minute, Ended: true}}}, 10)
	failed := slices.Repeat([][]Spell{{{To: time.Second, Failed: true}}}, 20)
	waiting := slices.Repeat([][]Spell{{{To: time.Hour}}}, 10)
	for name, c := range map[string]struct {
		subjects    [][]Spell
		median, p90 Figure
	}{
		"one quick beside ten seen late": {slices.Concat(late, quick[:1]), Figure{TooFew: true}, Figure{TooFew: true}},
		"all failed":                     {failed, Figure{Failed: true}, Figure{Failed: true}},
		"most failed":                    {slices.Concat(failed, quick), Figure{Failed: true}, Figure{Failed: true}},
		"some failed":                    {slices.Concat(failed[:3], quick), Figure{Value: time.Minute}, Figure{Failed: true}},
		"a median beyond what is known of the rest": {
			slices.Concat(waiting, slices.Repeat([][]Spell{{{To: day, Ended: true}}}, 5)), Figure{Value: day}, Figure{Value: day, Beyond: true},
		},
		"one outlasts the rest": {
			slices.Concat(waiting, [][]Spell{{{To: day, Ended: true}}}), Figure{Value: time.Hour, Beyond: true}, Figure{Value: time.Hour, Beyond: true},
		},
	} {
		if curve := curveOf(c.subjects); curve.Median() != c.median || curve.P90() != c.p90 {
			t.Errorf("%s: median %+v, 90th percentile %+v", name, curve.Median(), curve.P90())
		}
	}
}
