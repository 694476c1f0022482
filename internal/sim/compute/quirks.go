package compute

import (
	"errors"
	"slices"
)

// Quirks chooses between behaviours that Google does not document. A sound client works under all of them.
type Quirks struct {
	MachineFilter     string // a filter on machineType: works (""), is "ignored", is "refused", or matches "nothing"
	UnreachablesAs    string // zones/Z (""), a "bare" zone, a full "link", or only the scope's "warning"
	UnreachablesOnce  bool   // only the first page tells of unreachable zones
	SparsePages       bool   // a page is cut before it is filtered, and the first is empty
	PageSize          int    // the most items in a page; default 500
	OverheadAsWarning bool   // a list past the filter overhead quota answers 200, empty but for a warning
	ReadsPerMinute    int    // per project; zero is no limit
	ChangesPerMinute  int    // the same for changes

	ListPendingMembers  bool   // the VMs of a waiting zonal group are among the instances
	KeepSizeAfterExpiry bool   // a slice whose time has run out keeps its targetSize, and is FAILED
	ExpiredWaitCode     string // the error of a flex-start VM that waited in vain; default the stockout's
	OnePreemptionEvent  bool   // only the last VM of a preempted slice gets an operation
	StoppedHoldQuota    bool   // TERMINATED VMs count against quota
	ShortOperations     bool   // finished operations are kept for an hour, not 14 days

	RefuseInOperation      bool // refusals of a reset, a start, a stop, a size or a mode come in the operation
	VagueRefusals          bool // those refusals do not say what was wrong
	RefuseGrowWhileLeaving bool // a slice cannot grow until its old VMs have gone
	ForgetRequestIDs       bool // a requestId is remembered for a minute, not for as long as its operation
	RefuseChangedReplay    bool // a repeated requestId with another target or body is refused

	MaintainOneVM   bool // performMaintenance covers one VM, not its slice
	DenyMaintenance bool // performMaintenance needs a permission that the caller lacks
	BareGKEStatus   bool // the status of GKE's groups has no topology, bulk operation or counts
	SplitGKESlices  bool // a GKE slice of 32 VMs or more is seeded as two groups, ID and ID-b
}

// Harsh is the hardest variant of each quirk under which a whole job can still be played.
func Harsh() Quirks {
	return Quirks{
		MachineFilter: "ignored", UnreachablesAs: "bare", UnreachablesOnce: true, SparsePages: true,
		OverheadAsWarning: true, ReadsPerMinute: 1500, ChangesPerMinute: 1500,

		ListPendingMembers: true, KeepSizeAfterExpiry: true, ExpiredWaitCode: "DEADLINE_EXCEEDED",
		OnePreemptionEvent: true, StoppedHoldQuota: true, ShortOperations: true,

		RefuseInOperation: true, VagueRefusals: true, RefuseGrowWhileLeaving: true, ForgetRequestIDs: true, RefuseChangedReplay: true,

		MaintainOneVM: true, BareGKEStatus: true, SplitGKESlices: true,
	}
}

// Check refuses values that have no meaning.
func (q Quirks) Check() error {
	switch {
	case !slices.Contains([]string{"", "ignored", "refused", "nothing"}, q.MachineFilter):
		return errors.New("machineFilter must be ignored, refused or nothing")
	case !slices.Contains([]string{"", "bare", "link", "warning"}, q.UnreachablesAs):
		return errors.New("unreachablesAs must be bare, link or warning")
	case min(q.PageSize, q.ReadsPerMinute, q.ChangesPerMinute) < 0:
		return errors.New("pageSize, readsPerMinute and changesPerMinute must not be negative")
	}
	return nil
}
