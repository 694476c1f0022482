package store

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"tpuboard/internal/access"
)

const (
	// keptBytes bounds all kept results together. Those that were used longest ago go first.
	keptBytes = 16 << 20
	// keptOverhead is about what keeping an empty result takes.
	keptOverhead = 2 << 10
)

// keptResults spares an open page its queries: a result is shared by all who ask the same, until a commit touches it.
type keptResults struct {
	mu    sync.Mutex
	byKey map[string]*keptResult
	bytes int
	uses  int64
}

type keptResult struct {
	// value is an answer[T]. It is nil while the read is under way, and missed gathers what is committed meanwhile.
	value  keptAnswer
	missed []*touches
	done   chan struct{}

	policy  *access.Policy // owners depend on it
	bytes   int
	lastUse int64
}

type keptAnswer interface{ outdatedBy(*touches) bool }

// answer is what a read found, with how to tell that it no longer holds.
type answer[T any] struct {
	value    T
	outdated func(*touches) bool
}

func (a answer[T]) outdatedBy(t *touches) bool { return t.everything || a.outdated(t) }

// keep returns the result kept under a key, or reads it. The key must hold every argument, the caller's
// rights included. The result is shared, and must not be changed.
func keep[T any](ctx context.Context, s *Store, key string, read func() (answer[T], error)) (value T, err error) {
	kept := &s.history.kept
	for {
		found, result, mine := kept.claim(key, s.Policy())
		if found != nil {
			return found.(answer[T]).value, nil
		}
		if mine {
			return fill(kept, key, result, read)
		}
		// Asking again covers a reader who has left, and a result that was outdated before it was complete.
		select {
		case <-result.done:
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}

func fill[T any](kept *keptResults, key string, result *keptResult, read func() (answer[T], error)) (T, error) {
	var found keptAnswer
	var bytes int
	defer func() { kept.settle(key, result, found, bytes) }() // even after a panic, or others would wait for good
	fresh, err := read()
	if err == nil {
		found, bytes = fresh, sizeOf(fresh.value)+len(key)+keptOverhead
	}
	return fresh.value, err
}

// claim returns a finished answer, or else the read under way, which is the caller's to make if mine is set.
func (k *keptResults) claim(key string, policy *access.Policy) (found keptAnswer, result *keptResult, mine bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.uses++
	result = k.byKey[key]
	if result != nil && (result.value == nil || result.policy == policy) {
		result.lastUse = k.uses
		return result.value, result, false
	}
	if k.byKey == nil {
		k.byKey = map[string]*keptResult{}
	}
	k.drop(key)
	result = &keptResult{done: make(chan struct{}), policy: policy, lastUse: k.uses}
	k.byKey[key] = result
	return nil, result, true
}

func (k *keptResults) settle(key string, result *keptResult, found keptAnswer, bytes int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	close(result.done)
	if found == nil || bytes > keptBytes/2 || slices.ContainsFunc(result.missed, found.outdatedBy) {
		k.drop(key)
		return
	}
	result.value, result.missed, result.bytes = found, nil, bytes
	k.bytes += bytes
	for k.bytes > keptBytes {
		k.drop(k.leastUsed())
	}
}

func (k *keptResults) leastUsed() (key string) {
	oldest := k.uses + 1
	for candidate, result := range k.byKey {
		if result.value != nil && result.lastUse < oldest {
			key, oldest = candidate, result.lastUse
		}
	}
	return key
}

func (k *keptResults) drop(key string) {
	if result := k.byKey[key]; result != nil {
		k.bytes -= result.bytes
		delete(k.byKey, key)
	}
}

// forget drops what a transaction has outdated. It runs after the commit, and before the mirror or any viewer hears of it.
func (k *keptResults) forget(t *tx) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !t.wrote || len(k.byKey) == 0 {
		return
	}
	touched := t.allTouches()
	for key, result := range k.byKey {
		if result.value == nil {
			result.missed = append(result.missed, touched)
		} else if result.value.outdatedBy(touched) {
			k.drop(key)
		}
	}
}

// sizeOf takes the length of a value's JSON for the memory that it holds. Field names stand in for headers and padding.
func sizeOf[T any](value T) int {
	var size byteCount
	_ = json.NewEncoder(&size).Encode(value) // what cannot be encoded counts as keptOverhead alone
	return int(size)
}

type byteCount int

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}
