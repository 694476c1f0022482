package sim

import (
	"time"

	"tpuboard/internal/sim/compute"
	"tpuboard/internal/sim/logging"
	"tpuboard/internal/sim/monitoring"
)

// Quirks chooses between behaviours that Google does not document. A sound client works under all of them.
type Quirks struct {
	RefuseWildcard     bool // lists of locations/- are refused
	UnreachableAsNames bool // unreachable holds full location names, not bare zones
	UnreachableOnce    bool // only the first page names the unreachable zones
	ShortPages         bool // an empty page that still carries a token precedes each real one

	IgnoreRequestID     bool   // a repeated requestId is a new call
	RefuseChangedReplay bool   // a repeated requestId with another target or body is refused
	RefuseInOperation   bool   // wrong-state errors come in the operation, not the reply
	ForgetOperations    bool   // the operations list is empty and get answers 404
	ExplicitNotDone     bool   // pending operations say done: false
	ResetVerb           string // the verb in a reset's operation metadata; default "update"
	CreateNeverDone     bool   // a request's create operation stays pending for ever, unless it fails
	CreatesPerMinute    int    // per project, of requests and nodes together; zero is no limit
	DeletesPerMinute    int    // the same for deletes

	HiddenAfterCreate time.Duration // get and list miss a new request for this long
	KeepRefusedCreate bool          // a request whose create operation failed stays, as FAILED
	AnyTypeAnywhere   bool          // every zone offers every family, with flex-start
	DefaultExpiry     time.Duration // how long a request with no deadline may wait; zero is for ever
	ExpiryCode        int           // the rpc code of an expired request; default 4
	ShortfallCode     int           // the rpc code when a reservation is too small; default 8
	ReservedUsesQuota bool          // reserved requests and nodes draw on on-demand quota, unless they are RESERVATION_BOUND

	NodesGoFirst time.Duration // a preempted request stays ACTIVE for this long, with PREEMPTED nodes
	NodesLinger  time.Duration // a preempted request keeps its nodes for this long once it is SUSPENDED
	LingerState  string        // the state of those nodes: PREEMPTED (default) or TERMINATED

	DeleteNeedsSecond  bool // a forced delete leaves the request SUSPENDED
	ForceSuspendsFirst bool // a forced delete shows SUSPENDING before DELETING
	ForceAnyState      bool // a forced delete also works on CREATING, PROVISIONING and SUSPENDING

	MultisliceEcho    string // each slice's spec has: "ids" (default) its nodeId, "params" the params, "bare" neither
	FillSpecs         bool   // specs read back with both acceleratorType and acceleratorConfig
	NodeLinkUsesID    bool   // a node's queuedResource has the project id, not the number
	HideCreatingNodes bool   // the nodes of a PROVISIONING request are not visible
	ResetKeepsReady   bool   // nodes stay READY during a reset
	OmitHealth        bool   // healthy nodes have no health field
	RescheduleOngoing bool   // canReschedule stays true while maintenance is ONGOING

	DropLabels        bool // once a request has been ACTIVE, its specs lack labels and metadata; its nodes keep them
	DropWorkloadType  bool // a multislice's workloadType never comes back
	DeadlineAsTime    bool // validUntilDuration and validAfterDuration read back as times
	BothNetworkFields bool // replies hold both networkConfig and networkConfigs
	OmitCreateTime    int  // every Nth get or list reply of requests, and every Nth of nodes, lacks createTime
	ShuffleKeys       bool // the keys of labels and metadata come in a new order in each get or list reply

	Compute    ComputeQuirks
	Monitoring MonitoringQuirks
	Logging    LoggingQuirks
}

// Harsh turns on the hardest variant of every undocumented behaviour at once. Its delays are short enough
// to play a whole job in real time. It leaves out what makes things easier, and ForgetOperations,
// which would hide every quirk that shows in an operation.
func Harsh() Quirks {
	return Quirks{
		RefuseWildcard: true, UnreachableAsNames: true, UnreachableOnce: true, ShortPages: true,

		IgnoreRequestID: true, RefuseChangedReplay: true, RefuseInOperation: true, ExplicitNotDone: true, ResetVerb: "reset",
		CreateNeverDone: true, CreatesPerMinute: 91, DeletesPerMinute: 91,

		HiddenAfterCreate: 3 * time.Second, KeepRefusedCreate: true, DefaultExpiry: 24 * time.Hour,
		ExpiryCode: codeExhausted, ShortfallCode: codePrecondition, ReservedUsesQuota: true,

		NodesGoFirst: 4 * time.Second, NodesLinger: time.Hour, LingerState: stateTerminated,

		DeleteNeedsSecond: true, ForceSuspendsFirst: true,

		MultisliceEcho: "bare", FillSpecs: true, NodeLinkUsesID: true, HideCreatingNodes: true,
		ResetKeepsReady: true, OmitHealth: true, RescheduleOngoing: true,

		DropLabels: true, DropWorkloadType: true, DeadlineAsTime: true, BothNetworkFields: true, OmitCreateTime: 5, ShuffleKeys: true,

		Compute: compute.Harsh(), Monitoring: monitoring.Harsh(), Logging: logging.Harsh(),
	}
}

// SetQuirks replaces all the quirks.
func (s *Sim) SetQuirks(q Quirks) {
	s.lock()
	defer s.mu.Unlock()
	s.setQuirks(q)
}

func (s *Sim) setQuirks(q Quirks) {
	s.quirks = q
	clear(s.replies)
	for _, p := range s.projects {
		for _, st := range p.sites {
			for _, r := range st.requests.all() {
				r.cache.reset()
			}
			for _, n := range st.nodes.all() {
				n.cache.reset()
			}
		}
	}
}
