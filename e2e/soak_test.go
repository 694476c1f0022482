package e2e

import (
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

var soak = flag.Bool("soak", false, "make the long runs")

func wantSound(t *testing.T, path string) {
	t.Helper()
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	defer db.Close()
	var verdict string
	var orphans int
	must(t, db.QueryRow(`SELECT integrity_check, (SELECT count(*) FROM pragma_foreign_key_check) FROM pragma_integrity_check`).Scan(&verdict, &orphans))
	equal(t, fmt.Sprint(verdict, orphans), "ok0")
}

// flow lets simulated time pass with real time, until the test ends.
func (w *world) flow() {
	var ticking sync.WaitGroup
	w.t.Cleanup(ticking.Wait)
	ticking.Go(func() {
		for ; w.t.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
			w.cloud.Advance(time.Since(w.cloud.Now()))
		}
	})
}

// offer reports whether an action was acknowledged. A killed server answers nothing.
func offer(server *process, body object) bool {
	encoded, _ := json.Marshal(body) // it holds only strings
	request, _ := http.NewRequest(http.MethodPost, server.url+"/api/v1/actions", strings.NewReader(string(encoded)))
	server.present(request, []string{"Idempotency-Key", fmt.Sprint(body["verb"], " ", body["target"])})
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusAccepted
}

// killedAgainAndAgain offers the actions to a server that is killed so many times. It returns the server that is left running.
func (w *world) killedAgainAndAgain(server *process, queue []object, kills int, luck *rand.Rand) *process {
	all := len(queue)
	for kill := range kills {
		// Most kills fall within the few milliseconds in which an action is stored and sent.
		killer := time.AfterFunc(time.Duration(luck.ExpFloat64()*float64(25*time.Millisecond)), func() { _ = server.command.Process.Kill() })
		// As a script would, it sends again whatever was not acknowledged.
		for len(queue) > all-all*(kill+1)/kills && offer(server, queue[0]) {
			queue = queue[1:]
		}
		_ = server.command.Wait()
		killer.Stop()
		server = launch(w.t, nil, w.serveArgs()...)
	}
	for _, body := range queue {
		equal(w.t, offer(server, body), true)
	}
	return server
}

// drained waits for every action to end, and returns them.
func (p *process) drained() (actions []action) {
	unfinished := func() int {
		actions = get[list[action]](p.site, "/actions?limit=1000").Items
		return len(slices.DeleteFunc(slices.Clone(actions), func(a action) bool { return a.Status != "pending" && a.Status != "running" }))
	}
	// Changes are paced, so a long run takes a few minutes to drain.
	for left := unfinished(); left > 0; left = unfinished() {
		eventually(p.t, "one more action ends", func() bool { return unfinished() < left })
	}
	return actions
}

func TestSoakKillsLoseNoActionAndRepeatNone(t *testing.T) {
	kills := map[bool]int{false: 8, true: 200}[*soak]
	w, luck := newWorld(t), rand.New(rand.NewPCG(7, 7))
	w.cloud.SetQuirks(sim.Quirks{IgnoreRequestID: true, Compute: sim.ComputeQuirks{ForgetRequestIDs: true, RefuseGrowWhileLeaving: true}})
	var queue, deletes []object
	for i := range 2 * kills {
		id := fmt.Sprint("job-", i)
		if i%4 > 0 {
			w.put(sim.Seed{Name: request(id), State: map[bool]string{true: "SUSPENDED"}[i%4 == 3]})
		}
		queue = append(queue, []object{create(id), forceDelete(id), verb("reset", request(id)), verb("requeue", request(id))}[i%4])
		if i%2 > 0 {
			continue
		}
		inCompute := w.computeSoakAction(i / 2)
		queue = append(queue, inCompute)
		if inCompute["verb"] == "create" {
			deletes = append(deletes, forcedDeleteOf(inCompute["target"].(string)))
		}
	}
	all := len(queue) + len(deletes)
	w.flow()
	server := launch(t, nil, w.serveArgs()...)
	eventually(t, "the fleet is read", func() bool {
		return !server.sources()[0].Stale && server.status("/api/v1/fleet/"+vmTarget("soak-3")) == http.StatusOK
	})
	server = w.killedAgainAndAgain(server, queue, kills, luck)
	server.drained()
	server = w.killedAgainAndAgain(server, deletes, kills/2, luck)
	actions := server.drained()
	equal(t, len(actions), all)
	w.wantComputeDoneOnce(actions)
	actions = slices.DeleteFunc(actions, func(a action) bool { return inComputeEngine(a.Target) })

	done, unclear := map[string]int{}, 0
	for _, method := range []string{"create", "delete", "reset"} {
		for _, call := range w.cloud.Calls("queuedResources." + method) {
			if call.Applied {
				done[method+" "+call.Name]++
			}
		}
	}
	for _, a := range actions {
		// A reset has no requestId, so one that was about to be sent must be reported and not sent.
		if a.Verb == "reset" && a.Status == "unknown" && done["reset "+a.Target] <= 1 {
			unclear++
			continue
		}
		for step := range strings.FieldsSeq(strings.Replace(a.Verb, "requeue", "delete create", 1)) {
			if a.Status != "succeeded" || done[step+" "+a.Target] != 1 {
				t.Errorf("%+v: its %s was done %d times", a, step, done[step+" "+a.Target])
			}
		}
	}
	t.Logf("%d kills, %d actions, of which %d resets were reported as unknown", kills+kills/2, all, unclear)
	server.kill()
	wantSound(t, w.dbPath)
}

func (p *process) metric(name string) float64 {
	value, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(p.do(http.MethodGet, "/metrics", "").body)[1], 64)
	must(p.t, err)
	return value
}

// lastingGoroutines is the lowest of several counts, as a write briefly starts a goroutine for each of its queries.
func (p *process) lastingGoroutines() float64 {
	lowest := p.metric("go_goroutines")
	for range 6 {
		time.Sleep(300 * time.Millisecond)
		lowest = min(lowest, p.metric("go_goroutines"))
	}
	return lowest
}

// stall opens a stream and never reads it.
func (p *process) stall(page string) {
	connection, err := net.Dial("tcp", strings.TrimPrefix(p.url, "http://"))
	must(p.t, err)
	p.t.Cleanup(func() { connection.Close() })
	must(p.t, connection.(*net.TCPConn).SetReadBuffer(1))
	fmt.Fprintf(connection, "GET /events?page=%s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n\r\n", url.QueryEscape(page), p.token)
}

func (p *process) visit(page string, stay time.Duration) {
	ctx, leave := context.WithTimeout(p.t.Context(), stay)
	defer leave()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, p.url+"/events?page="+url.QueryEscape(page), nil)
	p.present(request, nil)
	if response, err := http.DefaultClient.Do(request); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}

func TestSoakChurnAndViewersLeaveNothingBehind(t *testing.T) {
	if !*soak {
		t.Skip("make soak runs it")
	}
	const phases, phaseLength, fleetSize = 5, time.Minute, 300
	w, luck := newWorld(t), rand.New(rand.NewPCG(8, 8))
	for i := range fleetSize {
		w.put(sim.Seed{Name: request(fmt.Sprint("run-", i)), Tier: "spot"})
	}
	w.flow()
	server := launch(t, []string{"GOGC=75"}, w.serveArgs()...) // so that the heap's goal follows closely what is in use
	type sample struct{ heapMB, goroutines, walMB float64 }
	var samples []sample
	for phase := range phases {
		server.stall("/")
		var visitors sync.WaitGroup
		for end := time.Now().Add(phaseLength); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
			name := request(fmt.Sprint("run-", luck.IntN(fleetSize)))
			if w.cloud.Preempt(name) != nil {
				w.put(sim.Seed{Name: name, Tier: "spot"})
			}
			page, stay := []string{"/", "/wall", "/nodes", "/activity", "/capacity"}[luck.IntN(5)], time.Duration(luck.IntN(4000))*time.Millisecond
			visitors.Go(func() { server.visit(page, stay) })
		}
		visitors.Wait()
		// The stalled viewer has not kept a change from this one.
		stream, _ := server.follow("/?q=beacon")
		w.put(sim.Seed{Name: request(fmt.Sprint("beacon-", phase))})
		eventually(t, "a change arrives", func() bool { return strings.Contains(stream.String(), fmt.Sprint("beacon-", phase)) })

		wal, err := os.Stat(w.dbPath + "-wal")
		must(t, err)
		samples = append(samples, sample{server.metric("go_memstats_next_gc_bytes") / 1e6, server.lastingGoroutines(), float64(wal.Size()) / 1e6})
		t.Logf("after %d minutes: %+.1f, %v streams", phase+1, samples[phase], server.metric("tpuboard_streams"))
	}
	// Each phase leaves one follower, and perhaps its stalled viewer, on purpose.
	if first, last := samples[1], samples[phases-1]; last.heapMB > 1.5*first.heapMB || last.goroutines > first.goroutines+25 || last.walMB > max(2*first.walMB, 16) {
		t.Errorf("it grew from %+v to %+v", first, last)
	}
}
