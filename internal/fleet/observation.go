package fleet

import "time"

// Observation is a resource as Google has just described it.
type Observation struct {
	Name       Name
	CreateTime time.Time
	Facts      Facts
	Document   []byte // Google's JSON, with the fields that we do not know
	Digest     uint64 // stands for the document and the facts; zero means the document's jsonscan.Digest
	// Fuller completes an earlier document's spec with a later one's, and returns nil when the later lacks nothing.
	// It is nil for a resource whose spec is never copied.
	Fuller func(earlier, later []byte) ([]byte, error)
}

// Listing is a part of a list, or all of it.
type Listing struct {
	Items       []Observation
	Unreachable []string // locations, without their path
	// Failed are the places whose items were left out, as something that they depend on could not be read.
	Failed    map[string]*Error
	Simulated bool
}

// Poll is one read of every collection of a source, in a zone or in AllZones. Its functions may run at the same time.
type Poll struct {
	Project, Zone string
	// Known reports an observation that is stored with this Digest, and counts it as listed. It need not be passed to Visit.
	Known func(collection Collection, digest uint64) bool
	// Visit takes a collection a part at a time.
	Visit func(collection Collection, part Listing) error
	// Stored lists what was last known to exist there.
	Stored func() []*Resource
}

// Fate is how a resource ended that Google no longer has. It is zero for one that was simply deleted.
type Fate struct {
	State     State
	Initiator string
	Failure   *Error
}

// ClockSkew is how far Google's clock is taken to be from ours, at most.
const ClockSkew = 5 * time.Second

// Completed fills in what a reply about the same incarnation has left out: its createTime, the cause of its end
// and, unless it is a machine, its labels.
func (o Observation) Completed(known *Resource) Observation {
	if o.CreateTime.IsZero() {
		// A queueing policy's durations count from createTime.
		o.CreateTime, o.Facts.Request.StartAfter, o.Facts.Request.StartBy = known.CreateTime, known.Request.StartAfter, known.Request.StartBy
	}
	if len(o.Facts.Labels) == 0 && !o.Name.HasWorkers() {
		o.Facts.Labels = known.Labels
	}
	if o.Name.Collection == Instances && known.Standalone() {
		o.Facts.PartOf = Name{} // it still names a group that it has left, and no VM can join one
	}
	if o.Name.Source().TellsCausesApart() && known.State.outranks(o.Facts.State) && !o.Facts.EndedAgainSince(known.Facts) {
		o.Facts.State.Cause, o.Facts.Request.Initiator, o.Facts.Request.Failure = known.State.Cause, known.Request.Initiator, known.Request.Failure
	}
	return o
}

// EndedAgainSince reports a slice that has got new VMs, and ended again, since an earlier end was read.
func (f Facts) EndedAgainSince(earlier Facts) bool {
	return f.NewestVM.After(earlier.NewestVM) && (earlier.Emptied && !f.Emptied || !earlier.NewestVM.IsZero())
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
