package fleet

import "slices"

// Scope is the part of Google that a server watches.
type Scope struct {
	Projects []string
	Zones    []string // empty: every zone
	Sources  []Source // in the order of Sources(); empty: every source
	// Telemetry lists those of TelemetrySources that are read. Empty means none.
	Telemetry []Source
}

func (s Scope) Reads(source Source) bool {
	if source == LogsSource || source == MetricsSource {
		return slices.Contains(s.Telemetry, source)
	}
	return len(s.Sources) == 0 || slices.Contains(s.Sources, source)
}

// Watches reports whether what lies in a place is read and shown.
func (s Scope) Watches(place Place) bool {
	return s.Reads(place.Source) && s.Covers(place.Project, place.Zone)
}

// Covers takes a zone, or the region of a regional group, which is watched with any of its zones.
func (s Scope) Covers(project, location string) bool {
	watched := func(zone string) bool { return zone == location || Region(zone) == location }
	return slices.Contains(s.Projects, project) && (len(s.Zones) == 0 || slices.ContainsFunc(s.Zones, watched))
}

// Same compares the projects and zones, which are all that can change while a server runs.
func (s Scope) Same(other Scope) bool {
	return slices.Equal(s.Projects, other.Projects) && slices.Equal(s.Zones, other.Zones)
}
