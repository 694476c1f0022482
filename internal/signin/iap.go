package signin

import (
	"context"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"tpuboard/internal/access"
)

const (
	// IAPHeader holds the proxy's signed assertion. The x-goog-authenticated-user headers can be forged, and are never read.
	IAPHeader = "X-Goog-Iap-Jwt-Assertion"
	iapIssuer = "https://cloud.google.com/iap"
	iapSkew   = 30 * time.Second
	// iapLifetime is the longest that Google issues.
	iapLifetime = 10*time.Minute + 2*iapSkew
)

// IAP checks the assertions of Google's Identity-Aware Proxy.
type IAP struct{ verifier *oidc.IDTokenVerifier }

func NewIAP(ctx context.Context, audience, keysURL string) *IAP {
	return &IAP{oidc.NewVerifier(iapIssuer, oidc.NewRemoteKeySet(withHTTPTimeout(ctx), keysURL), &oidc.Config{
		ClientID: audience, SupportedSigningAlgs: []string{oidc.ES256}, Now: func() time.Time { return time.Now().Add(-iapSkew) },
	})}
}

// Identity verifies an assertion and returns whom it is about.
func (i *IAP) Identity(ctx context.Context, assertion string) (access.Identity, error) {
	token, err := i.verifier.Verify(ctx, assertion)
	if err != nil {
		return access.Identity{}, rejected("The proxy's assertion did not verify: %v.", err)
	}
	if time.Until(token.IssuedAt) > iapSkew || token.Expiry.Sub(token.IssuedAt) > iapLifetime {
		return access.Identity{}, rejected("The proxy's assertion has impossible times. Check this server's clock.")
	}
	var claims struct {
		Email  string `json:"email"`
		Domain string `json:"hd"`
	}
	if err := token.Claims(&claims); err != nil {
		return access.Identity{}, rejected("The proxy's assertion could not be read: %v.", err)
	}
	return identityOf(claims.Email, claims.Domain)
}
