package fleet

import "time"

// ClockSkew is how far Google's clock is taken to be from ours, at most.
const ClockSkew = 5 * time.Second

// Completed fills in what a reply about the same incarnation has left out: its createTime, and a request's labels.
func (o Observation) Completed(known *Resource) Observation {
	if o.CreateTime.IsZero() {
		// A queueing policy's durations count from createTime.
		o.CreateTime, o.Facts.Request.StartAfter, o.Facts.Request.StartBy = known.CreateTime, known.Request.StartAfter, known.Request.StartBy
	}
	if len(o.Facts.Labels) == 0 && !o.Name.IsNode() {
		o.Facts.Labels = known.Labels
	}
	return o
}

// Describes reports whether the reply is about this incarnation. Where either has no createTime, it is unless something says otherwise.
func (o Observation) Describes(known *Resource) bool {
	if !o.CreateTime.IsZero() && !known.CreateTime.IsZero() {
		return o.CreateTime.Equal(known.CreateTime)
	}
	if is, was := o.Facts.Labels[ActionLabel], known.Labels[ActionLabel]; is != "" && was != "" {
		return is == was
	}
	if o.CreateTime.After(known.StateSince.Add(ClockSkew)) {
		return false // it was made after the known one had been seen
	}
	// A request never returns to the queue, and never runs again once it has ended.
	requeued := o.Facts.State.Queued() && !known.State.Queued() || known.State.Phase() == Dead && o.Facts.State.Phase() != Dead
	return o.Name.IsNode() || !requeued
}
