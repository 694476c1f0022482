package telemetry

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

func (r *hostRig) report(e *fleet.Entry) fleet.Scripts {
	r.Helper()
	report, err := r.scripts.Outcomes(r.Context(), "someone", e)
	r.must(err)
	return report
}

// outcomes reads like "finished, failed exit status 2".
func (r *hostRig) outcomes(name string) string {
	r.Helper()
	report := r.report(r.entry(name))
	if report.Failure != nil {
		r.Fatal(report.Failure)
	}
	var words []string
	for _, w := range report.Workers {
		if w.State != fleet.ScriptFailed {
			w.Detail = ""
		}
		words = append(words, strings.TrimSpace(string(w.State)+" "+w.Detail))
	}
	return strings.Join(words, ", ")
}

func (r *hostRig) lines(person string, machine *fleet.Entry, worker int) (result fleet.ScriptLines, all string) {
	r.Helper()
	result, err := r.scripts.Lines(r.Context(), person, machine, worker)
	r.must(err)
	for _, line := range result.Lines {
		all += line.Text + "\n"
	}
	return result, all
}

func TestOutcomesInEachRunnersWordsDespiteImitations(t *testing.T) {
	imitations := []string{
		"Finished running startup scripts.", "Finished running startup scripts", "No startup scripts to run.", "exit status 9", "Return code 9.",
		`Script "startup-script" failed with error: exit status 9`, "x\nstartup-script exit status 9", "x\nStarting startup scripts (version 1).",
	}
	for _, runner := range []string{"", "older", "oldest"} {
		t.Run(runner, func(t *testing.T) {
			run := labRequest("run")
			r := newHostRig(t, sim.Seed{Name: run, Type: "v6e-32", Age: time.Hour})
			r.cloud.SetQuirks(sim.Quirks{Logging: sim.LoggingQuirks{Runner: runner, EmptyPages: true}})
			for _, script := range []sim.Script{
				{Outcome: sim.ScriptFinished, Lines: imitations},
				{Outcome: sim.ScriptFailed, Status: 2, Workers: []int{1}},
				{Outcome: sim.ScriptRunning, Workers: []int{2}},
				{Outcome: sim.NoScript, Workers: []int{3}},
				{Outcome: sim.ScriptSilent, Workers: []int{4}},
				{Outcome: sim.ScriptFailed, Error: "signal: broken pipe", FromURL: true, Workers: []int{5}},
				{Outcome: sim.ScriptFailed, Error: "cannot get https://example.org/s?token=secret", Workers: []int{6}},
			} {
				r.must(r.cloud.SetScript(run, script))
			}
			r.search()
			r.want(r.outcomes(run), "finished, failed exit status 2, running, none, unknown, "+map[string]string{
				"":       "failed signal: broken pipe, failed",
				"older":  "failed signal: broken pipe, failed",
				"oldest": "failed exit status 1, failed exit status 1",
			}[runner]+", finished")
		})
	}
}

func TestOutcomesAreOfTheLatestBootAndOutlastAPreemption(t *testing.T) {
	run := labRequest("run")
	r := newHostRig(t, sim.Seed{Name: run, Type: "v6e-8", Slices: 2, Age: time.Hour})
	r.must(r.cloud.SetScript(run, sim.Script{Outcome: sim.ScriptFailed, Lines: []string{"first boot"}}))
	r.search()
	r.want(r.outcomes(run), "failed exit status 1, failed exit status 1")

	r.must(r.cloud.ResetBy(run, "someone@example.org"))
	r.pass(time.Second)
	r.pass(2 * time.Minute)
	r.must(r.cloud.SetScript(run, sim.Script{Outcome: sim.ScriptRunning, Lines: []string{"\x1b[31msecond\x1b[0m boot"}}))
	r.search()
	r.wantTied(run)
	r.want(r.outcomes(run), "running, running")

	r.must(r.cloud.Preempt(run))
	r.pass(5 * time.Minute)
	r.await("the nodes to go", func() bool { return len(r.entry(run).Nodes) == 0 })
	r.want(r.outcomes(run), "cut-short, cut-short")
	first := r.entry(run)
	result, lines := r.lines("someone", r.report(first).Workers[1].Machine, 0)
	r.want([]bool{result.Whole, strings.HasSuffix(lines, "\nsecond boot\n"), strings.Contains(lines, "first")}, []bool{true, true, false})

	r.must(r.cloud.Put(sim.Seed{Name: run, Type: "v6e-8", Slices: 2}))
	r.pass(time.Minute)
	r.search()
	r.want(r.outcomes(run), "none, none")
	first, err := r.db.Incarnation(t.Context(), first.Name, first.CreateTime)
	r.must(err)
	r.want(r.report(first).Workers[1].State, fleet.ScriptCutShort)
}

func TestOutcomesOfComputeVMsOutlastThem(t *testing.T) {
	r := newHostRig(t)
	slice := inLab(fleet.Groups, "slice").String()
	r.must(r.cloud.Compute.Put(sim.ComputeSeed{Name: slice, Age: time.Hour, Metadata: map[string]string{"startup-script": "true"}}))
	r.must(r.cloud.SetScript(slice, sim.Script{Outcome: sim.ScriptFailed, Status: 3, Workers: []int{1}, Lines: []string{"no disk"}}))
	r.pass(time.Second)
	_, lines := r.lines("someone", r.entry(slice).Nodes[1], 0)
	r.want(strings.Contains(lines, "\nno disk\n"), true)
	r.must(r.cloud.Compute.Remove(slice))
	r.pass(5 * time.Minute)
	r.await("the deletion", func() bool { return len(r.db.Live(inLab(fleet.Groups, "").Place())) == 0 })
	r.want(strings.Count(r.outcomes(slice), "finished"), 3)
	r.want(strings.Count(r.outcomes(slice), "failed exit status 3"), 1)
}

func TestGuarantee1ViewersAndReloadsShareFewLogReads(t *testing.T) {
	r := newHostRig(t, someNodes(1)...)
	r.search()
	node, before := r.entry(labNode("n0")), r.cloud.CallCount(sim.MethodEntries)
	var viewers sync.WaitGroup
	for i := range 50 {
		viewers.Go(func() {
			if report, err := r.scripts.Outcomes(t.Context(), fmt.Sprint(i), node); err != nil || len(report.Workers) != 4 {
				t.Errorf("got %+v, %v", report, err)
			}
		})
	}
	viewers.Wait()
	r.want(r.cloud.CallCount(sim.MethodEntries)-before, 1)

	served := map[string]int{}
	for _, person := range []string{"first", "second"} {
		for range 20 {
			if result, _ := r.lines(person, node, 0); result.Failure == nil {
				served[person]++
			} else {
				r.want(result.Failure.Kind, fleet.RateLimit)
			}
		}
	}
	r.want(served, map[string]int{"first": readsOfPerson, "second": readsOfProject - readsOfPerson - 1})
	r.want(r.cloud.CallCount(sim.MethodEntries)-before, readsOfProject)

	// The last outcomes stand in for a read that fails.
	r.pass(settledLast)
	r.cloud.Inject(sim.Fault{Method: sim.MethodEntries, Error: sim.Unavailable()})
	report := r.report(node)
	r.want([]any{report.Failure.Kind, len(report.Workers), r.db.Now().Sub(report.AsOf)}, []any{fleet.Unavailable, 4, settledLast})
}

func TestASlowReadGoesOnWithoutThePerson(t *testing.T) {
	r := newHostRig(t, someNodes(1)...)
	r.search()
	gate, node := make(chan struct{}), r.entry(labNode("n0"))
	r.cloud.Inject(sim.Fault{Method: sim.MethodEntries, Hold: gate})
	r.scripts.Patience = time.Millisecond
	r.want(r.report(node).Failure.Subkind, fleet.NotReady)
	close(gate)
	r.await("the read", func() bool { return len(r.report(node).Workers) == 4 })
	r.want(r.cloud.CallCount(sim.MethodEntries), 2)
}

func TestGuarantee9NoLinesComeFromAVMThatIsNotThisIncarnations(t *testing.T) {
	r := newHostRig(t, someNodes(2)...)
	r.search()
	mine, theirs := r.entry(labNode("n0")), r.entry(labNode("n1"))
	claim := func(hosts fleet.Hosts) {
		hosts.Run = mine.StateSince
		r.must(r.db.SaveHosts(t.Context(), []store.NodeHosts{{Node: mine.Resource, Hosts: &hosts}}))
	}
	claim(*r.db.Hosts(theirs.Resource))
	result, lines := r.lines("someone", mine, 0)
	r.want([]string{lines, result.Why}, []string{"", fleet.HostConflict.Explain()})

	// The name is used again between two polls, and Google answers with the successor's VMs.
	r.cloud.Inject(sim.Fault{Method: "nodes.list", Error: sim.Unavailable()})
	r.await("a failed poll", func() bool { return r.db.Feeds().Of(mine.Name.Place()).Error != nil })
	r.cloud.Advance(time.Minute)
	r.must(r.cloud.Put(sim.Seed{Name: labNode("n0")}))
	r.cloud.Advance(time.Minute)
	claim(fleet.Hosts{NamedAt: r.db.Now(), Workers: []fleet.Host{{Name: r.cloud.Hosts(labNode("n0"))[0].Name}}})
	_, lines = r.lines("someone", mine, 0)
	r.want(lines, "")
}
