package store

import "sync"

// signal wakes any number of waiters without ever waiting for one of them.
type signal struct {
	mu   sync.Mutex
	next chan struct{}
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Wake has the open pages drawn again, for a change that lies outside the store.
func (s *Store) Wake() { s.changes.raise() }

// Changed is closed by the next commit that people should see. Take it before reading, and no change is missed.
func (s *Store) Changed() <-chan struct{} {
	s.changes.mu.Lock()
	defer s.changes.mu.Unlock()
	if s.changes.next == nil {
		s.changes.next = make(chan struct{})
	}
	return s.changes.next
}
