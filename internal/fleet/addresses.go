package fleet

import (
	"cmp"
	"slices"

	"tpuboard/internal/text"
)

// Address is one worker's, as the JSON API and webhooks give it.
type Address struct {
	Node     string `json:"node"`
	Worker   int    `json:"worker"`
	Internal string `json:"internal"`
	External string `json:"external"`
}

// MembersInOrder puts slice 10 after slice 9. VMs go by plain order, since their names end in random characters that are no number.
func (e *Entry) MembersInOrder() []*Entry {
	return slices.SortedFunc(slices.Values(e.Members()), func(a, b *Entry) int {
		if e.InCompute() {
			return cmp.Or(cmp.Compare(len(a.Name.ID), len(b.Name.ID)), cmp.Compare(a.Name.ID, b.Name.ID))
		}
		return text.CompareNatural(a.Name.ID, b.Name.ID)
	})
}

// currentMembers leaves out what is still listed of an earlier run: the nodes of an earlier request of this name, and VMs that have been replaced.
func (e *Entry) currentMembers() []*Entry {
	members := e.MembersInOrder()
	if e.Name.IsRequest() {
		return slices.DeleteFunc(members, func(node *Entry) bool { return !node.CreateTime.IsZero() && node.CreateTime.Before(e.CreateTime) })
	}
	if alive := slices.DeleteFunc(slices.Clone(members), func(vm *Entry) bool { return vm.EndedVM() }); len(alive) >= max(e.Shape.Members(), 1) {
		return alive
	}
	return members
}

// Addresses numbers workers within their node. A group's VMs are one slice, so they are numbered through it. It is never nil.
func (e *Entry) Addresses() []Address {
	addresses := []Address{}
	for _, machine := range e.currentMembers() {
		workers := machine.Node.Workers
		if len(workers) == 0 && e.InCompute() {
			workers = []Worker{{}} // so that the others keep their numbers
		}
		for i, worker := range workers {
			address := Address{machine.Name.ID, i, worker.InternalIP, worker.ExternalIP}
			if e.InCompute() {
				address.Worker = len(addresses)
			}
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Reachable reports that it runs, and that every worker has an address. Google can list a request as active before its nodes.
func (e *Entry) Reachable() bool {
	members := e.currentMembers()
	if e.Deleted() || e.Phase() != Running || len(members) == 0 {
		return false
	}
	workers := 0
	for _, machine := range members {
		unaddressed := slices.ContainsFunc(machine.Node.Workers, func(w Worker) bool { return w.InternalIP == "" })
		if machine.Phase() != Running || len(machine.Node.Workers) == 0 || unaddressed {
			return false
		}
		workers += len(machine.Node.Workers)
	}
	if e.Name.Collection == Instances {
		return true // a VM is one worker, whatever the size of its slice
	}
	return workers >= e.Shape.Workers && (e.Name.HasWorkers() || len(members) >= e.Shape.Members())
}
