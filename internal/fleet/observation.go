package fleet

import "time"

// Observation is a resource as Google has just described it.
type Observation struct {
	Name       Name
	CreateTime time.Time
	Facts      Facts
	Document   []byte // Google's JSON, with the fields that we do not know
	Digest     uint64 // the document's jsonscan.Digest, or zero if the source has not worked it out
	// Fuller completes an earlier document's spec with a later one's, and returns nil when the later lacks nothing.
	// It is nil for a resource whose spec is never copied.
	Fuller func(earlier, later []byte) ([]byte, error)
}

// Listing is a part of a list, or all of it.
type Listing struct {
	Items       []Observation
	Unreachable []string // locations, without their path
	Simulated   bool
}

// ClockSkew is how far Google's clock is taken to be from ours, at most.
const ClockSkew = 5 * time.Second

// Completed fills in what a reply about the same incarnation has left out: its createTime and, unless it is a machine, its labels.
func (o Observation) Completed(known *Resource) Observation {
	if o.CreateTime.IsZero() {
		// A queueing policy's durations count from createTime.
		o.CreateTime, o.Facts.Request.StartAfter, o.Facts.Request.StartBy = known.CreateTime, known.Request.StartAfter, known.Request.StartBy
	}
	if len(o.Facts.Labels) == 0 && !o.Name.HasWorkers() {
		o.Facts.Labels = known.Labels
	}
	return o
}

// Describes reports whether the reply is about this incarnation. If either lacks a createTime, it
// assumes so unless the labels, times or states show otherwise.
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
	requeued := o.Facts.State.InQueue() && !known.State.InQueue() || known.State.Phase() == Dead && o.Facts.State.Phase() != Dead
	return !o.Name.IsRequest() || !requeued
}
