package query

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// RunUse is a Use with the fleet.Entry.RunID that it was worked out for.
type RunUse struct {
	Run uint64
	Use *fleet.Use
}

func (a Annotations) useChangedSince(old Annotations) []fleet.Name {
	if a.UseVersion == old.UseVersion {
		return nil
	}
	return differingKeys(a.Use, old.Use, func(x, y RunUse) bool { return x == y })
}

// useOf needs the entry's members to be linked.
func (a Annotations) useOf(e *fleet.Entry) *fleet.Use {
	if known, found := a.Use[e.Name]; found && e.Parent == nil && e.Phase() == fleet.Running && known.Run == e.RunID() {
		return known.Use
	}
	return nil
}

// UnmatchedUse has, in order of zone, the current totals of a project's series that are tied to nothing.
func (s *Snapshot) UnmatchedUse(project string, now time.Time) []fleet.UnmatchedUse {
	if !slices.Contains(s.Feeds.Projects, project) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.annotations.UnmatchedUse[project]), func(u fleet.UnmatchedUse) bool { return now.After(u.FreshUntil) })
}
