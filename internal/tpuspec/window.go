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

// restoreDurations turns times back into durations, in place, since Google returns a duration as a time. Such a time is exactly
// createTime plus whole seconds, which a time that a person typed would not be. It reports false if a deadline is left as a time.
func restoreDurations(policy *tpu.QueueingPolicy, created time.Time) (certain bool) {
	if policy == nil {
		return true
	}
	restore := func(moment, duration *string) {
		if after := text.ReadTime(*moment).Sub(created); *moment != "" && created.Nanosecond() != 0 && after > 0 && after%time.Second == 0 {
			*moment, *duration = "", text.GoogleDuration(after)
		}
	}
	restore(&policy.ValidAfterTime, &policy.ValidAfterDuration)
	restore(&policy.ValidUntilTime, &policy.ValidUntilDuration)
	return policy.ValidUntilTime == ""
}
