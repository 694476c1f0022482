//go:build bench

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

const (
	benchProjects = 10
	reference     = 5_000
	huge          = 50_000
	inCompute     = 500
)

// bench is a simulator in a process of its own, and the figures measured against it.
type bench struct {
	t        *testing.T
	cloud    *process
	projects []string
	out      *tabwriter.Writer
}

// newBench prints its figures when the test ends.
func newBench(t *testing.T) bench {
	_, err := build()
	must(t, err)
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	t.Cleanup(func() { must(t, out.Flush()) })
	fmt.Fprintf(out, "On %d cores\tMeasured\tTarget\t\n", runtime.NumCPU())
	return bench{t: t, out: out}
}

func (b bench) fleetOf(requests int, flags ...string) bench {
	b.cloud = launch(b.t, nil, append([]string{"sim", "--projects", strconv.Itoa(benchProjects), "--requests", strconv.Itoa(requests), "--latency", "200ms"}, flags...)...)
	b.projects = nil
	for i := range benchProjects {
		b.projects = append(b.projects, fmt.Sprint("sim-project-", i+1))
	}
	return b
}

func (b bench) report(measure, target string, met bool, format string, args ...any) {
	verdict := map[bool]string{true: "met", false: "MISSED"}[met]
	if target == "" {
		verdict = ""
	}
	fmt.Fprintf(b.out, "%s\t%s\t%s\t%s\n", measure, fmt.Sprintf(format, args...), target, verdict)
}

// serve returns once the whole fleet is stored and fresh.
func (b bench) serve(db string, flags ...string) (*process, time.Duration) {
	began := time.Now()
	server := launch(b.t, nil, append(b.serveArgs(db), flags...)...)
	unread := func(s source) bool { return s.Feeds["tpu"].Status != "ok" || s.Feeds["compute"].Status != "ok" }
	eventually(b.t, "the fleet is read", func() bool { return !slices.ContainsFunc(server.sources(), unread) })
	return server, time.Since(began)
}

func (b bench) serveArgs(db string) []string {
	return []string{"serve", "--no-credentials", "--endpoint", b.cloud.url, "--db", db, "--project", strings.Join(b.projects, ",")}
}

func (b bench) newDB() string { return filepath.Join(b.t.TempDir(), "bench.db") }

func quantile(times []time.Duration, share float64) time.Duration {
	return slices.Sorted(slices.Values(times))[int(share*float64(len(times)))]
}

func medianOf(runs int, run func() time.Duration) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = run()
	}
	return quantile(times, .5)
}

func ms(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

// peakMB is the high-water mark of resident memory, which only Linux tells.
func (b bench) peakMB(server *process) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.command.Process.Pid))
	must(b.t, err)
	kB, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	return kB * 1024 / 1e6
}

// The benchmarks measure, and fail only when they cannot. docs/performance.md has the method.
func TestBenchmarkColdStart(t *testing.T) {
	b := newBench(t)
	b.fleetOf(reference).coldStart("Empty database to whole fleet", 0)
	b.fleetOf(reference, "--compute", strconv.Itoa(inCompute)).coldStart("The same, with 500 groups and VMs in Compute Engine", inCompute)
}

func (b bench) coldStart(measure string, inCompute int) {
	defer b.cloud.kill()
	floor := medianOf(5, b.floor)
	cold := medianOf(7, func() time.Duration {
		server, took := b.serve(b.newDB())
		defer server.kill()
		total := func(path string) int { return get[list[item]](server.site, path).Total }
		equal(b.t, []int{total("/queued-resources"), total("/nodes"), total("/fleet?source=compute")}, []int{reference, reference * 3 / 5, inCompute})
		return took
	})
	b.report(measure, "1.2 x", ratio(cold, floor) <= 1.2, "%.2f s, %.2f x the floor of %.2f s", cold.Seconds(), ratio(cold, floor), floor.Seconds())
}

func TestBenchmarkAtRest(t *testing.T) {
	b := newBench(t).fleetOf(reference)
	floor := medianOf(5, b.floor)
	sweep := b.gcloudSweep()
	if sweep > 0 {
		b.report("gcloud sweep", "", true, "%.1f s, %.1f x the floor", sweep.Seconds(), ratio(sweep, floor))
	}
	db := b.newDB()
	server, _ := b.serve(db)
	base := b.pages(server)
	if sweep > 0 {
		b.report("Fleet page against gcloud", "1,000 x", ratio(sweep, base[0]) >= 1000, "%.0f x faster", ratio(sweep, base[0]))
	}
	for i, kind := range pageKinds {
		b.report(kind.name, "", true, "%s", ms(base[i]))
	}
	b.firstLoad(server)
	b.viewers(server, db)
	b.report("Peak memory, with all the above", "150 MB", b.peakMB(server) <= 150, "%d MB", b.peakMB(server))
	must(t, server.terminate())

	server, _ = b.serve(b.pastYear())
	b.comparePages(server, base, "a year of history")
	server.kill()
	b.cloud.kill()

	b = b.fleetOf(huge)
	server, took := b.serve(b.newDB())
	b.report("Empty database to 50,000", "", true, "%.1f s", took.Seconds())
	usual := b.comparePages(server, base, "50,000")[0]
	first := medianOf(9, func() time.Duration {
		b.note(server, time.Now().String())
		return b.fetch(server, pageKinds[0].paths[0])
	})
	b.report("First page after a change, 50,000", "20 x", ratio(first, usual) <= 20, "%s, %.1f x", ms(first), ratio(first, usual))
	time.Sleep(25 * time.Second) // two more polls
	equal(t, server.status("/"), http.StatusOK)
	b.report("Peak memory, 50,000", "500 MB", b.peakMB(server) <= 500, "%d MB", b.peakMB(server))

	server.kill()
	b.cloud.kill()

	demo := medianOf(3, func() time.Duration {
		began := time.Now()
		server := launch(t, nil, "demo")
		equal(t, server.status("/"), http.StatusOK)
		took := time.Since(began)
		must(t, server.terminate())
		return took
	})
	b.report("Demo, start to first page", "3 s", demo <= 3*time.Second, "%.1f s", demo.Seconds())
}
