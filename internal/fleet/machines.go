package fleet

// CanWork reports whether a job may be running on a machine of this kind. A VM that waits or has ended is known to run nothing.
func (c Collection) CanWork(state State) bool {
	if c == Instances && (state.InQueue() || state.Stage == Ended) {
		return false
	}
	return state.CanWork()
}

// MachineNoun is what the name's source calls a machine.
func (n Name) MachineNoun() string { return n.Source().MachineNoun() }

// DeletesWhatRuns reports a source that has no force flag, so that only tpuboard keeps an unforced delete from ending work.
func (s Source) DeletesWhatRuns() bool { return s == ComputeSource }

// RequeuedInPlace reports what is requeued by resizing it, and so keeps its createTime and needs no spec.
func (n Name) RequeuedInPlace() bool { return n.Collection == Groups }

// Vanished reports a VM that Google itself deleted, when it ended it or could not start it. It can be requeued from its kept spec.
func (r *Resource) Vanished() bool {
	if !r.Deleted() || r.Name.Collection != Instances || !r.Standalone() {
		return false
	}
	return r.State.HasFailed() || r.SelfDeleting && r.State.Cause.IsGoogles()
}
