package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"tpuboard/client"
	"tpuboard/handlers"
	"tpuboard/internal/actions"
	"tpuboard/internal/config"
	"tpuboard/internal/signin"
	"tpuboard/store"
)

type Serve struct{ config.Serve }

func (s *Serve) Run(ctx context.Context, parsed *kong.Context, out io.Writer, log *slog.Logger) error {
	if err := s.Clean(); err != nil {
		return err
	}
	if s.LogFormat == "json" {
		log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	tuneCollector()
	policy, err := s.Policy()
	if err != nil {
		return err
	}
	google, err := connect(ctx, s.Google)
	if err != nil {
		return err
	}
	return withStore(ctx, store.Options{Path: s.DB, Scope: s.Scope(), Interval: time.Duration(s.Poll), Now: time.Now, Log: log}, func(db *store.Store) error {
		db.SetPolicy(policy)
		auth, err := s.auth(ctx, db)
		if err != nil {
			return err
		}
		listener, err := listen(s.Listen)
		if err != nil {
			return err
		}
		if address := cmp.Or(s.PublicURL, baseURL(listener)); s.HasSignIn() {
			fmt.Fprintf(out, "tpuboard is running:\n\n  %s\n\n", address)
		} else {
			fmt.Fprintf(out, "tpuboard is running. Sign in with this link, and keep it private:\n\n  %s/login?token=%s\n\n", address, url.QueryEscape(auth.AdminToken))
		}
		dashboard := Dashboard{Google: google, Actions: actions.Options{ReadOnly: s.ReadOnly}, Web: handlers.Options{Store: db, Log: log, AuthConfig: auth}}
		dashboard.KeepHistory, dashboard.IdleAfter = time.Duration(s.KeepHistory), time.Duration(s.IdleAfter)
		dashboard.Web.Config = config.Follow(s.Serve, parsed)
		log.Info("started", "listen", listener.Addr().String(), "projects", s.Project, "sources", s.Source, "api", s.API, "read_only", s.ReadOnly)
		defer log.Info("stopped")
		return dashboard.Run(ctx, listener)
	})
}

// auth makes an admin token when no sign-in is configured, so that the server is never open to everyone.
func (s *Serve) auth(ctx context.Context, db *store.Store) (auth handlers.AuthConfig, err error) {
	auth = handlers.AuthConfig{AdminToken: s.AdminToken, PublicURL: s.PublicURL, SessionLifetime: time.Duration(s.SessionLifetime)}
	if s.OIDCClientID != "" {
		auth.OIDC = signin.NewOIDC(s.OIDCIssuer, s.OIDCClientID, s.OIDCClientSecret)
	}
	if s.IAPAudience != "" {
		auth.IAP = signin.NewIAP(ctx, s.IAPAudience, s.IAPKeys)
	}
	if auth.AdminToken == "" && !s.HasSignIn() {
		auth.AdminToken, err = db.Secret(ctx, "admin-token")
	}
	return auth, err
}

func connect(ctx context.Context, settings config.Google) (Google, error) {
	return Connect(ctx, settings.API, client.Options{Endpoint: settings.Endpoint, NoCredentials: settings.NoCredentials})
}
