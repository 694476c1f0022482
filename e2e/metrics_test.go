package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"tpuboard/internal/sim"
)

func TestMetricsCountChipsReadsAndResultsWithBoundedLabels(t *testing.T) {
	w := running(t, sim.Seed{Name: request("secret-name"), Tier: "spot", Slices: 2}, sim.Seed{Name: request("odd"), State: "HIBERNATING"}, sim.Seed{Name: node("lone")})
	w.wantStatus(w.submit(verb("reset", request("secret-name"))), "succeeded", "")
	w.cloud.Inject(sim.Fault{Method: "nodes.list", Times: 1, Error: sim.RateLimited()})
	w.polls(2)
	metrics := w.do(http.MethodGet, "/metrics", "").body
	contains(t, metrics,
		`tpuboard_chips{phase="running",project="lab",state="ACTIVE",tier="spot",zone="us-east5-a"} 16`,
		`tpuboard_chips{phase="running",project="lab",state="READY",tier="on-demand",zone="us-east5-a"} 8`,
		`tpuboard_actions_total{project="lab",status="succeeded",verb="reset"} 1`,
		`tpuboard_poll_errors_total{kind="rate-limit",project="lab"} 1`, `tpuboard_poll_age_seconds{project="lab"}`, `state="OTHER"`)
	lacks(t, metrics, "secret-name", "HIBERNATING")

	rules, err := os.ReadFile("../docs/alerts.yml")
	must(t, err)
	contains(t, metrics, regexp.MustCompile(`tpuboard_\w+`).FindAllString(string(rules), -1)...)

	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip("no promtool on PATH")
	}
	for _, args := range []string{"check rules ../docs/alerts.yml", "check metrics"} {
		promtool := exec.Command("promtool", strings.Fields(args)...)
		promtool.Stdin = strings.NewReader(metrics)
		if output, err := promtool.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, output)
		}
	}
}
