package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"tpuboard/internal/signin"
	"tpuboard/internal/sim"
)

func TestOnlyAnUntamperedFlowWithAVerifiedAddressSignsIn(t *testing.T) {
	m := newTeam(t)
	swap := func(key string) func(url.Values) {
		return func(query url.Values) {
			if query.Has(key) {
				query.Set(key, strings.Repeat("x", 43))
			}
		}
	}
	for _, key := range []string{"state", "nonce", "code_challenge", "code"} {
		equal(t, fmt.Sprint(key, walkIn(m.site, m.provider, verified(anAdmin), swap(key)).status), key+"401")
	}
	unverified := verified(anAdmin)
	unverified.EmailVerified = false
	contains(t, walkIn(m.site, m.provider, unverified, nil).body, "has not verified")
	for _, email := range []string{aStranger, "x@sub.lab.example", "x@lab.example.elsewhere.example", "lab.example@elsewhere.example"} {
		answer := walkIn(m.site, m.provider, verified(email), nil)
		equal(t, answer.status, http.StatusForbidden)
		contains(t, answer.body, "ask "+anAdmin)
	}
	contains(t, m.as("Admin@Lab.Example").textAt("/account", "main"), anAdmin, "Admin")
	contains(t, m.textAt("/activity?show=refused", "table"), aStranger, "no role")
}

func TestARoleTakenOutOfTheFileEndsAccessWithoutARestart(t *testing.T) {
	w, provider := newWorld(t), startProvider(t)
	config := func(viewers string) string {
		return fmt.Sprintf("project: lab\nendpoint: %s\nno-credentials: true\noidc-issuer: %s\noidc-client-id: %q\noidc-client-secret: %q\ncontact: the lab manager\n"+
			"roles:\n- {role: Admins, who: Admin@Lab.Example}\n- role: viewer\n  who: [%s]\n", w.endpoint, provider.Issuer(), provider.ClientID, provider.ClientSecret, viewers)
	}
	file := writeFile(t, "config.yaml", config("guests.example"))
	served := launch(t, nil, "serve", "--config", file)
	equal(t, served.token, "")
	guest := signInAs(served.site, provider, aViewer)
	script := site{t: t, url: served.url, token: guest.secretFrom("/account/tokens")}
	_, streamEnded := guest.follow("/")

	must(t, os.WriteFile(file, []byte(config("[broken")), 0o600))
	eventually(t, "the fault is logged", func() bool { return strings.Contains(served.output.String(), "stay as they were") })
	equal(t, script.status("/api/v1/nodes"), http.StatusOK)

	must(t, os.WriteFile(file, []byte(config("someone@else.example")), 0o600))
	<-streamEnded
	equal(t, script.status("/api/v1/nodes"), http.StatusForbidden)
	contains(t, guest.do(http.MethodGet, "/", "").body, "ask the lab manager")
	contains(t, signInAs(served.site, provider, anAdmin).textAt("/activity", "table"), "Removed the role of @guests.example", "Added the role of someone@else.example")
}

func TestFaultsInTheSectionsAreNamed(t *testing.T) {
	t.Parallel()
	for want, sections := range map[string]string{
		"nobody has a role":       "",
		`not "boss"`:              "roles: [{role: boss, who: a@b.example}]",
		`unknown field "project"`: "roles: [{role: admin, who: a@b.example, project: lab}]",
		`names "lba"`:             "roles: [{role: admin, who: a@b.example, projects: lba}]",
		`"*" is neither`:          "roles: [{role: admin, who: '*'}]",
		"is not key=value":        "owners: [{person: a@b.example, label: vision}]",
		`not "v9"`:                "quotas: [{family: v9, pool: spot, cores: 8}]",
		"give `usd`":              "prices: [{family: v6e, tier: spot}]",
		"must be https":           "webhooks: [{name: a, format: slack, url: 'http://chat.example/x'}]",
		`not "grnted"`:            "webhooks: [{name: a, format: slack, url: 'https://chat.example/x', events: grnted}]",
		"not a member id":         "chat-ids: {a@b.example: '!channel'}",
		"not on the calendar":     "grants: [{project: lab, until: 2031-02-30}]",
	} {
		output, ok := run(t, nil, "serve", "--config", writeFile(t, "c.yaml", "project: lab\niap-audience: x\n"+sections))
		equal(t, ok, false)
		contains(t, output, want)
	}
}

func TestIAPCountsOnlyByItsSignedHeader(t *testing.T) {
	const audience = "/projects/1/global/backendServices/2"
	newKey := func() *ecdsa.PrivateKey {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		must(t, err)
		return key
	}
	googles := newKey()
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: googles.Public(), KeyID: "k", Algorithm: "ES256"}}})
	}))
	w := newWorld(t)
	t.Cleanup(keys.Close)
	w.policy, w.auth.IAP = teamPolicy(), signin.NewIAP(t.Context(), audience, keys.URL)
	w.start()
	statusWith := func(key *ecdsa.PrivateKey, change object) int {
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{Key: key, KeyID: "k"}}, nil)
		must(t, err)
		claims := object{"iss": "https://cloud.google.com/iap", "aud": audience, "email": aViewer, "iat": time.Now().Unix(), "exp": time.Now().Unix() + 600}
		assertion, err := jwt.Signed(signer).Claims(claims).Claims(change).Serialize()
		must(t, err)
		return site{t: t, url: w.url}.do(http.MethodGet, "/api/v1/nodes", "", "X-Goog-IAP-JWT-Assertion", assertion).status
	}
	equal(t, statusWith(googles, object{}), http.StatusOK)
	equal(t, statusWith(googles, object{"email": aStranger}), http.StatusForbidden)
	equal(t, statusWith(newKey(), object{}), http.StatusUnauthorized)
	for _, change := range []object{{"aud": "another"}, {"iss": "https://accounts.google.com"}, {"exp": time.Now().Unix() - 300}, {"iat": time.Now().Unix() + 300}, {"email": "admin"}} {
		equal(t, statusWith(googles, change), http.StatusUnauthorized)
	}
	plain := site{t: t, url: w.url}.do(http.MethodGet, "/api/v1/nodes", "", "X-Goog-Authenticated-User-Email", "accounts.google.com:"+anAdmin)
	equal(t, plain.status, http.StatusUnauthorized)
}

func TestBehindATLSProxyCookiesAreSecureAndThePublicOriginIsTrusted(t *testing.T) {
	w := newWorld(t)
	w.auth.PublicURL = "https://tpu.example"
	answer := site{t: t, url: w.start().url}.post("/login", url.Values{"token": {w.token}}, "Origin", "https://tpu.example")
	contains(t, answer.header.Get("Set-Cookie"), "Secure", "HttpOnly")
	contains(t, site{t: t, url: w.url, cookie: cookieOf(answer)}.secretFrom("/account/displays"), "https://tpu.example/login/display#")
}

func TestTokensCarryTheRoleAreHashedAndCanBeRevoked(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	person := m.as(aResearcher)
	script := site{t: t, url: m.url, token: person.secretFrom("/account/tokens")}
	equal(t, m.wantStatus(script.submit(create("mine")), "succeeded", "").Actor, aResearcher)
	script.refused(forceDelete("run"), http.StatusForbidden, "permission")
	equal(t, script.post("/account/tokens", url.Values{"label": {"another"}}).status, http.StatusForbidden)

	link := m.as(anAdmin).secretFrom("/account/displays")
	_, displaySecret, _ := strings.Cut(link, "#")
	screen := m.screen(link)
	_, wallEnded := screen.follow("/wall")
	equal(t, screen.status("/events?page=/"), http.StatusUnauthorized)
	equal(t, site{t: t, url: m.url, token: displaySecret}.status("/api/v1/nodes"), http.StatusUnauthorized)
	kept := m.logs.String() + person.do(http.MethodGet, "/account", "").body + m.do(http.MethodGet, "/activity.csv", "").body
	for _, path := range []string{m.dbPath, m.dbPath + "-wal"} {
		stored, err := os.ReadFile(path)
		must(t, err)
		kept += string(stored)
	}
	lacks(t, kept, script.token, displaySecret)

	equal(t, m.as(anOwner).post("/account/tokens/1/revoke", nil).status, http.StatusNotFound)
	person.post("/account/tokens/1/revoke", nil)
	m.post("/account/tokens/2/revoke", nil)
	<-wallEnded
	equal(t, []int{script.status("/api/v1/nodes"), screen.status("/wall")}, []int{http.StatusUnauthorized, http.StatusSeeOther})
	contains(t, m.textAt("/activity?show=access", "table"), "Made the API token", "Revoked the display link")
	lacks(t, m.as(aViewer).textAt("/activity", "main"), "API token")
}

func TestFailedAttemptsAreRateLimited(t *testing.T) {
	m := newTeam(t)
	script, guesser := site{t: t, url: m.url, token: m.as(aViewer).secretFrom("/account/tokens")}, site{t: t, url: m.url, token: "a-guess"}
	for range 10 {
		equal(t, guesser.status("/api/v1/nodes"), http.StatusUnauthorized)
	}
	equal(t, []int{guesser.status("/api/v1/nodes"), m.status("/login?token=" + m.token), script.status("/api/v1/nodes")}, []int{429, 429, 200})
	m.cloud.Advance(time.Minute)
	equal(t, m.status("/api/v1/nodes"), http.StatusOK)
}
