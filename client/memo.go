package client

import (
	"crypto/sha256"
	"sync"

	"tpuboard/internal/fleet"
)

// summaries are the observations of one list, by the hash of their documents, and without those.
type summaries map[[sha256.Size]byte]fleet.Observation

// memo keeps each list's last summaries. Nearly every item of a poll is unchanged, and hashing it is far cheaper than decoding it.
type memo struct {
	mu    sync.Mutex
	lists map[string]summaries
}

func (m *memo) last(list string) summaries {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lists[list]
}

func (m *memo) keep(list string, latest summaries) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lists == nil {
		m.lists = map[string]summaries{}
	}
	m.lists[list] = latest
}
