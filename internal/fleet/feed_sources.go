package fleet

import (
	"slices"
	"time"
)

// OffRetry is how often a source that is off is tried again.
const OffRetry = time.Hour

// ShutsOut reports a failed read that says the API is not open to tpuboard: it is off, forbidden, or not at this endpoint.
func (e *Error) ShutsOut() bool {
	if e == nil {
		return false
	}
	return e.Kind == APIDisabled || e.Kind == NotFound || e.Subkind == NotServed || e.Kind == Permission && e.Subkind != ZoneBarred
}

// SourcesOf lists the sources that are tried in a project, in order of precedence.
func (f Feeds) SourcesOf(project string) (sources []Source) {
	if len(f.Sources) > 0 {
		return f.Sources
	}
	for _, feed := range f.ByProject[project] {
		if !slices.Contains(sources, feed.Source) {
			sources = append(sources, feed.Source)
		}
	}
	slices.SortStableFunc(sources, func(a, b Source) int { return CountTrue(b == TPUSource) - CountTrue(a == TPUSource) })
	return sources
}

// EverRead reports whether a source has had a good read of any zone of a project.
func (f Feeds) EverRead(source Source, project string) bool {
	return slices.ContainsFunc(f.ByProject[project], func(feed Feed) bool { return feed.Source == source && !feed.LastSuccess.IsZero() })
}

// Refusal is what shuts tpuboard out of a source that it has never read in a project, or nil.
func (f Feeds) Refusal(source Source, project string) *Error {
	if f.EverRead(source, project) {
		return nil
	}
	for _, feed := range f.ByProject[project] {
		if feed.Source == source && feed.Error.ShutsOut() {
			return feed.Error
		}
	}
	return nil
}

// Untried reports a source of which no read has ever ended in a project.
func (f Feeds) Untried(source Source, project string) bool {
	return !slices.ContainsFunc(f.ByProject[project], func(feed Feed) bool {
		return feed.Source == source && (feed.Error != nil || !feed.LastSuccess.IsZero())
	})
}

// AwaitsRead reports that some source of some project is still waiting for a read to end, as all are after a start.
func (f Feeds) AwaitsRead(now time.Time) bool {
	for _, project := range f.Projects {
		for _, source := range f.SourcesOf(project) {
			if status := f.StatusOf(source, project, now); status.Stale && status.Error == nil {
				return true
			}
		}
	}
	return false
}

// Lead is the source that stands for a project. It is the first, unless that one is refused and another works or still may.
func (f Feeds) Lead(project string) Source {
	sources := f.SourcesOf(project)
	if len(sources) == 0 {
		return TPUSource
	}
	if f.Refusal(sources[0], project) != nil {
		for _, other := range sources[1:] {
			if f.EverRead(other, project) || f.Untried(other, project) {
				return other
			}
		}
	}
	return sources[0]
}

// Off reports a source that has never let tpuboard read a project, and whose refusal is no error of the project's.
func (f Feeds) Off(source Source, project string) bool {
	return f.Refusal(source, project) != nil && source != f.Lead(project)
}

// Resting reports a source that is off beside one that has been read, and so is tried only every OffRetry.
// While nothing of a project can be read, someone is likely to be fixing it, so every source is tried often.
func (f Feeds) Resting(source Source, project string) bool {
	return f.Off(source, project) && f.EverRead(f.Lead(project), project)
}

// InUse lists a project's lead source, and the others that have been read in it.
func (f Feeds) InUse(project string) []Source {
	lead := f.Lead(project)
	others := slices.DeleteFunc(slices.Clone(f.SourcesOf(project)), func(s Source) bool { return s == lead || !f.EverRead(s, project) })
	return append([]Source{lead}, others...)
}

// Offers reports whether something could be created through a source in a project: it is read, and not off.
func (f Feeds) Offers(source Source, project string) bool {
	return (len(f.Sources) == 0 || slices.Contains(f.Sources, source)) && !f.Off(source, project)
}

// LeadStatus is the status of each project's lead source alone, which another source's outage does not change.
func (f Feeds) LeadStatus(now time.Time) []ProjectStatus {
	statuses := make([]ProjectStatus, 0, len(f.Projects))
	for _, project := range f.Projects {
		statuses = append(statuses, f.StatusOf(f.Lead(project), project, now))
	}
	return statuses
}

// Status has, for each project, the status of the source in use that is furthest behind, so that a healthy source never hides another's outage.
func (f Feeds) Status(now time.Time) []ProjectStatus {
	statuses := make([]ProjectStatus, 0, len(f.Projects))
	for _, project := range f.Projects {
		statuses = append(statuses, f.worstStatus(project, now))
	}
	return statuses
}

func (f Feeds) worstStatus(project string, now time.Time) (worst ProjectStatus) {
	var staleZones []Feed
	for i, source := range f.InUse(project) {
		status := f.StatusOf(source, project, now)
		for _, feed := range status.StaleZones {
			if !slices.ContainsFunc(staleZones, func(other Feed) bool { return other.Zone == feed.Zone }) {
				staleZones = append(staleZones, feed)
			}
		}
		if i == 0 || status.Stale && !worst.Stale || status.Stale == worst.Stale && status.LastSuccess.Before(worst.LastSuccess) {
			worst = status
		}
	}
	worst.StaleZones = staleZones
	for _, source := range f.SourcesOf(project) {
		worst.AwaitsSource = worst.AwaitsSource || f.Untried(source, project)
		worst.PartlyRead = worst.PartlyRead || worst.Error != nil && f.EverRead(source, project)
	}
	return worst
}

// Blames reports whether the failures of a read, which may have failed as a whole, count as the project's: those of its lead source do.
func (f Feeds) Blames(place Place, failure *Error) bool {
	if len(f.Sources) > 1 && failure.ShutsOut() && !f.EverRead(place.Source, place.Project) && f.Refusal(place.Source, place.Project) == nil {
		return false // a first refusal, which may yet turn out to mean that the source is off
	}
	return place.Source == f.Lead(place.Project)
}
