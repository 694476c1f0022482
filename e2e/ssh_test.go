package e2e

import (
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
)

func TestATunnelIsOfferedOnlyWithoutAnExternalAddress(t *testing.T) {
	w := running(t, sim.Seed{Name: request("public")})
	w.wantStatus(w.submit(object{"verb": "create", "target": request("private"), "spec": spec("v6e-16")}), "succeeded", "")
	w.until("it runs", w.sees("private", "ACTIVE"))
	w.polls(1)
	copied := func(path string) string {
		return strings.Join(w.page(path).Find("[data-copy]").Map(func(_ int, s *goquery.Selection) string { return s.AttrOr("data-copy", "") }), "\n")
	}
	nodes := "/nodes/" + project + "/" + zone + "/"
	ssh := " compute tpus tpu-vm ssh private --project=" + project + " --zone=" + zone
	for _, path := range []string{pageOf("private"), nodes + "private"} {
		contains(t, copied(path), "gcloud"+ssh+" --worker=3 --internal-ip", "gcloud alpha"+ssh+" --worker=3 --tunnel-through-iap")
	}
	lacks(t, copied(nodes+"public"), "--tunnel-through-iap", "--internal-ip")
}
