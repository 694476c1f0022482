package fleet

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
	is, was := o.Facts.Labels[ActionLabel], known.Labels[ActionLabel]
	otherMaker := is != "" && was != "" && is != was
	// A request never returns to the queue, and never runs again once it has ended.
	requeued := o.Facts.State.Queued() && !known.State.Queued() || known.State.Phase() == Dead && o.Facts.State.Phase() != Dead
	return !otherMaker && (o.Name.IsNode() || !requeued)
}
