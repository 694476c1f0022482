// Package backoff is the one rule for how long to wait before trying again.
package backoff

import "time"

// Wait is first after one failure, and doubles with each further one, up to longest.
func Wait(failures int, first, longest time.Duration) time.Duration {
	wait := first
	for ; failures > 1 && wait < longest; failures-- {
		wait *= 2
	}
	return min(wait, longest)
}
