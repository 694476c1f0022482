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

// Addresses numbers workers within their node. A group's VMs are one slice, so they are numbered through it. It is never nil.
func (e *Entry) Addresses() []Address {
	addresses := []Address{}
	for _, machine := range e.MembersInOrder() {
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
	if e.Deleted() || e.Phase() != Running || len(e.Members()) == 0 {
		return false
	}
	workers := 0
	for _, machine := range e.Members() {
		unaddressed := slices.ContainsFunc(machine.Node.Workers, func(w Worker) bool { return w.InternalIP == "" })
		if machine.Phase() != Running || len(machine.Node.Workers) == 0 || unaddressed {
			return false
		}
		workers += len(machine.Node.Workers)
	}
	if e.Name.Collection == Instances {
		return true // a VM is one worker, whatever the size of its slice
	}
	return workers >= e.Shape.Workers && (e.Name.HasWorkers() || len(e.Nodes) >= e.Shape.Members())
}
