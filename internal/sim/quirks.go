package sim

import "time"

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

	HiddenAfterCreate time.Duration // get and list miss a new request for this long
	KeepRefusedCreate bool          // a request whose create operation failed stays, as FAILED
	AnyTypeAnywhere   bool          // every zone offers every family, with flex-start
	DefaultExpiry     time.Duration // how long a request with no deadline may wait; zero is for ever
	ExpiryCode        int           // the rpc code of an expired request; default 4
	ShortfallCode     int           // the rpc code when a reservation is too small; default 8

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
}

// SetQuirks replaces all the quirks.
func (s *Sim) SetQuirks(q Quirks) {
	s.lock()
	defer s.mu.Unlock()
	s.quirks = q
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
