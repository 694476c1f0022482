package app

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

const whileStopped = "Changed while the server was stopped"

// auditStart records how the config differs from the one that the server last ran with.
func (d Dashboard) auditStart(ctx context.Context) {
	db := d.Web.Store
	ctx = context.WithoutCancel(ctx) // a server that is stopped at once has still run with these settings
	d.logWrite(errors.Join(d.auditSettings(ctx, whileStopped), db.AdoptPolicy(ctx, db.Policy(), whileStopped)))
}

func (d Dashboard) auditSettings(ctx context.Context, reason string) error {
	db, settings := d.Web.Store, access.Settings{}
	settings.Add("the watched projects", slices.Sorted(slices.Values(db.Scope().Projects))...)
	settings.Add("the watched zones", slices.Sorted(slices.Values(db.Scope().Zones))...)
	for _, source := range fleet.Sources() {
		if !db.Scope().Reads(source) {
			settings.Add("the sources left out", string(source))
		}
	}
	settings.Add("read-only", strconv.FormatBool(d.Actions.ReadOnly))
	settings.Add("sign-in by Identity-Aware Proxy", strconv.FormatBool(d.Web.IAP != nil))
	if d.Web.OIDC != nil {
		settings.Add("the sign-in provider", d.Web.OIDC.Issuer)
	}
	return db.AuditSettings(context.WithoutCancel(ctx), "server", settings, reason)
}

func (d Dashboard) logWrite(err error) {
	if err != nil {
		d.Web.Log.Error("cannot write to the database", "error", err)
	}
}
