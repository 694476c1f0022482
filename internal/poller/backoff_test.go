package poller

import (
	"testing"
	"time"
)

func TestGuarantee4BackoffIsJitteredAndAtMostSixIntervals(t *testing.T) {
	for failures, longest := range map[int]time.Duration{1: 10 * time.Second, 2: 20 * time.Second, 3: 40 * time.Second, 4: time.Minute, 5000: time.Minute} {
		seen := map[time.Duration]bool{}
		for range 100 {
			wait := retryWait(10*time.Second, failures)
			if seen[wait] = true; wait > longest || wait < longest*3/4 {
				t.Fatalf("after %d failures it waits %v", failures, wait)
			}
		}
		if len(seen) < 2 {
			t.Errorf("after %d failures there is no jitter", failures)
		}
	}
}
