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
	Number  int // in its node, or a VM's place in its group
	Stalled bool
}

// useGrid is the workers of an entry. A member has only its own.
type useGrid struct {
	Workers []workerUse
	// Rows are the workers of each node. The VMs of a group are one row.
	Rows [][]workerUse
}

func newUseGrid(ctx context.Context, e *fleet.Entry) (g useGrid) {
	use := e.Whole().Use
	if use == nil || useMissing(ctx, e) == fleet.UseOutdated {
		return g
	}
	limit, rowStart := use.StalledBelow(), 0
	g.Workers = make([]workerUse, 0, len(use.Workers))
	for i, worker := range use.Workers {
		if e.Parent != nil && worker.Machine != e.Name {
			continue
		}
		cell := workerUse{WorkerUse: worker, Number: worker.Worker, Stalled: isStalled(worker, limit)}
		if e.InCompute() {
			cell.Number = i
		}
		if len(g.Rows) == 0 || !e.InCompute() && worker.Machine != g.Workers[len(g.Workers)-1].Machine {
			g.Rows, rowStart = append(g.Rows, nil), len(g.Workers)
		}
		g.Workers = append(g.Workers, cell)
		g.Rows[len(g.Rows)-1] = g.Workers[rowStart:]
	}
	return g
}

func isStalled(worker fleet.WorkerUse, limit float64) bool {
	return worker.Missing == "" && worker.Percent < limit
}

// countStalled is zero for a pool, whose VMs need not work together.
func countStalled(ctx context.Context, e *fleet.Entry) (count int) {
	if e.Pool || e.UseState(now(ctx)) != fleet.UseBusy || e.Use == nil {
		return 0
	}
	limit := e.Use.StalledBelow()
	for _, worker := range e.Use.Workers {
		if isStalled(worker, limit) && (e.Parent == nil || worker.Machine == e.Name) {
			count++
		}
	}
	return count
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
	case len(g.Rows) > 1:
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

const (
	// numberedWorkers is how many get a cell with their number. More are drawn as a map.
	numberedWorkers = 256
	mapColumns      = 64
)

type shadedPath struct{ Shade, D string }

// paths draw the workers in order, mapColumns to a line, with one path for each shade. A stalled worker is a larger diamond on top.
func (g useGrid) paths() (paths []shadedPath) {
	byShade := map[string][]byte{}
	for start, end := 0, 0; start < len(g.Workers); start = end {
		shade, x, y := g.Workers[start].shade(), start%mapColumns, start/mapColumns
		end = start + 1
		if shade == "stalled" {
			byShade[shade] = fmt.Appendf(byShade[shade], "M%d %dm.5-1.2l1.2 1.2-1.2 1.2-1.2-1.2z", x, y)
			continue
		}
		for end < len(g.Workers) && end%mapColumns != 0 && g.Workers[end].shade() == shade {
			end++
		}
		byShade[shade] = fmt.Appendf(byShade[shade], "M%d %dh%d", x, y, end-start)
	}
	for _, shade := range []string{"u0", "u1", "u2", "u3", "u4", "unknown", "stalled"} {
		if d := byShade[shade]; d != nil {
			paths = append(paths, shadedPath{shade, string(d)})
		}
	}
	return paths
}

func (g useGrid) viewBox() string {
	return fmt.Sprintf("-1 -1.5 %d %d", mapColumns+2, (len(g.Workers)+mapColumns-1)/mapColumns+2)
}

// worthShowing leaves out a lone worker, whose use is the chart's, and a grid with no figure in it.
func (g useGrid) worthShowing(e *fleet.Entry) bool {
	return (len(g.Workers) > 1 || e.Parent != nil) && len(g.reporting()) > 0
}
