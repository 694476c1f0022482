package sim

import (
	"tpuboard/internal/sim/history"
)

// trackState keeps a node's history in step with its state. It is called before the state changes.
func (s *Sim) trackState(n *node, state string) {
	switch {
	case state == stateReady && n.state == stateRepairing && n.machine != nil:
		s.logSystemEvent(n, "tpu.nodes.restart")
		n.machine.End(s.now)
		s.newMachine(n, history.Mix(n.machine.ID, 1<<33))
	case state == stateReady && n.machine == nil:
		s.newMachine(n, history.Mix(uint64(n.uid), 0))
	case state == statePreempted && n.machine != nil && n.state != statePreempted:
		s.interrupt(n, history.Preempted)
		s.logSystemEvent(n, "tpu.nodes.terminate")
	}
	if state == stateReady {
		n.machine.Start(s.now)
	} else {
		n.machine.Stop(s.now)
	}
}

// newMachine gives a node new hosts, with names and ids of their own.
func (s *Sim) newMachine(n *node, id uint64) {
	n.machine = &history.Machine{
		Kind: history.Node, Zone: n.site.zone.name, Name: n.id, Family: n.shape.family.name, ID: id,
		Workers: n.shape.workers, Chips: max(n.shape.chips/n.shape.workers, 1), Work: n.work,
		HasScript: n.spec.Metadata["startup-script"] != "" || n.spec.Metadata["startup-script-url"] != "",
	}
	s.history.Project(n.site.project.id).AddMachine(n.machine, s.now)
}

// interrupt logs one of Compute Engine's system events for each of a node's hosts.
func (s *Sim) interrupt(n *node, method string) {
	n.machine.Interrupt(s.now, method)
	s.history.Add(n.site.project.id, history.Event{
		Method: method, Location: n.site.zone.name, Kind: "instances", Hosts: n.machine, Caller: history.System, At: s.now, Ended: s.now,
	})
}

func (s *Sim) logSystemEvent(n *node, method string) {
	s.history.Add(n.site.project.id, history.Event{
		Method: method, Location: n.site.zone.name, Kind: kindNodes, Name: n.id, Caller: history.System, At: s.now, Ended: s.now,
	})
}
