package history

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Activity is what a running worker's metrics say.
type Activity string

const (
	Busy   Activity = "busy"
	Idle   Activity = "idle"
	Silent Activity = "silent" // it sends no points
)

// Use sets what workers do over a span of time, over whatever was set before.
type Use struct {
	State   Activity
	Percent float64       // around which a busy worker's TensorCores vary; default one that its machine has to itself
	Workers []int         // counted from 0; default all
	Ago     time.Duration // how long ago the span began; default now
	For     time.Duration // its length; default for ever
}

// Check refuses values that have no meaning for a number of workers.
func (u Use) Check(workers int) error {
	switch {
	case u.State != Busy && u.State != Idle && u.State != Silent:
		return errors.New("the state must be busy, idle or silent")
	case u.Percent < 0 || u.Percent > 100 || (u.Percent != 0 && u.State != Busy):
		return errors.New("only a busy worker has a percent, of up to 100")
	case u.Ago < 0 || u.For < 0:
		return errors.New("no duration may be negative")
	}
	return checkWorkers(u.Workers, workers)
}

func checkWorkers(chosen []int, workers int) error {
	for _, w := range chosen {
		if w < 0 || w >= workers {
			return fmt.Errorf("there is no worker %d", w)
		}
	}
	return nil
}

// Covers reports whether a worker is among those chosen. No choice is all of them.
func Covers(chosen []int, worker int) bool {
	return len(chosen) == 0 || slices.Contains(chosen, worker)
}

// Workload is what runs on a node or a VM. The zero value is busy, with a startup script that succeeds.
type Workload struct {
	uses    []useSpan
	scripts []scriptChange
}

type useSpan struct {
	Use
	from, until int64 // Unix seconds
}

// SetUse adds a span of use.
func (w *Workload) SetUse(u Use, now time.Time) {
	u.Workers = slices.Clone(u.Workers)
	span := useSpan{u, now.Add(-u.Ago).Unix(), math.MaxInt64}
	if u.For > 0 {
		span.until = now.Add(u.For - u.Ago).Unix()
	}
	w.uses = append(w.uses, span)
}

// Stretch is a time in which a worker reports and nothing about it changes.
type Stretch struct {
	From, Until int64   // Unix seconds; the start is excluded and the end included
	Percent     float64 // zero when it is idle
	Boot        int64
	LastBusy    int64 // or its boot, if it has been idle since
}

// Stretches returns a worker's stretches, oldest first.
func (m *Machine) Stretches(worker int) (all []Stretch) {
	for _, run := range m.Runs {
		boot, end := run.From.Unix(), int64(math.MaxInt64)
		if !run.Until.IsZero() {
			end = run.Until.Unix()
		}
		for at, lastBusy := boot, boot; at < end; {
			percent, silent, until := m.useAt(worker, at)
			until = min(until, end)
			if !silent {
				all = append(all, Stretch{From: at, Until: until, Percent: percent, Boot: boot, LastBusy: lastBusy})
			}
			if percent > 0 {
				lastBusy = until
			}
			at = until
		}
	}
	return all
}

// useAt also returns when the answer may next change. A silent worker goes on with what it was doing.
func (m *Machine) useAt(worker int, at int64) (percent float64, silent bool, until int64) {
	usual := float64(25 + Mix(m.ID, 1<<32)%60)
	percent, until = usual, math.MaxInt64
	for _, u := range m.Work.uses {
		switch {
		case !Covers(u.Workers, worker) || u.until <= at:
		case u.from > at:
			until = min(until, u.from)
		default:
			until, silent = min(until, u.until), u.State == Silent
			switch u.State {
			case Busy:
				percent = cmp.Or(u.Percent, usual)
			case Idle:
				percent = 0
			}
		}
	}
	return percent, silent, until
}
