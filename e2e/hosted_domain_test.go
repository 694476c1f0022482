package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	josejwt "github.com/go-jose/go-jose/v4/jwt"
	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"tpuboard/internal/signin"
	"tpuboard/internal/sim"
)

// googleAccount has the hd claim, unless its domain is empty.
type googleAccount struct {
	*mockoidc.MockUser
	domain string
}

func (a googleAccount) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	return struct {
		*mockoidc.IDTokenClaims
		Email    string `json:"email"`
		Verified bool   `json:"email_verified"`
		Domain   string `json:"hd,omitempty"`
	}{base, a.Email, true, a.domain}, nil
}

func TestWithGoogleADomainsRoleNeedsItsHostedDomain(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")})
	unchecked := m.as(aResearcher)
	m.stop()
	alterStored(t, m.dbPath, "DELETE FROM identities")
	m.auth.OIDC.Google = true
	m.start().synced()
	unchecked.url = m.url
	equal(t, unchecked.status("/api/v1/nodes"), http.StatusUnauthorized)

	enter := func(email, domain string) reply {
		return walkIn(m.site, m.provider, googleAccount{verified(email), domain}, nil)
	}
	for _, domain := range []string{"", "elsewhere.example", "sub.lab.example"} {
		answer := enter(aResearcher, domain)
		equal(t, []int{answer.status, answer.html(t).Find("[data-withheld-domain]").Length()}, []int{http.StatusForbidden, 1})
	}
	named := site{t: t, url: m.url, cookie: cookieOf(enter(anAdmin, ""))}
	equal(t, named.status("/autopilot/janitor?project=lab"), http.StatusOK)
	enter(anAdmin, "lab.example")
	equal(t, named.status("/api/v1/nodes"), http.StatusUnauthorized)

	member := site{t: t, url: m.url, cookie: cookieOf(enter(anOwner, "Lab.Example"))}
	script := site{t: t, url: m.url, token: member.secretFrom("/account/tokens")}
	kept := decode[rule](t, script.postJSON("/keep-alives", object{"target": request("owned")}), http.StatusCreated)
	equal(t, enter(anOwner, "").status, http.StatusForbidden)
	equal(t, []int{member.status("/"), script.status("/api/v1/nodes")}, []int{http.StatusForbidden, http.StatusForbidden})
	must(t, m.cloud.Preempt(request("owned")))
	m.until("the keep-alive ends", func() bool { return get[rule](m.site, "/keep-alives/"+kept.ID).Status != kept.Status })
	equal(t, len(m.actions()), 0)
	m.restart()
	script.url = m.url
	equal(t, script.status("/api/v1/nodes"), http.StatusForbidden)
}

func TestBehindIAPADomainsRoleNeedsItsHostedDomain(t *testing.T) {
	w := newWorld(t)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), KeyID: "k", Algorithm: "ES256"}}})
	}))
	t.Cleanup(keys.Close)
	w.policy, w.auth.IAP = teamPolicy(), signin.NewIAP(t.Context(), "audience", keys.URL)
	w.start()
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: jose.JSONWebKey{Key: key, KeyID: "k"}}, nil)
	must(t, err)
	for _, c := range []struct {
		claims object
		want   int
	}{
		{object{"email": aResearcher}, http.StatusForbidden},
		{object{"email": aResearcher, "hd": "lab.example"}, http.StatusOK},
		{object{"email": aResearcher, "hd": "elsewhere.example"}, http.StatusForbidden},
		{object{"email": anAdmin}, http.StatusOK},
	} {
		base := object{"iss": "https://cloud.google.com/iap", "aud": "audience", "iat": time.Now().Unix(), "exp": time.Now().Unix() + 600}
		assertion, err := josejwt.Signed(signer).Claims(base).Claims(c.claims).Serialize()
		must(t, err)
		equal(t, site{t: t, url: w.url}.do(http.MethodGet, "/api/v1/nodes", "", signin.IAPHeader, assertion).status, c.want)
	}
}
