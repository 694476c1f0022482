package backoff

import (
	"math"
	"testing"
	"time"
)

func TestWaitDoublesUpToTheLongest(t *testing.T) {
	for _, c := range []struct {
		failures             int
		first, longest, want time.Duration
	}{
		{-1, time.Second, time.Minute, time.Second},
		{0, time.Second, time.Minute, time.Second},
		{1, time.Second, time.Minute, time.Second},
		{2, time.Second, time.Minute, 2 * time.Second},
		{6, time.Second, time.Minute, 32 * time.Second},
		{7, time.Second, time.Minute, time.Minute},
		{math.MaxInt, time.Second, time.Minute, time.Minute},
		{1, time.Hour, time.Minute, time.Minute},
		{5, 0, time.Minute, 0},
	} {
		if got := Wait(c.failures, c.first, c.longest); got != c.want {
			t.Errorf("Wait(%d, %s, %s) = %s, want %s", c.failures, c.first, c.longest, got, c.want)
		}
	}
}
