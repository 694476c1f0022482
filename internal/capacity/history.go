package capacity

import (
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// Period is a span of time that includes its start and excludes its end.
type Period struct{ Start, End time.Time }

func (p Period) Length() time.Duration { return max(p.End.Sub(p.Start), 0) }

func (p Period) within(other Period) Period {
	return Period{later(p.Start, other.Start), earlier(p.End, other.End)}
}

func later(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }

// History is what was recorded of a period, with when each zone was not watched.
type History struct {
	Period
	Lives []fleet.Life
	gaps  map[fleet.Place][]Period // in order of start
}

// LoadHistory reads everything since a time, for all projects.
func LoadHistory(ctx context.Context, db *store.Store, since time.Time) (History, error) {
	now, feeds := db.Now(), db.Feeds()
	lives, err := db.Lives(ctx, since)
	if err != nil {
		return History{}, err
	}
	gaps, err := db.Gaps(ctx, since)
	h := History{Period: Period{since, now}, Lives: lives, gaps: map[fleet.Place][]Period{}}
	for _, life := range lives {
		at := life.Name.Place()
		if _, done := h.gaps[at]; done {
			continue
		}
		// Whatever came before the period was not loaded, so it was not watched either.
		h.gaps[at] = []Period{{End: since}}
		for _, gap := range gaps {
			if gap.Place == at || gap.Place == at.In(fleet.AllZones) {
				h.gaps[at] = append(h.gaps[at], Period{gap.Began, gap.Ended})
			}
		}
		if feed := feeds.Of(at); feeds.IsStale(feed, now) {
			h.gaps[at] = append(h.gaps[at], Period{feed.LastSuccess, now})
		}
		slices.SortFunc(h.gaps[at], func(a, b Period) int { return a.Start.Compare(b.Start) })
	}
	return h, err
}

// Of is the history as someone who is limited to some projects may know it.
func (h History) Of(projects []string) History {
	h.Lives = slices.DeleteFunc(slices.Clone(h.Lives), func(life fleet.Life) bool { return !slices.Contains(projects, life.Name.Project) })
	return h
}

// watched cuts the gaps out of a period.
func (h History) watched(at fleet.Place, p Period) (parts []Period) {
	for _, gap := range h.gaps[at] {
		if before := (Period{p.Start, earlier(p.End, gap.Start)}); before.Length() > 0 {
			parts = append(parts, before)
		}
		p.Start = later(p.Start, gap.End)
	}
	if p.Length() > 0 {
		parts = append(parts, p)
	}
	return parts
}

func totalLength(parts []Period) (total time.Duration) {
	for _, part := range parts {
		total += part.Length()
	}
	return total
}

// stay is a time for which a resource is known to have been in one state.
type stay struct {
	Period
	state fleet.State
	began fleet.Event
	ended *fleet.Event // nil while it lasts
}

// stays splits a life into one stay for each state. A stay whose end was not witnessed ends at the last read that saw it.
func (h History) stays(life fleet.Life) []stay {
	var stays []stay
	for i, event := range life.Changes {
		if event.Kind == fleet.Disappeared {
			continue
		}
		s := stay{Period: Period{event.Time, h.End}, state: event.State(), began: event}
		if i+1 < len(life.Changes) {
			s.ended, s.End = &life.Changes[i+1], life.Changes[i+1].Time
			if !s.ended.Witnessed {
				s.End = s.ended.LastRead
			}
		} else if parts := h.watched(life.Name.Place(), s.Period); len(parts) > 0 {
			s.End = parts[len(parts)-1].End
		} else {
			s.End = s.Start
		}
		stays = append(stays, s)
	}
	return stays
}

// preempted reports a preemption whose time is known.
func (s stay) preempted() bool { return s.ended != nil && s.ended.Preempted() && s.ended.Witnessed }
