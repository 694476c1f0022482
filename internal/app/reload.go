package app

import (
	"bytes"
	"context"
	"os"
	"reflect"
	"time"

	"tpuboard/internal/config"
)

const (
	rereadEvery = time.Second
	// savePause is how long a changed file must stay the same. Half of a list of projects is a valid file too.
	savePause = 100 * time.Millisecond
)

// followConfig puts edits of the config file in force, so that neither a new project nor a role taken away needs a restart.
func (d Dashboard) followConfig(ctx context.Context) {
	follower := d.Web.Config
	var seen []byte
	settled := false
	for pause := time.Duration(0); ; {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		before := follower.Status()
		content, err := os.ReadFile(before.Path)
		pause = rereadEvery
		switch {
		case err != nil:
			settled = false
			follower.Reject(err)
		case !bytes.Equal(content, seen):
			seen, settled, pause = content, false, savePause
		case !settled:
			settled = true
			follower.Apply(content, func(reloaded config.Reloaded) error {
				err := d.adopt(ctx, reloaded)
				settled = err == nil // the file is not at fault, so it is tried again
				return err
			})
		}
		if after := follower.Status(); !reflect.DeepEqual(before, after) && ctx.Err() == nil {
			d.logStatus(before, after)
			d.Web.Store.Wake()
		}
	}
}

func (d Dashboard) adopt(ctx context.Context, reloaded config.Reloaded) error {
	db, log := d.Web.Store, d.Web.Log
	old, scope := db.Policy(), db.Scope()
	scope.Projects, scope.Zones = reloaded.Projects, reloaded.Zones
	moved := !scope.Same(db.Scope())
	if moved {
		// Rights come first, so that a new project is never shown under the roles that the same edit has narrowed.
		// No rule has a turn meanwhile, as its author may lose their role along with the project.
		err := d.Web.Pilot.BetweenSteps(func() error {
			db.AdoptRights(reloaded.Policy)
			err := db.Watch(ctx, scope.Projects, scope.Zones)
			if err != nil {
				db.SetPolicy(old)
			}
			return err
		})
		if err != nil {
			return err
		}
		log.Info("the watched projects and zones have changed", "projects", scope.Projects, "zones", scope.Zones)
		d.logWrite(d.auditSettings(ctx, ""))
	}
	if moved || !reflect.DeepEqual(reloaded.Policy, old.WithUnmanaged(nil)) {
		log.Info("the config file was read again")
		if err := db.AdoptPolicy(ctx, reloaded.Policy, ""); ctx.Err() == nil {
			d.logWrite(err)
		}
	}
	return nil
}

// logStatus logs what is new, once.
func (d Dashboard) logStatus(before, after config.Status) {
	log := d.Web.Log
	switch {
	case after.Fault == before.Fault:
	case after.Rejected:
		log.Error("the config file has a fault, so projects, roles and owners stay as they were", "file", after.Path, "error", after.Fault)
	case after.Fault != "":
		log.Error("the config file has a fault that would stop the next start", "file", after.Path, "error", after.Fault)
	default:
		log.Info("the config file is sound again")
	}
	for i, setting := range after.Settings {
		old := before.Settings[i]
		if setting.AfterRestart != nil && !reflect.DeepEqual(setting.AfterRestart, old.AfterRestart) {
			log.Warn("a changed setting needs a restart", "setting", setting.Key, "now", setting.Value.String(), "after_restart", setting.AfterRestart.String())
		}
		if setting.Ignored != nil && !reflect.DeepEqual(setting.Ignored, old.Ignored) {
			log.Warn("the config file's value is ignored", "setting", setting.Key, "overridden_by", setting.Origin)
		}
	}
}
