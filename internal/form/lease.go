package form

import (
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// ShortestLease is the least that a form takes, since a slip such as 5s for 5h would delete running hardware with no confirmation.
const ShortestLease = 5 * time.Minute

// LeaseEnd is zero if none was typed, or if it cannot be read.
func (d Draft) LeaseEnd(clock Clock, shortest time.Duration) (until time.Time, problems fleet.Problems) {
	typed := d.Text(fleet.FieldLease)
	if typed == "" {
		return time.Time{}, nil
	}
	until, err := clock.Future(typed)
	if err != nil {
		problems.Addf(fleet.FieldLease, "%v", err)
		return time.Time{}, problems
	}
	if left := until.Sub(clock.Now); left > 0 && left < shortest {
		problems.Addf(fleet.FieldLease, "That is only %s from now. A lease lasts at least %s.", text.ExactDuration(left.Round(time.Second)), text.ExactDuration(shortest))
		return time.Time{}, problems
	}
	return until, nil
}
