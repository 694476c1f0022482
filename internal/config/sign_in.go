package config

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
)

// SignIn says how people prove who they are. With none of it set, the admin token is the only way in.
type SignIn struct {
	PublicURL        string   `help:"The address that people use, such as https://tpu.example.org. Set it behind a proxy." placeholder:"URL"`
	OIDCIssuer       string   `name:"oidc-issuer" help:"The OpenID Connect provider." default:"https://accounts.google.com"`
	OIDCClientID     string   `name:"oidc-client-id" help:"Turns on sign-in through the provider." placeholder:"ID"`
	OIDCClientSecret string   `name:"oidc-client-secret" help:"Best given in the environment or the file." placeholder:"SECRET"`
	IAPAudience      string   `name:"iap-audience" help:"Turns on sign-in through Google's Identity-Aware Proxy." placeholder:"AUD"`
	IAPKeys          string   `name:"iap-keys" help:"Where the proxy's public keys are." default:"https://www.gstatic.com/iap/verify/public_key-jwk"`
	SessionLifetime  Duration `help:"How long a sign-in lasts." default:"30d"`
}

func (s *SignIn) HasSignIn() bool { return s.OIDCClientID != "" || s.IAPAudience != "" }

func (s *SignIn) clean() error {
	for _, text := range []*string{&s.PublicURL, &s.OIDCIssuer, &s.OIDCClientID, &s.OIDCClientSecret, &s.IAPAudience, &s.IAPKeys} {
		*text = strings.TrimSpace(*text)
	}
	if s.PublicURL != "" {
		address, err := url.Parse(strings.ToLower(s.PublicURL))
		if err != nil || !isWebURL(address) || strings.Trim(address.Path, "/") != "" {
			return fmt.Errorf("public-url %q must be a scheme and a host, with no path, such as https://tpu.example.org", shownURL(s.PublicURL))
		}
		s.PublicURL = address.Scheme + "://" + address.Host
	}
	if s.OIDCClientSecret != "" && s.OIDCClientID == "" {
		return errors.New("oidc-client-secret is set, but oidc-client-id is not")
	}
	if time.Duration(s.SessionLifetime) < time.Second {
		return errors.New("session-lifetime must be at least 1s")
	}
	return errors.Join(checkSecureURL("oidc-issuer", s.OIDCIssuer), checkSecureURL("iap-keys", s.IAPKeys))
}
