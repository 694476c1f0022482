package compute

import (
	"fmt"
	"time"
)

// Churn makes a running slice live by itself: it is preempted, its team empties and fills it, and it waits and runs again.
// The durations are means. It ends for good once a caller resizes or deletes the group.
func (e *Engine) Churn(name string, runs, waits time.Duration) error {
	defer e.edit()()
	r, err := e.lookUp(name)
	if err != nil {
		return err
	}
	g, ok := r.(*group)
	if !ok || g.sliceState() != "ACTIVE" || runs <= 0 || waits <= 0 {
		return fmt.Errorf("%s must be a running slice, and the durations positive", name)
	}
	size := g.size
	resize := func(size int) {
		g.size = size
		e.fit(g)
		for _, b := range g.staying() {
			b.parked = true
		}
	}
	steps := []churnStep{
		{runs, func() { e.each(g, (*batch).up, e.preempt) }},
		{waits / 2, func() { resize(0) }},
		{5 * time.Minute, func() { resize(size) }},
		{waits, func() { e.each(g, (*batch).pending, e.grant) }},
	}
	e.churn(g, steps, 0)
	return nil
}

type churnStep struct {
	after time.Duration
	act   func()
}

func (e *Engine) churn(g *group, steps []churnStep, i int) {
	// The spread comes from the clock and not from e.random, so that API traffic does not change the story.
	spread := time.Duration(50 + e.host.Now().Unix()*7919%100)
	e.schedule(&g.script, steps[i].after/100*spread, func() {
		steps[i].act()
		e.churn(g, steps, (i+1)%len(steps))
	})
}

func (e *Engine) each(g *group, test func(*batch) bool, act func(*batch)) {
	for _, b := range g.staying() {
		if test(b) {
			act(b)
		}
	}
}
