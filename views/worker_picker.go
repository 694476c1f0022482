package views

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// workersAtOnce keeps the page small. With more, the reader picks a block first.
const workersAtOnce = 128

// workerBlock is the workers of one slice, or a range of those of a large one.
type workerBlock struct {
	Label   string // empty for the only block
	Workers []workerView
}

type workerPicker struct {
	Entry  *fleet.Entry
	Count  int
	Blocks []workerBlock
	Use    useGrid
	// Shown is the worker that the URL names, and then Chosen is set. Otherwise it is the one that most needs a look.
	Shown  workerView
	Chosen bool
	InPane bool
}

func newWorkerPicker(ctx context.Context, d Detail, inPane bool) workerPicker {
	e := d.Entry
	p := workerPicker{Entry: e, Use: newUseGrid(ctx, e), InPane: inPane}
	uses := p.Use.byMachine()
	var all []workerView
	for place, machine := range e.MembersInOrder() {
		workers := workersOf(ctx, machine)
		for _, use := range uses[machine.Name] {
			if use.Worker < len(workers) {
				workers[use.Worker].Use = use
			}
		}
		if e.InCompute() {
			workers[0].Number = place
		} else if isMultislice(e) {
			p.addBlocks(sliceName(e.Name, machine.Name), workers)
		}
		all = append(all, workers...)
	}
	if p.Count = len(all); p.Count == 0 {
		return p
	}
	if len(p.Blocks) == 0 {
		p.addBlocks("", all)
	}
	p.Shown = mostUrgent(all)
	if d.Worker != "" {
		if i := slices.IndexFunc(all, func(w workerView) bool { return w.key(e) == d.Worker }); i >= 0 {
			p.Shown, p.Chosen = all[i], true
		}
	}
	return p
}

func (p *workerPicker) addBlocks(slice string, workers []workerView) {
	for part := range slices.Chunk(workers, workersAtOnce) {
		label := slice
		if len(part) < len(workers) {
			label = strings.TrimPrefix(fmt.Sprintf("%s, %d–%d", slice, part[0].Number, part[len(part)-1].Number), ", ")
		}
		p.Blocks = append(p.Blocks, workerBlock{label, part})
	}
}

func (p workerPicker) heading() string {
	if isMultislice(p.Entry) {
		return text.Count(len(p.Entry.Nodes), "slice") + ", " + text.Count(p.Count, "worker")
	}
	return text.Count(p.Count, "worker")
}

func (p workerPicker) isShown(w workerView) bool {
	return w.Machine == p.Shown.Machine && w.Index == p.Shown.Index
}

func (p workerPicker) holdsShown(b workerBlock) bool {
	return slices.ContainsFunc(b.Workers, p.isShown)
}

// blockCell is what is written on a block's cell.
func (p workerPicker) blockCell(i int) string {
	if number, found := strings.CutPrefix(p.Blocks[i].Label, "slice "); found {
		return number
	}
	if isMultislice(p.Entry) {
		return strconv.Itoa(i)
	}
	return p.Blocks[i].Label
}

// parameter holds the choice. In a pane it is part of open, so that filters and sorting keep it, and another row drops it.
func (p workerPicker) parameter() string {
	if p.InPane {
		return "open"
	}
	return "worker"
}

// valuePrefix comes before a worker's key in the parameter.
func (p workerPicker) valuePrefix(ctx context.Context) string {
	if !p.InPane {
		return ""
	}
	resource, _ := CutWorker(frame(ctx).URL.Query().Get("open"))
	return resource + ","
}

// CutWorker splits the open parameter into the resource and the key of its chosen worker.
func CutWorker(open string) (resource, worker string) {
	resource, worker, _ = strings.Cut(open, ",")
	return resource, worker
}

func (p workerPicker) chooseShownURL(ctx context.Context) string {
	return WithParams(frame(ctx).URL, p.parameter(), p.valuePrefix(ctx)+p.Shown.key(p.Entry))
}

func (p workerPicker) scriptURL() string {
	return link(partURL(p.Entry, WorkerScriptPart), "worker", p.Shown.key(p.Entry))
}

// listed is what the list of addresses covers: a whole group, or the shown worker's node.
func (p workerPicker) listed() *fleet.Entry {
	if p.Entry.InCompute() {
		return p.Entry
	}
	return p.Shown.Machine
}

func (p workerPicker) listLabel() string {
	if isMultislice(p.Entry) {
		return "Every worker's address in " + sliceName(p.Entry.Name, p.Shown.Machine.Name)
	}
	return "Every worker's address"
}
