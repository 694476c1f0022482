package capacity

import (
	"sync"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// Holdings are what holds quota in all projects. They are shared between readers, and never changed.
type Holdings struct {
	lines    map[Account]*Line // without their limits
	requests map[fleet.Place]requestCount
}

// Bookkeeper goes through the fleet once after each change, and not once for each page that shows quota.
type Bookkeeper struct {
	mu      sync.Mutex
	entries []*fleet.Entry
	held    map[fleet.Source]Holdings
}

// Holdings takes the store's whole snapshot.
func (b *Bookkeeper) Holdings(snapshot *query.Snapshot, source fleet.Source) Holdings {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Copies of a snapshot share their list of entries, which is never changed.
	if all := snapshot.All; len(all) == 0 || len(all) != len(b.entries) || &all[0] != &b.entries[0] {
		b.entries, b.held = all, map[fleet.Source]Holdings{fleet.TPUSource: newHoldings(snapshot), fleet.ComputeSource: computeHoldings(snapshot)}
	}
	return b.held[source]
}

func newHoldings(snapshot *query.Snapshot) Holdings {
	h := Holdings{map[Account]*Line{}, map[fleet.Place]requestCount{}}
	for _, request := range snapshot.Of(fleet.Requests) {
		h.hold(request, request.Phase())
	}
	// So far each request is in exactly one of the four parts of a line.
	for _, line := range h.lines {
		place := fleet.Place{Source: fleet.TPUSource, Project: line.Project, Zone: line.Zone}
		count := h.requests[place]
		count.all += len(line.Running.Entries) + len(line.Waiting.Entries) + len(line.Dead.Entries) + len(line.Other.Entries)
		count.dead += len(line.Dead.Entries)
		h.requests[place] = count
	}
	for _, node := range snapshot.Of(fleet.Nodes) {
		if node.Parent == nil && node.Standalone() {
			h.hold(node, nodePhase(node))
		}
	}
	return h
}

func (h Holdings) hold(e *fleet.Entry, phase fleet.Phase) {
	account := AccountOf(e.Name, e.Shape, e.Tier)
	line := h.line(account)
	line.Part(phase).add(e, e.Shape.Cores)
	line.Unsized = !e.Shape.Known()
	if charged := account.Charged(e.Calendar); charged.Pool != account.Pool {
		other := h.line(charged)
		other.Reserved.add(e, e.Shape.Cores)
		other.Unsized = line.Unsized
	}
}

func (h Holdings) line(account Account) *Line {
	line := h.lines[account]
	if line == nil {
		line = &Line{Account: account}
		h.lines[account] = line
	}
	return line
}

// nodePhase is never Dead, which is the part that a reclaim deletes. A stopped or preempted node is just not running.
func nodePhase(node *fleet.Entry) fleet.Phase {
	if node.Phase() == fleet.Dead {
		return fleet.Idle
	}
	return node.Phase()
}
