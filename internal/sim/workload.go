package sim

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"tpuboard/internal/sim/compute"
	"tpuboard/internal/sim/history"
	"tpuboard/internal/sim/logging"
	"tpuboard/internal/sim/monitoring"
)

// These names spare a test from importing the simulator's parts.
type (
	Use              = history.Use
	Script           = history.Script
	ProjectQuirks    = history.ProjectQuirks
	MonitoringQuirks = monitoring.Quirks
	LoggingQuirks    = logging.Quirks
	Partial          = monitoring.Partial
)

// The states of a Use, and the outcomes of a Script.
const (
	Busy   = history.Busy
	Idle   = history.Idle
	Silent = history.Silent

	ScriptFinished = history.Finished
	ScriptFailed   = history.Failed
	ScriptRunning  = history.StillRunning
	NoScript       = history.NoScript
	ScriptSilent   = history.NoLines
)

// SetUse sets what the workers of a request, a node, a VM or a group do. Workers are counted within each node of a request,
// and in the order of their names in a group. The next incarnation of the name is busy again.
func (s *Sim) SetUse(name string, u Use) error {
	s.lock()
	defer s.mu.Unlock()
	return s.setUse(name, u, s.now)
}

func (s *Sim) setUse(name string, u Use, now time.Time) error {
	return s.changeWorkloads(name, u.Workers, u.Check, func(w *history.Workload, _ *history.Machine, workers []int) {
		u.Workers = workers
		w.SetUse(u, now)
	})
}

// SetScript sets what the startup script of a request, a node, a VM or a group logs. It counts workers as SetUse does.
func (s *Sim) SetScript(name string, script Script) error {
	s.lock()
	defer s.mu.Unlock()
	return s.setScript(name, script)
}

func (s *Sim) setScript(name string, script Script) error {
	now := s.now
	return s.changeWorkloads(name, script.Workers, script.Check, func(w *history.Workload, m *history.Machine, workers []int) {
		script.Workers = workers
		w.SetScript(script, m.LastBoot(), now)
	})
}

// changeWorkloads calls apply for each node or VM under a name. The machine is nil if it has yet to run.
func (s *Sim) changeWorkloads(name string, chosen []int, check func(workers int) error, apply func(*history.Workload, *history.Machine, []int)) error {
	if compute.IsName(name) {
		vms, err := s.Compute.Workers(name)
		if err != nil {
			return err
		}
		if err := check(len(vms)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for i, vm := range vms {
			if history.Covers(chosen, i) {
				apply(vm.Work, vm.Machine, nil)
			}
		}
		return nil
	}
	r, n, err := s.find(name)
	if err != nil {
		return err
	}
	sh, nodes := nodesOf(r, n)
	if err := check(sh.workers); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	chosen = slices.Clone(chosen)
	onNode := func(n *node) { apply(n.work, n.machine, chosen) }
	if len(nodes) == 0 {
		r.onNewNode = append(r.onNewNode, onNode)
	}
	for _, n := range nodes {
		onNode(n)
	}
	return nil
}

// nodesOf takes the results of find.
func nodesOf(r *request, n *node) (shape, []*node) {
	if r != nil {
		return r.shape, r.nodes
	}
	return n.shape, []*node{n}
}

// Host is the VM of one worker.
type Host struct{ Name, InstanceID string }

// Hosts returns the workers of a request, a node, a VM or a group that has run, in their order.
func (s *Sim) Hosts(name string) (hosts []Host) {
	s.lock()
	defer s.mu.Unlock()
	var machines []*history.Machine
	if r, n, err := s.find(name); err == nil {
		_, nodes := nodesOf(r, n)
		for _, n := range nodes {
			machines = append(machines, n.machine)
		}
	} else if vms, err := s.Compute.Workers(name); err == nil {
		for _, vm := range vms {
			machines = append(machines, vm.Machine)
		}
	}
	for _, m := range machines {
		for worker := 0; m != nil && worker < m.Workers; worker++ {
			hosts = append(hosts, Host{m.HostName(worker), strconv.FormatUint(m.InstanceID(worker), 10)})
		}
	}
	return hosts
}

// AddStray adds a worker that belongs to no node, and has sent the series of a TPU API worker for a day.
func (s *Sim) AddStray(project, zone string, u Use) error {
	s.lock()
	defer s.mu.Unlock()
	if err := errors.Join(checkSite(project, zone), u.Check(1)); err != nil {
		return err
	}
	p := s.history.Project(s.ensureProject(project).id)
	m := &history.Machine{Kind: history.Node, Zone: zone, ID: s.ids.Uint64(), Workers: 1, Chips: 4, Work: &history.Workload{}}
	m.Start(s.now.Add(-24 * time.Hour))
	m.Work.SetUse(u, s.now)
	p.AddMachine(m, s.now)
	return nil
}

// SetProjectQuirks replaces the quirks that one project has on top of the simulator's.
func (s *Sim) SetProjectQuirks(project string, q ProjectQuirks) {
	s.lock()
	defer s.mu.Unlock()
	s.history.Project(s.ensureProject(project).id).Quirks = q
}

// SetPartial makes Monitoring leave one zone out of a project's replies, and say so. The zero value ends that.
func (s *Sim) SetPartial(project string, p Partial) {
	s.lock()
	defer s.mu.Unlock()
	s.ensureProject(project).partial = p
}

// BilledSeries counts the series that Monitoring has returned, as Google would charge for them.
func (s *Sim) BilledSeries() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.billed
}
