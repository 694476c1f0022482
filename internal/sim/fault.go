package sim

import (
	"context"
	"slices"
	"time"
)

// Fault makes some calls misbehave. Its first fields choose the calls, and the rest say what goes wrong.
//
// Holds, delays and omissions add up. Of the other faults that match a call, only the earliest injected applies,
// so several with Times set play one after another.
type Fault struct {
	Method        string // discovery's short name, such as "queuedResources.list", or another API's id, such as "compute.instances.insert"; "" is any
	API           API    // "" is any
	Project, Zone string // "" is any; the zone "-" is the wildcard call only
	LaterPages    bool   // only calls with a pageToken
	Times         int    // 0: until cleared

	After       bool            // do the work first, then misbehave: a lost reply
	Error       *Status         // answer with this
	InOperation bool            // accept the call, do nothing, and end its operation with Error
	Drop        bool            // close the connection
	Truncate    bool            // send half of the reply; the work is done
	RepeatToken bool            // a list hands back the token that it was given
	Hold        <-chan struct{} // wait until it is closed; if the caller leaves first, the call ends there
	Delay       time.Duration   // wait this long in real time, as Hold does
	Omit        string          // a name left out of list replies
}

type injected struct {
	Fault
	hits int
}

// callFaults combines the faults that apply to one call.
type callFaults struct {
	Fault                   // the one that breaks the reply, if any
	holdBefore, holdAfter   []<-chan struct{}
	delayBefore, delayAfter time.Duration
	omit                    []string
}

// Inject adds a fault and returns the function that removes it.
func (s *Sim) Inject(f Fault) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.InOperation && f.Error == nil {
		f.Error = Internal()
	}
	added := &injected{Fault: f}
	s.faults = append(s.faults, added)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.faults = slices.DeleteFunc(s.faults, func(f *injected) bool { return f == added })
	}
}

// ClearFaults removes every fault. Calls that have already arrived keep theirs.
func (s *Sim) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Sim) faultsFor(c *call) callFaults {
	var combined callFaults
	for _, f := range s.faults {
		if !f.matches(c) || (f.breaksReply() && combined.breaksReply()) {
			continue
		}
		f.hits++
		if f.breaksReply() {
			combined.Fault = f.Fault
		}
		if f.Omit != "" {
			combined.omit = append(combined.omit, f.Omit)
		}
		if f.After {
			combined.delayAfter += f.Delay
		} else {
			combined.delayBefore += f.Delay
		}
		switch {
		case f.Hold != nil && f.After:
			combined.holdAfter = append(combined.holdAfter, f.Hold)
		case f.Hold != nil:
			combined.holdBefore = append(combined.holdBefore, f.Hold)
		}
	}
	s.faults = slices.DeleteFunc(s.faults, func(f *injected) bool { return f.Times > 0 && f.hits >= f.Times })
	return combined
}

func (f Fault) matches(c *call) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	switch {
	case !is(f.Method, c.method), !is(string(f.API), string(apiOf(c.method))), !is(f.Project, c.projectID), !is(f.Zone, c.zone):
		return false
	case f.LaterPages && c.query.Get("pageToken") == "":
		return false
	case f.InOperation && !c.changes(): // a read has no operation
		return false
	case f.Omit != "" || f.RepeatToken:
		return c.lists()
	}
	return true
}

func (f Fault) breaksReply() bool { return f.Error != nil || f.Drop || f.Truncate || f.RepeatToken }

func (f Fault) preventsWork() bool { return (f.Error != nil || f.Drop) && !f.After && !f.InOperation }

// waitForHolds waits for every hold, and reports whether the caller is still there.
func waitForHolds(ctx context.Context, holds []<-chan struct{}) bool {
	for _, hold := range holds {
		select {
		case <-hold:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
