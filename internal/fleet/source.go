package fleet

import (
	"cmp"
	"slices"
	"time"
)

// Source is how the reading of one zone is going. With Zone set to AllZones
// it speaks for every zone of the project that has no Source of its own.
type Source struct {
	Project, Zone string
	LastSuccess   time.Time
	Error         *Error // from the last read
	Simulated     bool
}

// Sources answers how fresh each part of the fleet is.
type Sources struct {
	Interval  time.Duration
	Projects  []string
	ByProject map[string][]Source
}

// FreshIntervals is how many poll intervals a good read stays good for.
const FreshIntervals = 3

// Of returns the source that covers a zone. One never read has no LastSuccess.
func (s Sources) Of(project, zone string) Source {
	found := Source{Project: project, Zone: AllZones}
	for _, source := range s.ByProject[project] {
		if source.Zone == zone {
			return source
		}
		if source.Zone == AllZones {
			found = source
		}
	}
	return found
}

func (s Sources) IsStale(source Source, now time.Time) bool {
	return source.Error != nil || now.Sub(source.LastSuccess) > FreshIntervals*s.Interval
}

func (s Sources) Stale(name Name, now time.Time) bool {
	return s.IsStale(s.Of(name.Project, name.Zone), now)
}

func (s Sources) Simulated() bool {
	for _, sources := range s.ByProject {
		if slices.ContainsFunc(sources, func(source Source) bool { return source.Simulated }) {
			return true
		}
	}
	return false
}

// ProjectStatus sums up the sources of one project.
type ProjectStatus struct {
	Project     string
	LastSuccess time.Time // the latest, of any zone
	Error       *Error    // set when nothing of the project can be read
	Stale       bool      // the whole project is
	StaleZones  []Source  // those of its zones that have a stale source of their own
}

// Loading reports a project whose first read has not ended.
func (p ProjectStatus) Loading() bool { return p.LastSuccess.IsZero() && p.Error == nil }

func (s Sources) Status(now time.Time) []ProjectStatus {
	statuses := make([]ProjectStatus, 0, len(s.Projects))
	for _, project := range s.Projects {
		status := ProjectStatus{Project: project, Stale: true}
		for _, source := range s.ByProject[project] {
			if source.LastSuccess.After(status.LastSuccess) {
				status.LastSuccess = source.LastSuccess
			}
			if !s.IsStale(source, now) {
				status.Stale = false
			} else if source.Zone != AllZones {
				status.StaleZones = append(status.StaleZones, source)
			}
			status.Error = cmp.Or(status.Error, source.Error)
		}
		if !status.Stale {
			status.Error = nil
		}
		statuses = append(statuses, status)
	}
	return statuses
}
