package sim

import (
	"slices"
	"time"

	"tpuboard/internal/sim/history"
)

const healthy = "HEALTHY"

// node is one slice. It holds its chips for as long as it exists, even when stopped,
// unless it lingers after a preemption.
type node struct {
	site    *site
	id      string
	uid     int64
	spec    wireNode // as it was sent
	madeIn  version
	shape   shape
	tier    tier
	pool    *pool
	request *request // nil for a lone node
	chips   int      // those that it holds in the pool
	address int      // of its first worker
	created time.Time
	ends    time.Time

	state, health, healthDescription string
	symptoms                         []wireSymptom
	maintenance                      *wireMaintenance
	step, window                     *event
	gone                             bool
	cache                            encodings

	work    *history.Workload
	machine *history.Machine // nil until it has run
}

func (n *node) name() string { return n.site.name(kindNodes, n.id) }

func (s *Sim) addNode(n *node, age time.Duration) {
	n.uid, n.created, n.state = 1e18+s.ids.Int64N(8e18), s.newCreateTime(n.name(), age), stateCreating
	n.address, n.work = s.addresses, &history.Workload{}
	s.addresses += n.shape.workers * len(n.spec.interfaces())
	n.site.nodes.put(n.id, n)
	n.chips = n.shape.chips
	n.pool.used += n.chips
	if n.request == nil {
		n.site.chargeQuota(n.shape, n.tier, 1)
	}
}

// setNodeState also sets the health that goes with a state: only a running node reports any.
func (s *Sim) setNodeState(n *node, state string) {
	s.cancel(n.step)
	s.trackState(n, state)
	n.state = state
	if state == stateReady {
		n.setHealth(healthy, "")
	} else {
		n.setHealth("", "")
	}
}

func (n *node) setHealth(health, description string) {
	n.health, n.healthDescription = health, description
	n.cache.reset()
}

func (n *node) clearSymptoms() {
	n.symptoms = nil
	n.cache.reset()
}

// transition puts a node in one state for d, and then in another.
func (s *Sim) transition(n *node, through string, d time.Duration, to string) {
	s.setNodeState(n, through)
	n.step = s.after(d, func() { s.setNodeState(n, to) })
}

func (s *Sim) reboot(n *node) {
	through := stateRestarting
	if s.quirks.ResetKeepsReady {
		through = stateReady
	}
	n.clearSymptoms()
	n.machine.Stop(s.now) // Its script runs again even if it stays READY.
	s.transition(n, through, s.timing.Reset, stateReady)
}

// retire puts a node in a state that it will not come back from.
func (s *Sim) retire(n *node, state string) {
	s.cancel(n.window)
	n.maintenance = nil
	s.setNodeState(n, state)
}

func (n *node) freeChips() {
	n.pool.used -= n.chips
	n.chips = 0
}

func (s *Sim) dropNode(n *node) {
	s.unlinkNode(n)
	s.grantWaiting(n.pool)
}

func (s *Sim) unlinkNode(n *node) {
	s.retire(n, stateDeleting)
	n.gone = true
	n.machine.End(s.now)
	n.site.nodes.remove(n.id)
	n.freeChips()
	s.deleted.put(n.name(), n.created)
	if r := n.request; r != nil {
		s.logOnNode(n, s.actsForRequest(r, r.deleter), "Delete")
		r.nodes = slices.DeleteFunc(r.nodes, func(other *node) bool { return other == n })
	} else {
		n.site.chargeQuota(n.shape, n.tier, -1)
	}
}
