package fleet

import "cmp"

// computeStateText is Event.Text for a new state of a group or a VM.
func (e Event) computeStateText() string {
	label := e.State().LabelIn(ComputeSource)
	switch {
	case e.Stage == Stopped && e.Name.Collection == Groups:
		return "Scaled to 0"
	case e.Stage == Ending && e.Cause == Preempted:
		return "Being preempted"
	case e.Cause == ByGoogle:
		return label + " by Google"
	case e.Cause == ByPerson:
		return label + " by a person"
	case e.Cause == UnknownCause && e.Stage == Ended:
		return label + ", cause unknown"
	case e.Detail == string(Stockout):
		return label + ", no capacity"
	case e.Detail == string(Quota):
		return label + ", out of quota"
	}
	return label
}

// computeAnnouncement tells of each start and each end once, however many steps it takes.
func (e Event) computeAnnouncement(entry *Entry) *Announcement {
	switch {
	case e.Stage == Up && e.FromStage.Phase() != Running:
		return Announce(TopicGranted, entry, "has started")
	case e.Stage == Repairing && e.FromStage != Repairing:
		return Announce(TopicUnhealthy, entry, "is unhealthy: Google is repairing it")
	case e.Cause == UnknownCause && e.Stage == Ended && e.FromStage != Ended && e.Kind == StateChanged:
		return e.announceUnexplained(entry)
	case e.FromCause != "": // the store announces a cause that is learnt late
		return nil
	case e.Cause == Preempted:
		return Announce(TopicPreempted, entry, "was preempted")
	case e.Cause == ByGoogle:
		return announceOtherEnd(entry)
	case e.State().HasFailed():
		return Announce(TopicFailed, entry, "failed: "+cmp.Or(entry.Request.Failure, &Error{Kind: Other}).Brief())
	}
	return nil
}

// announceUnexplained leaves out GKE's groups, which its autoscaler empties all day, and a wait that was called off.
func (e Event) announceUnexplained(entry *Entry) *Announcement {
	if entry.Managed() || e.FromStage.Phase() == Waiting {
		return nil
	}
	return Announce(TopicFailed, entry, "has ended, and Google has not said why")
}

// AnnounceDeletedElsewhere is for a group or a VM that is gone, and that no action of tpuboard's deleted.
// It is nil where Google's ending of it has been announced, and may have deleted it too.
func AnnounceDeletedElsewhere(entry *Entry) *Announcement {
	if entry.Name.HasWorkers() && (entry.State.Cause.IsGoogles() || entry.State.HasFailed()) {
		return nil
	}
	return Announce(TopicDeleted, entry, OutsideText(TopicDeleted, nil))
}
