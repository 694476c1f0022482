package store

import (
	"maps"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// ShowUse replaces what snapshots have of a project's use. It writes nothing, and wakes nobody if nothing differs.
// The entries are those of a snapshot, and a Use is dropped once its entry's machines or their states change.
func (s *Store) ShowUse(project string, uses map[*fleet.Entry]*fleet.Use, unmatched []fleet.UnmatchedUse) {
	s.writing.Lock() // a transaction would put back the annotations that it began with
	defer s.writing.Unlock()
	a := s.mirror.annotations
	all := make(map[fleet.Name]query.RunUse, len(a.Use))
	for name, use := range a.Use {
		if name.Project != project {
			all[name] = use
		}
	}
	for e, use := range uses {
		all[e.Name] = query.RunUse{Run: e.RunID(), Use: use}
	}
	if maps.Equal(all, a.Use) && slices.Equal(unmatched, a.UnmatchedUse[project]) {
		return
	}
	totals := map[string][]fleet.UnmatchedUse{}
	maps.Copy(totals, a.UnmatchedUse)
	totals[project] = unmatched
	a.Use, a.UnmatchedUse, a.UseVersion = all, totals, a.UseVersion+1
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	s.mirror.annotations, s.mirror.outdated = a, true
	s.changes.raise()
}
