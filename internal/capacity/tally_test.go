package capacity

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestATallyIsExactWhileSmallAndBoundedWhenLarge(t *testing.T) {
	luck := rand.New(rand.NewPCG(1, 2))
	for subjects, tolerance := range map[int]float64{201: 0, 160_001: .016} {
		var halves [2]Tally
		var waits []time.Duration
		for i := range subjects {
			waits = append(waits, time.Duration(luck.ExpFloat64()*float64(time.Hour)))
			halves[i%2].Add([]Spell{{To: waits[i], Ended: true}})
		}
		if room := cap(halves[0].marks); room > 2000 {
			t.Errorf("%d subjects take %d marks", subjects, room)
		}
		halves[0].merge(halves[1])
		curve := halves[0].Curve()
		slices.Sort(waits)
		for want, got := range map[time.Duration]Figure{waits[subjects/2]: curve.Median(), waits[subjects*9/10]: curve.P90()} {
			if math.Abs(float64(got.Value)/float64(want)-1) > tolerance || curve.Subjects != subjects || curve.Ended != subjects {
				t.Errorf("%d subjects: %+v, want %v", subjects, got, want)
			}
		}
	}
}

func TestNoHistoryGivesNoFigure(t *testing.T) {
	var none Curve
	if !none.Median().TooFew || !none.P90().TooFew || none.Survival(time.Hour) != 1 {
		t.Errorf("median %+v, 90th percentile %+v", none.Median(), none.P90())
	}
}
