package sourcetest

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"tpuboard/internal/actions"
	"tpuboard/internal/fleet"
)

const (
	// Only calls move the clock while an action runs, so every run is the same.
	callTime = time.Second
	// operationTime passes after a look at a pending operation, as further looks would add only crash points that are alike.
	operationTime = 10 * time.Second
	// maxCalls stops an action that would never end.
	maxCalls = 200
)

// crashPoint is just before or just after a call, counted from 1.
type crashPoint struct {
	call  int
	after bool
}

func (p crashPoint) String() string {
	if p.after {
		return fmt.Sprint("after call ", p.call)
	}
	return fmt.Sprint("before call ", p.call)
}

func (p crashPoint) next() crashPoint {
	if p.after {
		return crashPoint{call: p.call + 1}
	}
	return crashPoint{call: p.call, after: true}
}

// mortalDriver ends the goroutine that drives the action at a crash point. As when a process is killed, nothing more is stored.
type mortalDriver struct {
	actions.Driver
	fixture Fixture
	diesAt  crashPoint
	died    chan struct{}
	calls   []string
}

func (d *mortalDriver) pass(point crashPoint) {
	if point == d.diesAt {
		close(d.died)
		runtime.Goexit()
	}
}

func mortally[A, R any](ctx context.Context, d *mortalDriver, method string, call func(context.Context, A) (R, error), argument A) (R, error) {
	d.calls = append(d.calls, method)
	d.pass(crashPoint{call: len(d.calls)})
	d.fixture.Advance(callTime)
	result, err := call(ctx, argument)
	d.pass(crashPoint{call: len(d.calls), after: true})
	return result, err
}

func (d *mortalDriver) Send(ctx context.Context, action *fleet.Action) (fleet.Operation, error) {
	return mortally(ctx, d, "Send "+string(action.Step), d.Driver.Send, action)
}

func (d *mortalDriver) Operation(ctx context.Context, name string) (fleet.Operation, error) {
	operation, err := mortally(ctx, d, "Operation", d.Driver.Operation, name)
	if !operation.Done {
		d.fixture.Advance(operationTime)
	}
	return operation, err
}

func (d *mortalDriver) Operations(ctx context.Context, name fleet.Name) ([]fleet.Operation, error) {
	return mortally(ctx, d, "Operations", d.Driver.Operations, name)
}

func (d *mortalDriver) Get(ctx context.Context, name fleet.Name) (fleet.Observation, error) {
	return mortally(ctx, d, "Get", d.Driver.Get, name)
}

func (d *mortalDriver) Members(ctx context.Context, name fleet.Name) ([]fleet.Observation, error) {
	return mortally(ctx, d, "Members", d.Driver.Members, name)
}

func (d *mortalDriver) Listed(ctx context.Context, name fleet.Name) (bool, error) {
	return mortally(ctx, d, "Listed", d.Driver.Listed, name)
}
