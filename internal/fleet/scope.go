package fleet

import "slices"

// Scope is the part of Google that a server watches.
type Scope struct {
	Projects []string
	Zones    []string // empty: every zone
}

func (s Scope) Covers(project, zone string) bool {
	return slices.Contains(s.Projects, project) && (len(s.Zones) == 0 || slices.Contains(s.Zones, zone))
}
