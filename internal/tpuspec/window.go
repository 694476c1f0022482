package tpuspec

import (
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/text"
)

// Window resolves any of the queueing policy's five forms. A bound that is not set is zero,
// and so is a duration when there is no time to count it from.
func Window(policy *tpu.QueueingPolicy, created time.Time) (after, until time.Time) {
	if policy == nil {
		return after, until
	}
	after, until = text.ReadTime(policy.ValidAfterTime), text.ReadTime(policy.ValidUntilTime)
	if policy.ValidInterval != nil {
		after, until = text.ReadTime(policy.ValidInterval.StartTime), text.ReadTime(policy.ValidInterval.EndTime)
	}
	if policy.ValidAfterDuration != "" && !created.IsZero() {
		after = created.Add(text.ReadDuration(policy.ValidAfterDuration))
	}
	if policy.ValidUntilDuration != "" && !created.IsZero() {
		until = created.Add(text.ReadDuration(policy.ValidUntilDuration))
	}
	return after, until
}

// dropFixedDeadline removes, in place, a deadline that is a time and not a duration. An earliest start stays while it lies ahead.
func dropFixedDeadline(spec *Spec, now time.Time) {
	switch after, until := Window(spec.QueueingPolicy, time.Time{}); {
	case until.IsZero():
	case after.After(now):
		spec.QueueingPolicy = &tpu.QueueingPolicy{ValidAfterTime: text.GoogleTime(after)}
	default:
		spec.QueueingPolicy = nil
	}
}
