package sim

import (
	"slices"
	"time"

	"tpuboard/internal/sim/history"
)

const (
	maintenanceWindow = 4 * time.Hour
	scheduledNotice   = 7 * 24 * time.Hour
)

type wireNodeMaintenance struct {
	NodeName            string           `json:"nodeName"`
	NodeUID             int64            `json:"nodeUid,string"`
	UpcomingMaintenance *wireMaintenance `json:"upcomingMaintenance"`
}

// ScheduleMaintenance announces maintenance, which starts by itself when its time comes. It can be started
// early on the shapes where Google allows that: v4, v5p, and v5e or v6e from 8 chips up.
func (s *Sim) ScheduleMaintenance(node string, in time.Duration) error {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(node)
	if err == nil {
		s.scheduleMaintenance(n, in)
	}
	return err
}

func (s *Sim) scheduleMaintenance(n *node, in time.Duration) {
	start, f := s.now.Add(in), n.shape.family
	n.maintenance = &wireMaintenance{
		Type: "UNSCHEDULED", MaintenanceStatus: "PENDING",
		CanReschedule:   !f.legacy() && (f.coresPerChip != 1 || n.shape.chips >= 8),
		WindowStartTime: timestamp{start}, WindowEndTime: timestamp{start.Add(maintenanceWindow)}, LatestWindowStartTime: timestamp{start},
	}
	if in >= scheduledNotice {
		n.maintenance.Type = "SCHEDULED"
	}
	n.cache.reset()
	s.reschedule(&n.window, in, func() { s.maintain(n) })
}

func (s *Sim) maintain(n *node) {
	m, began := n.maintenance, timestamp{s.now}
	m.MaintenanceStatus, m.CanReschedule = "ONGOING", m.CanReschedule && s.quirks.RescheduleOngoing
	m.WindowStartTime, m.WindowEndTime = began, timestamp{s.now.Add(maintenanceWindow)}
	n.cache.reset()
	if n.state == stateReady {
		s.interrupt(n, history.Maintenance)
		s.transition(n, stateRepairing, s.timing.Maintain, stateReady)
		n.setHealth("UNHEALTHY_MAINTENANCE", "")
	}
	s.reschedule(&n.window, s.timing.Maintain, func() {
		n.maintenance = nil
		n.setHealth(n.health, "The TPU had a maintenance event at "+began.String())
	})
}

func (n *node) maintainable() bool {
	m := orZero(n.maintenance)
	return n.state == stateReady && m.CanReschedule && m.MaintenanceStatus == "PENDING"
}

func (s *Sim) nothingToMaintain(c *call, n *node) (*operation, *Status) {
	return s.wrongState(c, "PerformMaintenance is not supported for node "+n.id+": it has no pending maintenance that can be rescheduled")
}

func (s *Sim) maintainNode(c *call) (*operation, *Status) {
	n, refusal := s.targetNode(c)
	if refusal != nil {
		return nil, refusal
	}
	if !n.maintainable() {
		return s.nothingToMaintain(c, n)
	}
	s.maintain(n)
	return s.beginOnNode(c, n, s.timing.Maintain), nil
}

func (s *Sim) maintainRequest(c *call) (*operation, *Status) {
	body, refusal := decode[struct {
		NodeNames []string `json:"nodeNames"`
	}](c, "")
	if refusal != nil {
		return nil, refusal
	}
	r, ids := c.site.requests.get(c.id), slices.Compact(slices.Sorted(slices.Values(body.NodeNames)))
	switch {
	case r == nil:
		return nil, NotFound(c.name())
	case r.state != stateActive:
		return s.wrongState(c, "PerformMaintenanceQueuedResource is not supported when state is "+r.state+" (must be one of [ACTIVE])")
	case len(ids) == 0 && len(r.nodeIDs) > 1:
		return nil, badRequest("Node names are required for a multislice queued resource.")
	case len(ids) == 0:
		ids = r.nodeIDs
	}
	for _, id := range ids {
		switch n := c.site.nodes.get(id); {
		case n == nil || n.request != r:
			return nil, badRequest("The node " + id + " is not part of the queued resource.")
		case !n.maintainable():
			return s.nothingToMaintain(c, n)
		}
	}
	for _, id := range ids {
		s.maintain(c.site.nodes.get(id))
	}
	return s.begin(c, s.timing.Maintain, func() (encodings, *Status) { return s.requestOutcome(r) }), nil
}

func (s *Sim) getMaintenanceInfo(c *call) ([]byte, *Status) {
	r := c.site.requests.get(c.id)
	if r == nil {
		return nil, NotFound(c.name())
	}
	var info struct {
		Nodes []wireNodeMaintenance `json:"nodeUpcomingMaintenances,omitempty"`
	}
	for _, n := range r.nodes {
		if n.maintenance != nil {
			info.Nodes = append(info.Nodes, wireNodeMaintenance{NodeName: n.id, NodeUID: n.uid, UpcomingMaintenance: n.maintenance})
		}
	}
	return encode(info), nil
}
