package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// repeatsGroup reports an event of a group's VM that is no news. A slice starts, breaks and ends as a whole, and its own events say so.
func (t *tx) repeatsGroup(vm *fleet.Resource, event fleet.Event) bool {
	if event.Kind == fleet.MaintenanceChanged {
		return t.repeatsMaintenance(vm, event)
	}
	group := t.live(vm.PartOf)
	switch {
	case group == nil:
		return true
	case !group.Pool:
		return event.Routine() || event.IsState() || group.State.Stage != fleet.Up
	case event.Preempted():
		return group.Phase() == fleet.Dead // otherwise the pool goes on, and says nothing of it
	}
	return event.Routine()
}

// repeatsMaintenance makes news of only the first VM to enter a stage of maintenance, and of the last to leave it.
func (t *tx) repeatsMaintenance(vm *fleet.Resource, event fleet.Event) bool {
	for _, rows := range []map[fleet.Name]*liveRow{t.rows, t.store.mirror.rows} {
		for name, row := range rows {
			if row == nil || row.PartOf != vm.PartOf || name == vm.Name || t.live(name) != row {
				continue
			}
			if m := row.Node.Maintenance; m != nil && (event.To == "" || m.Ongoing == (event.To == fleet.MaintenanceOngoing)) {
				return true
			}
		}
	}
	return false
}

func (t *tx) announceEvent(ctx context.Context, r *fleet.Resource, event fleet.Event) error {
	entry := t.store.entryOf(r)
	if r.InCompute() && event.Kind == fleet.Disappeared {
		return t.announceDeletion(ctx, entry, event)
	}
	a := event.Announcement(entry)
	if group := t.live(r.PartOf); a != nil && r.InCompute() && group != nil && (!group.Pool || a.Topic == fleet.TopicMaintenance) {
		a = fleet.Announce(a.Topic, t.store.entryOf(group.Resource), a.Text)
	}
	return t.announce(ctx, "", a)
}

// announceDeletion leaves to an action what that may have deleted: a delete, a requeue, or a create that did not succeed.
func (t *tx) announceDeletion(ctx context.Context, entry *fleet.Entry, event fleet.Event) error {
	ours, err := queryValue(ctx, t, scanValue[bool], `
		SELECT true FROM actions WHERE target = ? AND sent_at != 0 AND (finished_at = 0 OR finished_at >= ?)
		AND (verb IN ('delete', 'requeue') OR verb = 'create' AND status != 'succeeded')`, entry.Name.String(), at(event.LastRead))
	if err != nil || ours {
		return err
	}
	return t.announce(ctx, "", fleet.AnnounceDeletedElsewhere(entry))
}
