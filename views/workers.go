package views

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
)

// workerView is one worker of a node, or a VM.
type workerView struct {
	fleet.Worker
	Machine *fleet.Entry
	Index   int // in its machine
	// Number is on its cell: its index, or a VM's place in its group.
	Number   int
	Symptoms []fleet.Symptom // current ones
	Tone     string
	Use      *workerUse // nil where no use is known
}

func workersOf(ctx context.Context, machine *fleet.Entry) []workerView {
	tone := "idle"
	switch {
	case machine.Deleted() || isStale(ctx, machine):
	case machine.InCompute():
		tone = vmTone(ctx, machine)
	case machine.State.Stage == fleet.Up && machine.Node.Report.Level <= fleet.Fine:
		tone = "ok"
	}
	workers := make([]workerView, machine.WorkerCount())
	for i := range workers {
		worker := workerView{Machine: machine, Index: i, Number: i, Tone: tone}
		if i < len(machine.Node.Workers) {
			worker.Worker = machine.Node.Workers[i]
		}
		for _, symptom := range machine.Node.Symptoms {
			if symptom.On(i) && symptom.Current(now(ctx)) {
				worker.Symptoms, worker.Tone = append(worker.Symptoms, symptom), "alarm"
			}
		}
		workers[i] = worker
	}
	return workers
}

// WorkerKey names a worker of e in a URL.
func WorkerKey(e, machine *fleet.Entry, index int) string {
	switch {
	case e.InCompute():
		return machine.Name.ID
	case isMultislice(e):
		return machine.Name.ID + "/" + strconv.Itoa(index)
	}
	return strconv.Itoa(index)
}

func isMultislice(e *fleet.Entry) bool {
	return e.Name.IsRequest() && max(e.Shape.Slices, len(e.Nodes)) > 1
}

func (w workerView) key(e *fleet.Entry) string { return WorkerKey(e, w.Machine, w.Index) }

func (w workerView) name(e *fleet.Entry) string {
	switch {
	case e.InCompute():
		return w.Machine.Name.ID
	case isMultislice(e):
		return fmt.Sprintf("Worker %d of %s", w.Index, sliceName(e.Name, w.Machine.Name))
	}
	return fmt.Sprintf("Worker %d", w.Index)
}

// urgency orders workers by how much they need a look.
func (w workerView) urgency() int {
	switch {
	case w.Tone == "alarm":
		return 3
	case w.Use != nil && w.Use.Stalled:
		return 2
	case w.Tone != "ok":
		return 1
	}
	return 0
}

// mostUrgent is the first worker where all are well.
func mostUrgent(workers []workerView) workerView {
	return slices.MaxFunc(workers, func(a, b workerView) int { return a.urgency() - b.urgency() })
}

// cellClass has its health, and its use where that is known.
func (w workerView) cellClass() string {
	if w.Use == nil {
		return w.Tone
	}
	return w.Tone + " " + w.Use.shade()
}

// summary says in words what its cell shows.
func (w workerView) summary(e *fleet.Entry) string {
	parts := []string{w.name(e)}
	if w.Use != nil {
		parts = append(parts, w.Use.figure())
	}
	for _, symptom := range w.Symptoms {
		parts = append(parts, symptom.Label)
	}
	return strings.Join(parts, " · ")
}
