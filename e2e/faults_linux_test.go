package e2e

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"tpuboard/internal/sim"
)

func (p *process) limit(resource int, value uint64) {
	must(p.t, unix.Prlimit(p.command.Process.Pid, resource, &unix.Rlimit{Cur: value, Max: unix.RLIM_INFINITY}, nil))
}

// A limit on file size stands in for a full disk: every write fails until it is lifted.
func TestAFullDiskIsNamedAcceptsNothingAndLosesNothing(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")})
	server := launch(t, nil, w.serveArgs()...)
	eventually(t, "it is read", server.sees("run", "ACTIVE"))

	server.limit(unix.RLIMIT_FSIZE, 0)
	refusal := server.try(forceDelete("run"))
	equal(t, refusal.status, http.StatusInternalServerError)
	contains(t, refusal.body, "Check that the disk has room")
	contains(t, server.textAt("/", "#write-fault"), "cannot write to its database")
	equal(t, server.status("/readyz"), http.StatusServiceUnavailable)
	w.put(sim.Seed{Name: request("later")})
	eventually(t, "the row turns stale", func() bool { return server.find("run").Stale })

	server.limit(unix.RLIMIT_FSIZE, unix.RLIM_INFINITY)
	eventually(t, "it catches up", func() bool {
		return server.find("later").State == "ACTIVE" && server.status("/readyz") == http.StatusOK
	})
	equal(t, w.cloud.State(request("run")), "ACTIVE")
	equal(t, len(server.actions()), 0)
	server.kill()
	wantSound(t, w.dbPath)
}

func TestStatedLimitsRefuseUnderAMemoryCap(t *testing.T) {
	w := newWorld(t)
	server := launch(t, nil, w.serveArgs()...)
	server.limit(unix.RLIMIT_DATA, 400<<20)
	equal(t, server.do(http.MethodPost, "/api/v1/import", strings.Repeat("a", 1<<20+1), "Expect", "100-continue").status, http.StatusRequestEntityTooLarge)
	for _, bomb := range []string{
		"A=aaaaaaaa\n" + strings.Repeat("A=$A$A$A$A\n", 64) + "gcloud compute tpus queued-resources create $A",
		"gcloud compute tpus queued-resources create x{1..999999999}{1..999999999}",
		"name: &a0 [x,x]\n" + strings.Repeat("tpu: &a0 [*a0,*a0,*a0,*a0,*a0,*a0,*a0,*a0]\n", 40),
		strings.Repeat("$(", 400_000), strings.Repeat("{\"a\":", 200_000),
	} {
		imported := decode[struct{ Problems []apiError }](t, server.do(http.MethodPost, "/api/v1/import", bomb), http.StatusOK)
		if len(imported.Problems) == 0 {
			t.Errorf("%.40q was not refused", bomb)
		}
	}
	many := create("x")
	many["spec"].(object)["tpu"].(object)["nodeSpec"].([]object)[0]["multiNodeParams"] = object{"nodeCount": 2_000_000_000}
	server.refused(many, http.StatusBadRequest, "invalid")
	equal(t, server.status("/api/v1/fleet?q="+strings.Repeat("a+", 20_000)), http.StatusBadRequest)
	equal(t, server.status("/api/v1/nodes?limit=99999999999"), http.StatusBadRequest)
}
