package views

import (
	"context"
	"fmt"
	"math"

	"tpuboard/internal/fleet"
)

// workerUse is one cell of the grid of use.
type workerUse struct {
	fleet.WorkerUse
	Stalled bool
}

// useGrid is the workers of an entry. A member has only its own.
type useGrid struct {
	Workers    []workerUse
	Multislice bool
}

func newUseGrid(ctx context.Context, e *fleet.Entry) (g useGrid) {
	use := e.Whole().Use
	g.Multislice = isMultislice(e)
	if use == nil || useMissing(ctx, e) == fleet.UseOutdated {
		return g
	}
	limit := use.StalledBelow()
	g.Workers = make([]workerUse, 0, len(use.Workers))
	for _, worker := range use.Workers {
		if e.Parent == nil || worker.Machine == e.Name {
			g.Workers = append(g.Workers, workerUse{WorkerUse: worker, Stalled: worker.Stalled(limit)})
		}
	}
	return g
}

func (g useGrid) where(wanted func(workerUse) bool) (found []*workerUse) {
	for i, w := range g.Workers {
		if wanted(w) {
			found = append(found, &g.Workers[i])
		}
	}
	return found
}

func (g useGrid) stalled() []*workerUse { return g.where(func(w workerUse) bool { return w.Stalled }) }

func (g useGrid) reporting() []*workerUse {
	return g.where(func(w workerUse) bool { return w.Missing == "" })
}

func (g useGrid) silent() []*workerUse {
	return g.where(func(w workerUse) bool { return w.Missing == fleet.UseSilent })
}

func (g useGrid) name(w fleet.WorkerUse) string {
	switch {
	case w.Machine.Source() == fleet.ComputeSource:
		return w.Machine.ID
	case g.Multislice:
		return fmt.Sprintf("worker %d of %s", w.Worker, w.Machine.ID)
	}
	return fmt.Sprintf("worker %d", w.Worker)
}

func (g useGrid) names(workers []*workerUse) (names []string) {
	for _, w := range workers {
		names = append(names, g.name(w.WorkerUse))
	}
	return names
}

// shade is a class: u0 for no use, u1 to u4 for each quarter, stalled, or unknown.
func (w workerUse) shade() string {
	switch {
	case w.Missing != "":
		return "unknown"
	case w.Stalled:
		return "stalled"
	}
	return fmt.Sprintf("u%.0f", min(math.Ceil(w.Percent/25), 4))
}

func (w workerUse) figure() string {
	if w.Missing != "" {
		return "no data"
	}
	return usePercent(w.Percent)
}

// byMachine is empty where no worker has a figure, as that says nothing of any one of them.
func (g useGrid) byMachine() map[fleet.Name][]*workerUse {
	machines := map[fleet.Name][]*workerUse{}
	if len(g.reporting()) > 0 {
		for i, w := range g.Workers {
			machines[w.Machine] = append(machines[w.Machine], &g.Workers[i])
		}
	}
	return machines
}
