package views

import (
	"slices"

	"tpuboard/internal/fleet"
)

// ReclaimChoice is the ended requests that someone may delete to free their quota.
type ReclaimChoice struct {
	Batch, Back string
	Ended       []*fleet.Entry // oldest first
	Later       int            // how many more there are than one reclaim takes
	Skipped     []Skipped
	// Fault is why the form has come back. Only then do Ticked and Reason count.
	Fault, Reason string
	Ticked        []string
}

func (r *ReclaimChoice) Skip(name fleet.Name, why string) {
	r.Skipped = append(r.Skipped, Skipped{Name: name, Why: why})
}

func (r ReclaimChoice) isTicked(e *fleet.Entry) bool {
	return r.Fault == "" || slices.Contains(r.Ticked, Pick(e))
}

// shownSkipped also go back with the form, for the audit trail. There can be more than a form has room for.
func (r ReclaimChoice) shownSkipped() []Skipped {
	return r.Skipped[:min(len(r.Skipped), fleet.MaxBulk)]
}

func quotaHeldBy(entries []*fleet.Entry) string {
	chips, unsized := 0, false
	for _, e := range entries {
		chips, unsized = chips+e.Shape.Chips, unsized || !e.Shape.Known()
	}
	return quotaOfChips(chips, unsized)
}

// Reclaim is the deletes of one reclaim, as they stand.
type Reclaim struct {
	Batch   string
	Actions []*fleet.Action
	Deleted []*fleet.Entry // set once all have finished
}

// wasSpared reports a delete that tpuboard itself held back, as the request had changed since the preview.
func wasSpared(a *fleet.Action) bool {
	return a.Status == fleet.StatusFailed && a.Error != nil && !a.Error.Upstream &&
		slices.Contains([]fleet.Kind{fleet.NotFound, fleet.Changed, fleet.WrongState}, a.Error.Kind)
}

func deleteResult(a *fleet.Action) (label, tone string) {
	switch {
	case wasSpared(a) && a.Error.Kind == fleet.NotFound:
		return "Already gone", "ended"
	case wasSpared(a):
		return "Left alone", "idle"
	}
	return map[fleet.Status]string{
		fleet.StatusPending: "Waiting", fleet.StatusRunning: "Deleting", fleet.StatusSucceeded: "Deleted", fleet.StatusFailed: "Not deleted", fleet.StatusUnknown: "Unclear",
	}[a.Status], statusTone(a.Status)
}

// failures leaves out the deletes whose own row gives the reason.
func (r Reclaim) failures() []*fleet.Action {
	return slices.DeleteFunc(slices.Clone(r.Actions), wasSpared)
}

func (r Reclaim) count(status fleet.Status) (count int) {
	for _, action := range r.Actions {
		count += fleet.CountTrue(action.Status == status)
	}
	return count
}

func (r Reclaim) Unfinished() int { return r.count(fleet.StatusPending) + r.count(fleet.StatusRunning) }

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
