package sim

import (
	"container/heap"
	"time"
)

// clock is simulated time and the events that are due on it.
type clock struct {
	now     time.Time // the time at the last catchUp; while an event runs, the time of that event
	base    time.Time
	started time.Time // real time at base; zero when frozen
	events  eventHeap
	serial  uint64
}

type event struct {
	at     time.Time
	serial uint64 // orders events that are due together
	pos    int    // in the heap; -1 once played or cancelled
	play   func()
}

func newClock(start time.Time, frozen bool) clock {
	if start.IsZero() {
		start = time.Now()
	}
	c := clock{base: start.UTC().Truncate(time.Microsecond)}
	c.now = c.base
	if !frozen {
		c.started = time.Now()
	}
	return c
}

// Now returns the simulated time.
func (s *Sim) Now() time.Time {
	s.lock()
	defer s.mu.Unlock()
	return s.now
}

// Advance moves the clock forward and plays, in order, all that happens on the way.
func (s *Sim) Advance(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.base = s.base.Add(max(d, 0))
	s.catchUp()
}

// NextChange returns when the next scheduled event is due, or zero if there is none.
func (s *Sim) NextChange() time.Time {
	s.lock()
	defer s.mu.Unlock()
	if len(s.events) == 0 {
		return time.Time{}
	}
	return s.events[0].at
}

// catchUp runs, in order, every event that is due by the present simulated time.
func (c *clock) catchUp() {
	present := c.base
	if !c.started.IsZero() {
		present = present.Add(time.Since(c.started).Truncate(time.Microsecond))
	}
	for len(c.events) > 0 && !c.events[0].at.After(present) {
		e := c.events[0]
		heap.Pop(&c.events)
		c.now = e.at
		e.play()
	}
	c.now = present
}

func (c *clock) after(d time.Duration, play func()) *event {
	c.serial++
	e := &event{at: c.now.Add(max(d, 0)), serial: c.serial, play: play}
	heap.Push(&c.events, e)
	return e
}

// reschedule replaces whatever the slot was waiting for.
func (c *clock) reschedule(slot **event, d time.Duration, play func()) {
	c.cancel(*slot)
	*slot = c.after(d, play)
}

func (c *clock) cancel(events ...*event) {
	for _, e := range events {
		if e != nil && e.pos >= 0 {
			heap.Remove(&c.events, e.pos)
		}
	}
}

type eventHeap []*event

func (h *eventHeap) Len() int { return len(*h) }

func (h *eventHeap) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	if a.at.Equal(b.at) {
		return a.serial < b.serial
	}
	return a.at.Before(b.at)
}

func (h *eventHeap) Swap(i, j int) {
	e := *h
	e[i], e[j] = e[j], e[i]
	e[i].pos, e[j].pos = i, j
}

func (h *eventHeap) Push(x any) {
	if e, ok := x.(*event); ok {
		e.pos = len(*h)
		*h = append(*h, e)
	}
}

func (h *eventHeap) Pop() any {
	last := len(*h) - 1
	e := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	e.pos = -1
	return e
}
