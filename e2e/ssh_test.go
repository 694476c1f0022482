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
		return strings.Join(w.opened(path).Find("[data-copy]").Map(func(_ int, s *goquery.Selection) string { return s.AttrOr("data-copy", "") }), "\n")
	}
	nodes := "/nodes/" + project + "/" + zone + "/"
	ssh := " compute tpus tpu-vm ssh private --project=" + project + " --zone=" + zone
	for _, path := range []string{pageOf("private"), nodes + "private"} {
		contains(t, copied(path), "gcloud"+ssh+" --worker=3 --internal-ip", "gcloud alpha"+ssh+" --worker=3 --tunnel-through-iap")
	}
	lacks(t, copied(nodes+"public"), "--tunnel-through-iap", "--internal-ip")
}

func TestBrowserOffersSSHToTheFailingWorker(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Type: "v6e-64"})
	b := w.browse(paneOf("run"))
	b.has("#worker [data-copy*='--worker=0']")
	must(t, w.cloud.AddSymptom(node("run"), 11, "OUT_OF_MEMORY", ""))
	b.has("#worker [data-copy*='--worker=11']")
	b.has(".workers .alarm :checked")
	b.has(".symptom [data-copy*='--worker=11']")
	b.open("/nodes/" + project + "/" + zone + "/run")
	b.has("#worker [data-copy*='--worker=11']")
	b.click(".workers [value='3']")
	b.has("#worker [data-copy*='--worker=3']")
}
