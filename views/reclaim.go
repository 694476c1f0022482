package views

import (
	"slices"

	"tpuboard/internal/fleet"
)

// Reclaim is the deletes of one reclaim, as they stand.
type Reclaim struct {
	Batch, Back string
	Actions     []*fleet.Action
}

func (r Reclaim) count(status fleet.Status) (count int) {
	for _, action := range r.Actions {
		count += fleet.CountTrue(action.Status == status)
	}
	return count
}

func (r Reclaim) unfinished() int { return r.count(fleet.StatusPending) + r.count(fleet.StatusRunning) }

func (r Reclaim) Succeeded() bool { return r.count(fleet.StatusSucceeded) == len(r.Actions) }

// byFailure groups the actions that ended badly, so that a reason is given once however many it stopped.
// Projects stay apart, as the remedy names one.
func byFailure(actions []*fleet.Action) (groups [][]*fleet.Action) {
	for _, action := range actions {
		if action.Error == nil {
			continue
		}
		i := slices.IndexFunc(groups, func(group []*fleet.Action) bool {
			return group[0].Target.Project == action.Target.Project && group[0].Error.Text() == action.Error.Text()
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], action)
	}
	return groups
}

func targetIDs(actions []*fleet.Action) (ids []string) {
	for _, action := range actions {
		ids = append(ids, action.Target.ID)
	}
	return ids
}
