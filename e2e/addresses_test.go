package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func TestAddressesAreTheSameEverywhereAndInWorkerOrder(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Type: "v6e-16", Slices: 11})
	workers := w.workersOf(request("run"))
	equal(t, len(workers), 44)
	for i, worker := range workers {
		equal(t, fmt.Sprint(worker.Node, " ", worker.Worker), fmt.Sprint("run-", i/4, " ", i%4))
	}
	w.wantWorkers("run", request("run"), 44)
	w.wantWorkers("run-10", node("run-10"), 4)
	equal(t, get[list[struct{ Addresses []workerAddress }]](w.site, "/nodes?q=run-10").Items[0].Addresses, workers[40:])
	for path, want := range map[string][]workerAddress{"/fleet.csv": workers, "/queued-resources.csv": workers, "/nodes.csv?q=run-10": workers[40:]} {
		rows, err := csv.NewReader(strings.NewReader(w.do(http.MethodGet, path, "").body)).ReadAll()
		must(t, err)
		last := len(rows[0]) - 2
		equal(t, rows[0][last:], []string{"internal_ips", "external_ips"})
		equal(t, strings.Fields(rows[1][last]), strings.Fields(internalLines(want)))
		equal(t, strings.Fields(rows[1][last+1])[0], want[0].External)
	}
	equal(t, w.page(pageOf("run")).Find("#all-workers [data-copy]").AttrOr("data-copy", ""), internalLines(workers))
	config := w.sshConfig(new("run")).out
	equal(t, w.page(pageOf("run")+"/parts/ssh-config").Find("#part pre").Text(), config)

	w.needs("ssh")
	settings, err := exec.Command("ssh", "-G", "-F", writeFile(t, "config", config), "run-10-w3").Output() // -G connects to nothing
	must(t, err)
	contains(t, string(settings), "hostname "+workers[43].External+"\n", "hostkeyalias run-10-w3."+zone+".lab.")

	w.cloud.SetUnreachable(project, zone, true)
	eventually(t, "it is stale", func() bool { return w.find("run").Stale })
	equal(t, w.countAt(pageOf("run"), "#all-workers")+w.countAt(pageOf("run")+"/parts/addresses", "#part pre"), 0)
	w.wantExit(w.sshConfig(nil), 0, "", "Left out", request("run"))
}

func TestGrantedWaitsForNodesThatAreListedLate(t *testing.T) {
	w, box := newWorld(t), newInbox(t)
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "launcher", URL: box.url}}}
	w.start().synced()
	show := w.cloud.Inject(sim.Fault{Omit: node("run")})
	hideGet := w.cloud.Inject(sim.Fault{Method: "nodes.get", Error: sim.NotFound(node("run"))})
	w.submit(object{"verb": "create", "target": request("run"), "spec": spec("v6e-16")})
	w.until("it is active", w.sees("run", "ACTIVE"))
	w.cloud.Advance(2 * interval) // past the pause that gathers a burst
	w.polls(1)
	w.wantExit(w.ips("run"), 1, "", "not every worker has an address")
	equal(t, len(box.all()), 0)
	show()
	hideGet()
	eventually(t, "it is announced", box.has("granted run"))
	var message struct {
		Events []struct{ Addresses []workerAddress }
	}
	must(t, json.Unmarshal(box.all()[0].body, &message))
	equal(t, len(message.Events[0].Addresses), 4)
	equal(t, message.Events[0].Addresses, w.workersOf(request("run")))
}
