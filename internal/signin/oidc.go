// Package signin gets a person's verified email address from an identity provider.
package signin

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// OIDC is the code flow, with PKCE, state and nonce.
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	// Google is set for a provider that verifies addresses in domains that it does not speak for, and tells them apart by the hd claim.
	Google bool

	mu       sync.Mutex
	provider *oidc.Provider
}

func NewOIDC(issuer, clientID, clientSecret string) *OIDC {
	return &OIDC{Issuer: issuer, ClientID: clientID, ClientSecret: clientSecret, Google: issuer == "https://accounts.google.com"}
}

// Attempt is what the browser keeps between leaving for the provider and coming back.
type Attempt struct{ State, Nonce, Verifier, RedirectURL string }

func withHTTPTimeout(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: 15 * time.Second})
}

// discover runs on first use, so that a provider's outage does not keep the server from starting or end anyone's session.
func (o *OIDC) discover(ctx context.Context, redirectURL string) (*oidc.Provider, *oauth2.Config, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.provider == nil {
		provider, err := oidc.NewProvider(withHTTPTimeout(ctx), o.Issuer)
		if err != nil {
			return nil, nil, fleet.Errorf(fleet.Unavailable, "The sign-in provider could not be reached: %v.", err)
		}
		o.provider = provider
	}
	return o.provider, &oauth2.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: o.provider.Endpoint(), RedirectURL: redirectURL, Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

// Begin returns where to send the browser. With chooseAccount the provider asks which account, and does not reuse the last.
func (o *OIDC) Begin(ctx context.Context, redirectURL string, chooseAccount bool) (Attempt, string, error) {
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), RedirectURL: redirectURL}
	_, config, err := o.discover(ctx, redirectURL)
	if err != nil {
		return attempt, "", err
	}
	options := []oauth2.AuthCodeOption{oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier)}
	if chooseAccount {
		options = append(options, oauth2.SetAuthURLParam("prompt", "select_account"))
	}
	return attempt, config.AuthCodeURL(attempt.State, options...), nil
}

// Finish trades the code for a verified address.
func (o *OIDC) Finish(ctx context.Context, attempt Attempt, code string) (access.Identity, error) {
	provider, config, err := o.discover(ctx, attempt.RedirectURL)
	if err != nil {
		return access.Identity{}, err
	}
	ctx = withHTTPTimeout(ctx)
	tokens, err := config.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if err != nil {
		return access.Identity{}, rejected("The provider did not accept the sign-in: %v.", err)
	}
	raw, _ := tokens.Extra("id_token").(string)
	identity, err := provider.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, raw)
	if err != nil {
		return access.Identity{}, rejected("The provider's answer did not verify: %v.", err)
	}
	if identity.Nonce != attempt.Nonce {
		return access.Identity{}, rejected("The provider's answer belongs to another sign-in.")
	}
	var claims struct {
		Email    string          `json:"email"`
		Domain   string          `json:"hd"`
		Verified json.RawMessage `json:"email_verified"` // some providers send it as a string
	}
	if err := identity.Claims(&claims); err != nil {
		return access.Identity{}, rejected("The provider's answer could not be read: %v.", err)
	}
	verified := strings.Trim(string(claims.Verified), `"`) == "true"
	if claims.Email == "" {
		// Some providers give the address only at their userinfo endpoint.
		if info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens)); err == nil && info.Subject == identity.Subject {
			claims.Email, verified = info.Email, info.EmailVerified
		}
	}
	if !verified {
		return access.Identity{}, rejected("The provider has not verified your email address, and only a verified one counts here.")
	}
	who, err := identityOf(claims.Email, claims.Domain)
	who.Managed = who.Managed || !o.Google
	return who, err
}

func identityOf(email, hostedDomain string) (access.Identity, error) {
	if !strings.Contains(email, "@") || strings.HasPrefix(email, "@") {
		return access.Identity{}, rejected("The provider gave no email address.")
	}
	address := access.FoldAddress(email)
	return access.Identity{Address: address, Managed: access.FoldAddress(hostedDomain) == access.Domain(address)}, nil
}

func rejected(format string, args ...any) error {
	return fleet.Errorf(fleet.Unauthenticated, format, args...)
}
