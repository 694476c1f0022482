package compute

import (
	"maps"
	"sync"
	"time"

	"tpuboard/internal/fleet"
)

// memory is what a project's reads keep between them, so that a poll asks only for what may have changed.
// All of it can be learnt again. What cannot, such as a cause, is in the store.
type memory struct {
	filter filterTrust

	vms table[uint64, *vm] // by the digest of Google's JSON
	// digests are those of the VMs' last observations, by the same key.
	digests table[uint64, uint64]
	// strays are the ids of VMs that have left the group that made them.
	strays table[string, bool]
	// operations are by the id of their target.
	operations table[string, []operation]
	// parts are templates and policies, which never change. A name can be used again, but not under the same group.
	parts table[partKey, *part]
	// runs are the VMs of each group's current or last run, by the group's name.
	runs    table[fleet.Name, []runner]
	resizes table[string, []resizeRequest] // by the group's id
	asked   table[question, asking]
}

func (c *Client) memoryOf(project string) *memory {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.projects[project] == nil {
		c.projects[project] = &memory{}
	}
	return c.projects[project]
}

// sweep follows a read of the whole project.
func (m *memory) sweep() {
	for _, t := range []interface{ sweep() }{&m.vms, &m.digests, &m.strays, &m.operations, &m.parts, &m.runs, &m.resizes, &m.asked} {
		t.sweep()
	}
}

// table is a map that forgets what several polls in a row have not used.
type table[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*tableEntry[V]
}

type tableEntry[V any] struct {
	value V
	idle  int
}

const maxIdlePolls = 8

func (t *table[K, V]) get(key K) (value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if entry := t.entries[key]; entry != nil {
		entry.idle, value = 0, entry.value
	}
	return value
}

func (t *table[K, V]) put(key K, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[K]*tableEntry[V]{}
	}
	t.entries[key] = &tableEntry[V]{value: value}
}

func (t *table[K, V]) sweep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.entries, func(_ K, entry *tableEntry[V]) bool {
		entry.idle++
		return entry.idle > maxIdlePolls
	})
}

// question is something to ask Google about a resource. It is a new one whenever the circumstances change.
type question struct{ topic, id, circumstances string }

type asking struct {
	turns int
	last  time.Time
}

const (
	eagerTurns = 4
	// longestSilence is well within the hour for which Google keeps an operation.
	longestSilence = 10 * time.Minute
)

// due reports whether an open question is to be asked on this turn: the first few, then at doubling gaps.
func (m *memory) due(q question) bool {
	a := m.asked.get(q)
	a.turns++
	due := a.turns <= eagerTurns || a.turns&(a.turns-1) == 0 || time.Since(a.last) > longestSilence
	if due {
		a.last = time.Now()
	}
	m.asked.put(q, a)
	return due
}

// answered reports a question that needs only one answer, and has had it.
func (m *memory) answered(q question) bool { return m.asked.get(q).turns > 0 }

func (m *memory) noteAnswer(q question) { m.asked.put(q, asking{turns: 1}) }

// askAgain makes a question due on the next turn, as asking it has failed.
func (m *memory) askAgain(q question) { m.asked.put(q, asking{}) }
