package actions

import (
	"context"

	"tpuboard/internal/fleet"
)

func unwatched(target fleet.Name) *fleet.Error {
	return fleet.Errorf(fleet.NotFound, "This server does not watch %s.", target.Location())
}

// stillWatched returns errNotYet once the target's project or zone has left the settings.
func (j *job) stillWatched() error {
	if !j.store.Scope().Covers(j.Target.Project, j.Target.Zone) {
		return errNotYet
	}
	return nil
}

// moveUnwatched makes no call. An action that has sent nothing fails. One that has begun
// waits, as it would for a stopped server, and goes on if its place is watched again.
func (j *job) moveUnwatched(ctx context.Context) error {
	if j.At == 0 && j.SentAt.IsZero() {
		return j.fail(ctx, unwatched(j.Target))
	}
	return errNotYet
}
