package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// reviewRequests works out, after a good read, what only a request and its nodes together can tell.
func (t *tx) reviewRequests(ctx context.Context, reading Reading) error {
	if reading.Error != nil {
		return nil
	}
	var requests []*liveRow
	nodes := map[fleet.Name][]*liveRow{}
	for name, row := range t.store.mirror.rows {
		switch {
		case !reading.Holds(name), reading.FailedZones[name.Zone] != nil:
		case !row.Standalone():
			nodes[row.Root()] = append(nodes[row.Root()], row)
		case !name.HasWorkers() && (row.State.Stage == fleet.Up || len(row.Labels) == 0):
			requests = append(requests, row)
		}
	}
	for _, request := range requests {
		if err := t.reviewRequest(ctx, request, nodes[request.Name]); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) reviewRequest(ctx context.Context, old *liveRow, nodes []*liveRow) error {
	r := *old.Resource
	var states []fleet.State
	for _, node := range nodes {
		if !node.CreateTime.IsZero() && node.CreateTime.Before(r.CreateTime) {
			continue // it is left over from an earlier request of this name
		}
		states = append(states, node.State)
		// A node keeps the labels that Google stops returning for its request.
		if len(r.Labels) == 0 && r.SpecOrigin() == fleet.SpecLate {
			r.Labels = node.Labels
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
