package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"time"

	"tpuboard/client"
	"tpuboard/handlers"
	"tpuboard/internal/actions"
	"tpuboard/internal/config"
	"tpuboard/store"
)

type Serve struct{ config.Serve }

func (s *Serve) Run(ctx context.Context, out io.Writer, log *slog.Logger) error {
	if err := s.Clean(); err != nil {
		return err
	}
	google, err := connect(ctx, s.Google)
	if err != nil {
		return err
	}
	return withStore(ctx, store.Options{Path: s.DB, Scope: s.Scope(), Interval: time.Duration(s.Poll), Now: time.Now}, func(db *store.Store) error {
		token := s.AdminToken
		if token == "" {
			if token, err = db.Secret(ctx, "admin-token"); err != nil {
				return err
			}
		}
		listener, err := listen(s.Listen)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "tpuboard is running. Sign in with this link, and keep it private:\n\n  %s/login?token=%s\n\n", baseURL(listener), url.QueryEscape(token))
		return Dashboard{
			Google: google, Actions: actions.Options{ReadOnly: s.ReadOnly}, Web: handlers.Options{Store: db, Log: log, AdminToken: token},
		}.Run(ctx, listener)
	})
}

func connect(ctx context.Context, settings config.Google) (*client.Client, error) {
	return client.New(ctx, client.Options{API: settings.API, Endpoint: settings.Endpoint, NoCredentials: settings.NoCredentials})
}
