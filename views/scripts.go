package views

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// LinesWithheld says who may read a script's output.
const LinesWithheld = "A script's output can hold secrets. Only admins see it, and an owner who created this one, was assigned it or is named by a config rule."

// hasScripts is false for what has never had a worker, and for GKE's nodes, which log no script.
func hasScripts(e *fleet.Entry) bool {
	return !e.Managed() && (len(e.Nodes) > 0 || !e.State.InQueue())
}

func scriptLinesURL(w fleet.WorkerScript) string {
	base, _ := url.Parse(partURL(w.Machine, ScriptLinesPart)) // one of our own paths
	return WithParams(base, "worker", strconv.Itoa(w.Worker))
}

func scriptLabel(state fleet.ScriptState) string {
	return map[fleet.ScriptState]string{
		fleet.ScriptFailed: "failed", fleet.ScriptCutShort: "cut short", fleet.ScriptRunning: "still running",
		fleet.ScriptUnknown: "unknown", fleet.ScriptFinished: "finished", fleet.NoScript: "no script",
	}[state]
}

func scriptTone(state fleet.ScriptState) string {
	return cmp.Or(map[fleet.ScriptState]string{
		fleet.ScriptFailed: "bad", fleet.ScriptCutShort: "ended", fleet.ScriptRunning: "busy", fleet.ScriptFinished: "ok",
	}[state], "idle")
}

// scriptGroup is the workers that have one outcome.
type scriptGroup struct {
	State   fleet.ScriptState
	Detail  string
	Workers []fleet.WorkerScript
}

// scriptGroups puts failures first.
func scriptGroups(workers []fleet.WorkerScript) (groups []scriptGroup) {
	for _, w := range workers {
		i := slices.IndexFunc(groups, func(g scriptGroup) bool { return g.State == w.State && g.Detail == w.Detail })
		if i < 0 {
			i, groups = len(groups), append(groups, scriptGroup{State: w.State, Detail: w.Detail})
		}
		groups[i].Workers = append(groups[i].Workers, w)
	}
	order := fleet.ScriptStates()
	slices.SortStableFunc(groups, func(a, b scriptGroup) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return groups
}

func countScripts(workers []fleet.WorkerScript, state fleet.ScriptState) (count int) {
	for _, w := range workers {
		if w.State == state {
			count++
		}
	}
	return count
}

func (g scriptGroup) heading() string {
	if g.State == fleet.ScriptFailed && g.Detail != "" {
		return "Failed with " + g.Detail
	}
	return text.Sentence(scriptLabel(g.State))
}

func (g scriptGroup) share(all int) string {
	switch {
	case all == 1:
		return ""
	case len(g.Workers) == all:
		return "on all " + text.Count(all, "worker")
	}
	return "on " + text.Count(len(g.Workers), "worker")
}

func (g scriptGroup) note() string {
	switch g.State {
	case fleet.ScriptUnknown:
		return g.Detail
	case fleet.ScriptCutShort:
		return "It was still running when the worker stopped."
	}
	return ""
}

// latest is the last of its ends, or failing that of its starts. The word is empty if it has neither.
func (g scriptGroup) latest() (word string, at time.Time) {
	for _, w := range g.Workers {
		if w.Ended.After(at) {
			word, at = "ended", w.Ended
		}
	}
	for _, w := range g.Workers {
		if word != "ended" && w.Started.After(at) {
			word, at = "started", w.Started
		}
	}
	return word, at
}

// byMachine splits its workers, which are in order.
func (g scriptGroup) byMachine() (machines [][]fleet.WorkerScript) {
	for i, w := range g.Workers {
		if i == 0 || w.Machine != g.Workers[i-1].Machine {
			machines = append(machines, nil)
		}
		machines[len(machines)-1] = append(machines[len(machines)-1], w)
	}
	return machines
}

// folded keeps a long list from pushing the rest out of sight.
func (g scriptGroup) folded() bool {
	const mostRows, mostWorkers = 4, 64
	return len(g.Workers) > mostWorkers || len(g.byMachine()) > mostRows
}

// workerName is for a worker among those of a whole resource.
func workerName(whole fleet.Name, w fleet.WorkerScript) string {
	switch {
	case w.Machine.InCompute():
		return w.Machine.Name.ID
	case whole == w.Machine.Name || w.Machine.Name.ID == whole.ID:
		return fmt.Sprintf("worker %d", w.Worker)
	}
	return fmt.Sprintf("worker %d of %s", w.Worker, sliceName(whole, w.Machine.Name))
}

// sliceName spares the reader the request's id, which the ids of its nodes mostly repeat.
func sliceName(request, node fleet.Name) string {
	if number, err := strconv.ParseUint(strings.TrimPrefix(node.ID, request.ID+"-"), 10, 16); err == nil {
		return fmt.Sprintf("slice %d", number)
	}
	return node.ID
}

func (p Part) heading() string {
	if p.Kind == ScriptLinesPart && !p.Entry.InCompute() {
		return fmt.Sprintf("%s of worker %d", p.Kind.title(), p.Worker)
	}
	return p.Kind.title()
}

// readsLogs reports a part that has its own time, as it is not read from the store.
func (p Part) readsLogs() bool {
	return p.Kind == ScriptsPart || p.Kind == WorkerScriptPart || p.Kind == ScriptLinesPart
}

func logText(lines []fleet.LogLine) string {
	var all strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&all, "%s  %s\n", line.Time.UTC().Format(time.TimeOnly), line.Text)
	}
	return all.String()
}
