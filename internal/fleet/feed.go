package fleet

import (
	"slices"
	"time"
)

// Feed is the status of the polling of one place. With Zone set to AllZones it covers
// every zone of the project that has no Feed of its own.
type Feed struct {
	Place
	LastSuccess time.Time
	Error       *Error // from the last read
	Simulated   bool

	// ReadTime is how long good reads have taken lately. It is kept in memory only.
	ReadTime time.Duration
	// IdleUntil is when the next read is due, for an empty zone that is read rarely. It is kept in memory only.
	IdleUntil time.Time
}

// Idle reports an empty zone that is read rarely.
func (f Feed) Idle() bool { return !f.IdleUntil.IsZero() }

// Feeds answers how fresh each part of the fleet is.
type Feeds struct {
	Interval  time.Duration
	Projects  []string
	Sources   []Source // those that are read; empty: those that have a feed
	ByProject map[string][]Feed
	Telemetry map[Place]TelemetryFeed
}

// FreshIntervals is how many poll intervals a quick, good read stays good for.
const FreshIntervals = 3

// LongestRead caps the ReadTime that freshness allows for, so that old data turns stale however slow Google is. It is
// six intervals, or more if the interval is short: 30 intervals, up to half a minute.
func (f Feeds) LongestRead() time.Duration {
	return max(6*f.Interval, min(30*f.Interval, 30*time.Second))
}

// slack counts the read time twice: data is dated from the start of one read, and replaced at the end of the next.
func (f Feeds) slack(feed Feed) time.Duration {
	return 2 * min(feed.ReadTime, f.LongestRead())
}

// FreshFor is how long a good read of the feed stays good, from its start.
func (f Feeds) FreshFor(feed Feed) time.Duration {
	return FreshIntervals*f.Interval + f.slack(feed)
}

// LongestFresh is the most that FreshFor can be.
func (f Feeds) LongestFresh() time.Duration {
	return f.FreshFor(Feed{ReadTime: f.LongestRead()})
}

// Overdue reports that the next good read should have ended by now.
func (f Feeds) Overdue(feed Feed, now time.Time) bool {
	return now.Sub(feed.LastSuccess) > f.FreshFor(feed) && now.Sub(feed.IdleUntil) > f.FreshFor(feed)
}

// Of returns the feed that covers a place. One never read has no LastSuccess.
func (f Feeds) Of(place Place) Feed {
	found := Feed{Place: place.In(AllZones)}
	for _, feed := range f.ByProject[place.Project] {
		if feed.Place == place {
			return feed
		}
		if feed.Place == found.Place {
			found = feed
		}
	}
	return found
}

// Only keeps one source's feeds. A good read of one source says nothing about another.
func (f Feeds) Only(source Source) Feeds {
	byProject := make(map[string][]Feed, len(f.ByProject))
	for project, feeds := range f.ByProject {
		byProject[project] = slices.DeleteFunc(slices.Clone(feeds), func(feed Feed) bool { return feed.Source != source })
	}
	f.ByProject, f.Sources = byProject, []Source{source}
	return f
}

func (f Feeds) IsStale(feed Feed, now time.Time) bool {
	return feed.Error != nil || f.Overdue(feed, now)
}

func (f Feeds) Stale(name Name, now time.Time) bool { return f.StaleAt(name.Place(), now) }

// StaleAt answers for a zone, or with AllZones for the project as a whole.
func (f Feeds) StaleAt(place Place, now time.Time) bool {
	if place.Zone == AllZones {
		return f.StatusOf(place.Source, place.Project, now).Stale
	}
	return f.IsStale(f.Of(place), now)
}

func (f Feeds) Simulated() bool {
	for _, feeds := range f.ByProject {
		if slices.ContainsFunc(feeds, func(feed Feed) bool { return feed.Simulated }) {
			return true
		}
	}
	return false
}

// ProjectStatus sums up the feeds of one project.
type ProjectStatus struct {
	Project     string
	LastSuccess time.Time // the latest, of any zone
	Error       *Error    // set when nothing of the project can be read
	Source      Source    // whose status this is
	Stale       bool      // true when the whole project is stale
	StaleZones  []Feed    // those of its zones that have a stale feed of their own
	// Slack is the time that slow reads add to the age of the project's data when all is well.
	Slack time.Duration
	// AwaitsSource is set until the first read of every source has ended, and PartlyRead when some source has been read despite Error.
	AwaitsSource, PartlyRead bool
}

// Loading reports a project whose first read has not ended.
func (p ProjectStatus) Loading() bool { return p.LastSuccess.IsZero() && p.Error == nil }

// Feed returns the status as one feed for the whole project.
func (p ProjectStatus) Feed() Feed {
	return Feed{Place: Place{p.Source, p.Project, AllZones}, LastSuccess: p.LastSuccess, Error: p.Error}
}

// StatusOf sums up one source's feeds in a project.
func (f Feeds) StatusOf(source Source, project string, now time.Time) ProjectStatus {
	ofSource := func(feed Feed) bool { return feed.Source == source }
	status := ProjectStatus{Project: project, Source: source}
	anyFresh, anyStale := false, !slices.ContainsFunc(f.ByProject[project], ofSource)
	for _, feed := range f.ByProject[project] {
		if !ofSource(feed) {
			continue
		}
		if feed.LastSuccess.After(status.LastSuccess) {
			status.LastSuccess = feed.LastSuccess
		}
		stale := f.IsStale(feed, now)
		if stale && feed.Zone != AllZones {
			status.StaleZones = append(status.StaleZones, feed)
		}
		// An idle zone may not have been read since an outage began, so it does not make the project fresh.
		anyFresh, anyStale = anyFresh || !stale && !feed.Idle(), anyStale || stale
		status.Slack = max(status.Slack, f.slack(feed))
		if status.Error == nil {
			status.Error = feed.Error
		}
	}
	status.Stale = anyStale && !anyFresh
	if !status.Stale {
		status.Error = nil
	}
	return status
}
