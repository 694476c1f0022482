package form

import (
	"time"

	"tpuboard/internal/fleet"
)

// LeaseEnd is zero if none was typed, or if it cannot be read.
func (d Draft) LeaseEnd(clock Clock) (until time.Time, problems fleet.Problems) {
	typed := d.Text(fleet.FieldLease)
	if typed == "" {
		return time.Time{}, nil
	}
	until, err := clock.Future(typed)
	if err != nil {
		problems.Addf(fleet.FieldLease, "%v", err)
		return time.Time{}, problems
	}
	return until, nil
}
