package compute

import "slices"

// State returns a VM's status or the state of a slice's topology, and "" for what does not exist.
// A pool has the status of its first VM, or EMPTY.
func (e *Engine) State(name string) string {
	e.host.Lock()
	defer e.host.Unlock()
	r, _ := e.lookUp(name) // What is not found has no state.
	switch r := r.(type) {
	case *vm:
		return r.status
	case *group:
		switch {
		case r.topology() != "":
			return r.sliceState()
		case len(r.batches) == 0:
			return "EMPTY"
		}
		return r.batches[0].vms[0].status
	}
	return ""
}

// Members returns the sorted names of those of a group's VMs that have a zone.
func (e *Engine) Members(name string) (names []string) {
	e.host.Lock()
	defer e.host.Unlock()
	r, _ := e.lookUp(name) // What is not found has no members.
	if g, ok := r.(*group); ok {
		for _, v := range membersOf(g.batches) {
			if v.scope.zonal() {
				names = append(names, v.fullName())
			}
		}
	}
	slices.Sort(names)
	return names
}

// Left returns the sorted names of every TPU VM, group, template and policy of a project, or of all if it is "".
// A global template has "global" for its location.
func (e *Engine) Left(project string) (names []string) {
	e.host.Lock()
	defer e.host.Unlock()
	for key, p := range e.projects {
		if key == p.id && (project == "" || project == p.id) {
			for _, s := range p.scopes {
				names = append(names, s.left()...)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (s *scope) left() (names []string) {
	for _, kind := range []string{kindVMs, kindGroups, kindTemplates, kindPolicies} {
		for _, r := range s.table(kind).byName {
			if v, ok := r.(*vm); !ok || v.batch.machine.chips > 0 {
				names = append(names, r.info().fullName())
			}
		}
	}
	return names
}
