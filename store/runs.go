package store

import (
	"cmp"
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

// runningStages are those of fleet.Running, for SQL.
const runningStages = `('up', 'restarting', 'repairing')`

// endRun records a run if the event ends one. A member's hardware is counted with what it is part of.
func (t *tx) endRun(ctx context.Context, r *fleet.Resource, event fleet.Event) error {
	if event.FromStage.Phase() != fleet.Running || event.Stage.Phase() == fleet.Running || !r.Standalone() {
		return nil
	}
	ended, cause := event.Time, cmp.Or(event.Cause, fleet.UnknownCause)
	if !event.Witnessed {
		ended = event.LastRead
	}
	if event.Kind == fleet.Disappeared || event.Cause == "" && (event.Stage == fleet.Stopped || event.Stage == fleet.Deleting) {
		cause = fleet.ByPerson
	}
	return t.exec(ctx, `
		INSERT INTO runs (resource, shape, tier, owner, began, began_witnessed, ended, ended_witnessed, cause)
		SELECT resource, ?, ?, ?, time, witnessed, max(?, time), ?, ? FROM events
		WHERE resource = ? AND stage IN `+runningStages+` AND from_stage NOT IN `+runningStages+` ORDER BY key DESC LIMIT 1`,
		asJSON(&r.Shape), r.Tier, t.store.entryOf(r).Owner(), at(ended), event.Witnessed, cause, r.Key)
}

// Runs lists the ended runs of an incarnation, latest first.
func (s *Store) Runs(ctx context.Context, r *fleet.Resource) ([]fleet.Run, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (fleet.Run, error) {
		run := fleet.Run{Name: r.Name}
		err := rows.Scan(asJSON(&run.Shape), &run.Tier, &run.Owner, nanos{&run.Began}, &run.BeganWitnessed, nanos{&run.Ended}, &run.EndedWitnessed, &run.Cause)
		return run, err
	}, `SELECT shape, tier, owner, began, began_witnessed, ended, ended_witnessed, cause FROM runs WHERE resource = ? ORDER BY key DESC`, r.Key)
}
