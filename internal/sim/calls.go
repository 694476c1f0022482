package sim

import (
	"bytes"
	"cmp"
	"slices"
)

// Call is an API call as it arrived.
type Call struct {
	Method        string // discovery's short name
	Name          string // the resource, the one being created, or the parent of a list
	RequestID     string
	Authorization string
	Force         bool
	Size          string // of a resize
	Applied       bool   // it changed something: it was neither a repeated requestId nor refused
	Body          []byte
}

type loggedCall struct {
	Call
	serial int
}

// callLog is bounded per method, so that polling never pushes out the rare create or delete.
type callLog struct {
	byMethod map[string]*ring[*loggedCall]
	total    int
}

func (l *callLog) add(c Call) *loggedCall {
	if l.byMethod == nil {
		l.byMethod = map[string]*ring[*loggedCall]{}
	}
	if l.byMethod[c.Method] == nil {
		l.byMethod[c.Method] = &ring[*loggedCall]{}
	}
	l.total++
	logged := &loggedCall{Call: c, serial: l.total}
	l.byMethod[c.Method].add(logged)
	return logged
}

// These stand for every method of one API in Calls and CallCount, as "" does for the TPU API's.
const (
	AnyCompute    = "compute.*"
	AnyMonitoring = "monitoring.*"
	AnyLogging    = "logging.*"
)

func covers(pattern, method string) bool {
	if api := apiOf(method); api != TPUAPI {
		return pattern == method || pattern == string(api)+".*"
	}
	return pattern == method || pattern == ""
}

// Calls returns the latest few thousand calls of a method, or of each of the TPU API's if it is "", oldest first.
func (s *Sim) Calls(method string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	var logged []*loggedCall
	for name, r := range s.calls.byMethod {
		if covers(method, name) {
			logged = append(logged, r.items...)
		}
	}
	slices.SortFunc(logged, func(a, b *loggedCall) int { return cmp.Compare(a.serial, b.serial) })
	calls := make([]Call, len(logged))
	for i, l := range logged {
		calls[i] = l.Call
		calls[i].Body = bytes.Clone(l.Body)
	}
	return calls
}

// CallCount counts every call ever made to a method, or to all of the TPU API's if it is "".
func (s *Sim) CallCount(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := 0
	for name, r := range s.calls.byMethod {
		if covers(method, name) {
			count += r.total
		}
	}
	return count
}
