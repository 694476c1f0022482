package store

import (
	"cmp"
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
		case name.Collection == fleet.Groups:
			if t.allMembersRead(row, reading) {
				parents = append(parents, row)
			}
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

// allMembersRead reports a running slice that can be judged by its VMs. A regional one's lie in a zone of their own,
// and a pool may have any number.
func (t *tx) allMembersRead(group *liveRow, reading Reading) bool {
	zone := cmp.Or(group.RunsIn, group.Name.Zone)
	return group.State.Stage == fleet.Up && !group.Pool && fleet.ValidZone(zone) &&
		reading.FailedZones[zone] == nil && t.store.Scope().Covers(group.Name.Project, zone)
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
		if len(r.Labels) == 0 && r.Name.IsRequest() && r.SpecOrigin() == fleet.SpecLate {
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

// leaveParent gives a machine that is no longer a member a lineage of its own, with the owner and the protection that it had.
func (t *tx) leaveParent(ctx context.Context, old, r *fleet.Resource) (err error) {
	if r.Name.Collection != fleet.Instances || old.Standalone() || !r.Standalone() {
		return nil
	}
	if r.Lineage, err = t.startLineage(ctx, r, r.Lineage, fleet.Lineage{}); err != nil {
		return err
	}
	t.touched.everything = true
	return t.exec(ctx, `UPDATE resource_rows SET lineage = ? WHERE key = ?`, r.Lineage.Key, r.Key)
}
