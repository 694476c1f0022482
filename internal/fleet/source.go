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

	// ReadTime is how long good reads have taken lately. It is kept in memory only.
	ReadTime time.Duration
	// IdleUntil is when the next read is due, for an empty zone that is read rarely. It is kept in memory only.
	IdleUntil time.Time
}

// Idle reports an empty zone that is read rarely.
func (s Source) Idle() bool { return !s.IdleUntil.IsZero() }

// Sources answers how fresh each part of the fleet is.
type Sources struct {
	Interval  time.Duration
	Projects  []string
	ByProject map[string][]Source
}

const (
	// FreshIntervals is how many poll intervals a quick, good read stays good for.
	FreshIntervals = 3
	// MaxReadIntervals bounds the ReadTime that is allowed for, so that old data turns stale however slow Google is.
	MaxReadIntervals = 6
)

// slack counts the read time twice: data is dated from the start of one read, and replaced at the end of the next.
func (s Sources) slack(source Source) time.Duration {
	return 2 * min(source.ReadTime, MaxReadIntervals*s.Interval)
}

// FreshFor is how long a good read of the source stays good, from its start.
func (s Sources) FreshFor(source Source) time.Duration {
	return FreshIntervals*s.Interval + s.slack(source)
}

// LongestFresh is the most that FreshFor can be.
func (s Sources) LongestFresh() time.Duration {
	return s.FreshFor(Source{ReadTime: MaxReadIntervals * s.Interval})
}

// Overdue reports that the next good read should have ended by now.
func (s Sources) Overdue(source Source, now time.Time) bool {
	return now.Sub(source.LastSuccess) > s.FreshFor(source) && now.Sub(source.IdleUntil) > s.FreshFor(source)
}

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
	return source.Error != nil || s.Overdue(source, now)
}

// Stale answers for the name's zone, or with AllZones for its project as a whole.
func (s Sources) Stale(name Name, now time.Time) bool {
	if name.Zone == AllZones {
		return s.statusOf(name.Project, now).Stale
	}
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
	// Slack is the time that slow reads add to the age of the project's data when all is well.
	Slack time.Duration
}

// Loading reports a project whose first read has not ended.
func (p ProjectStatus) Loading() bool { return p.LastSuccess.IsZero() && p.Error == nil }

func (s Sources) Status(now time.Time) []ProjectStatus {
	statuses := make([]ProjectStatus, 0, len(s.Projects))
	for _, project := range s.Projects {
		statuses = append(statuses, s.statusOf(project, now))
	}
	return statuses
}

func (s Sources) statusOf(project string, now time.Time) ProjectStatus {
	status := ProjectStatus{Project: project}
	anyFresh, anyStale := false, len(s.ByProject[project]) == 0
	for _, source := range s.ByProject[project] {
		if source.LastSuccess.After(status.LastSuccess) {
			status.LastSuccess = source.LastSuccess
		}
		stale := s.IsStale(source, now)
		if stale && source.Zone != AllZones {
			status.StaleZones = append(status.StaleZones, source)
		}
		// An idle zone may not have been asked since an outage began, so it cannot vouch for the project.
		anyFresh, anyStale = anyFresh || !stale && !source.Idle(), anyStale || stale
		status.Error, status.Slack = cmp.Or(status.Error, source.Error), max(status.Slack, s.slack(source))
	}
	status.Stale = anyStale && !anyFresh
	if !status.Stale {
		status.Error = nil
	}
	return status
}
