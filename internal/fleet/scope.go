package fleet

import "slices"

// Scope is the part of Google that a server watches.
type Scope struct {
	Projects []string
	Zones    []string // empty: every zone
	Sources  []Source // in the order of Sources(); empty: every source
}

func (s Scope) Reads(source Source) bool {
	return len(s.Sources) == 0 || slices.Contains(s.Sources, source)
}

// Watches reports whether what lies in a place is read and shown.
func (s Scope) Watches(place Place) bool {
	return s.Reads(place.Source) && s.Covers(place.Project, place.Zone)
}

func (s Scope) Covers(project, zone string) bool {
	return slices.Contains(s.Projects, project) && (len(s.Zones) == 0 || slices.Contains(s.Zones, zone))
}
