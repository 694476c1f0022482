package e2e

import (
	"fmt"
	"net/http"
	"os"
	"testing"
)

func TestBrowserShowsAdminsARejectedConfigUntilItIsMended(t *testing.T) {
	w, provider := newWorld(t), startProvider(t)
	config := func(researchers string) string {
		return fmt.Sprintf("project: lab\nendpoint: %s\nno-credentials: true\noidc-issuer: %s\noidc-client-id: %q\noidc-client-secret: %q\n"+
			"roles:\n- {role: admin, who: %s}\n- {role: admin, who: %s, projects: lab}\n- {role: researcher, who: [%s]}\n",
			w.endpoint, provider.Issuer(), provider.ClientID, provider.ClientSecret, anAdmin, aNeighbour, researchers)
	}
	file := writeFile(t, "config.yaml", config(aResearcher))
	served := launch(t, nil, "serve", "--config", file)
	admin, researcher := signInAs(served.site, provider, anAdmin), signInAs(served.site, provider, aResearcher)
	b := openBrowser(t, served.url)
	provider.QueueUser(verified(anAdmin))
	b.open("/login/start")
	b.has("#account")

	must(t, os.WriteFile(file, []byte(config("no-address")), 0o600))
	b.shows("[data-config-fault]", "no-address")
	for _, path := range []string{"/nodes", "/new", "/account", "/activity", "/capacity", "/history", "/wall"} {
		admin.wantAt(path, "[data-config-fault]")
	}
	b.open("/account")
	b.has("[data-config-fault]")
	equal(t, researcher.countAt("/", "[data-config-fault]"), 0)
	limited := signInAs(served.site, provider, aNeighbour)
	limited.wantAt("/", "[data-config-fault]")
	lacks(t, limited.body("/"), "no-address")

	must(t, os.WriteFile(file, []byte(config("")), 0o600))
	b.lacks("[data-config-fault]")
	eventually(t, "their access ends", func() bool { return researcher.status("/") == http.StatusForbidden })
}
