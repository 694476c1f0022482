package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// reviewMembers runs after a good read, and updates what only a parent's members can
// tell: its shortfall, and labels that Google left out.
func (t *tx) reviewMembers(ctx context.Context, reading Reading) error {
	if reading.Error != nil {
		return nil
	}
	var parents []*liveRow
	members := map[fleet.Name][]*liveRow{}
	for name, row := range t.store.mirror.rows {
		switch {
		case !reading.Holds(name), reading.FailedZones[name.Zone] != nil:
		case !row.Standalone():
			members[row.Root()] = append(members[row.Root()], row)
		case !name.HasWorkers() && (row.State.Stage == fleet.Up || len(row.Labels) == 0):
			parents = append(parents, row)
		}
	}
	for _, parent := range parents {
		if err := t.reviewParent(ctx, parent, members[parent.Name]); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) reviewParent(ctx context.Context, old *liveRow, members []*liveRow) error {
	r := *old.Resource
	var states []fleet.State
	for _, member := range members {
		if !member.CreateTime.IsZero() && member.CreateTime.Before(r.CreateTime) {
			continue // it is left over from an earlier parent of this name
		}
		states = append(states, member.State)
		// A member keeps the labels that Google stops returning for its parent.
		if len(r.Labels) == 0 && r.SpecOrigin() == fleet.SpecLate {
			r.Labels = member.Labels
		}
	}
	if r.State.Stage == fleet.Up {
		r.NoteNodes(states, t.now)
	}
	if len(r.Labels) == len(old.Labels) && r.Shortfall == old.Shortfall && r.ShortSince.Equal(old.ShortSince) {
		return nil
	}
	changed := &liveRow{Resource: new(r), digest: old.digest, decoded: old.decoded}
	if err := t.rewrite(ctx, old, changed); err != nil || r.Shortfall == old.Shortfall {
		return err
	}
	return t.addEvent(ctx, changed.Resource, fleet.Event{Kind: fleet.ShortfallChanged, From: string(old.Shortfall), To: string(r.Shortfall)})
}
