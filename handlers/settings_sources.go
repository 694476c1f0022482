package handlers

import (
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// sourceGrid says how each source fares in each project, and merges the projects that fail for one cause.
func (s *Server) sourceGrid(projects []string) (grid views.SourceGrid) {
	scope, feeds := s.Store.Scope(), s.Store.Feeds()
	for _, source := range append(fleet.Sources(), fleet.TelemetrySources()...) {
		if scope.Reads(source) {
			grid.Read = append(grid.Read, source)
		} else {
			grid.LeftOut = append(grid.LeftOut, source)
		}
	}
	for _, project := range projects {
		row := views.ProjectSources{Project: project}
		given := map[fleet.Advice]bool{} // a wrong project id or key stops every source, and is mended once
		for _, source := range grid.Read {
			state, failure := s.sourceState(feeds, source, project)
			row.States = append(row.States, state)
			if failure == nil {
				continue
			}
			if advice := s.adviseRead(source, project, failure); !given[advice] {
				given[advice] = true
				grid.Fixes = addFix(grid.Fixes, source, state, views.ProjectFix{Project: project, Failure: failure, Advice: advice})
			}
		}
		grid.Projects = append(grid.Projects, row)
	}
	slices.SortStableFunc(grid.Fixes, func(a, b views.SourceFix) int {
		return fleet.CountTrue(a.State == views.SourceOff) - fleet.CountTrue(b.State == views.SourceOff)
	})
	return grid
}

func (s *Server) sourceState(feeds fleet.Feeds, source fleet.Source, project string) (views.SourceState, *fleet.Error) {
	now := s.Store.Now()
	status, off := feeds.StatusOf(source, project, now), feeds.Off(source, project)
	if feed, isTelemetry := feeds.TelemetryOf(source, project); isTelemetry {
		status, off = fleet.ProjectStatus{LastSuccess: feed.LastSuccess, Error: feed.Error, Stale: feed.Stale(now)}, feed.Off()
	} else if off {
		status.Error = feeds.Refusal(source, project)
	}
	switch {
	case off:
		return views.SourceOff, status.Error
	case status.Error != nil:
		return views.SourceFailing, status.Error
	case status.Loading():
		return views.SourceUnread, nil
	case status.Stale:
		return views.SourceLate, nil
	}
	for _, zone := range status.StaleZones {
		if zone.Error != nil {
			return views.SourcePartial, zone.Error
		}
	}
	return views.SourceOn, nil
}

func (s *Server) adviseRead(source fleet.Source, project string, failure *fleet.Error) fleet.Advice {
	switch source {
	case fleet.LogsSource:
		return s.AdviseLogs(failure, project)
	case fleet.MetricsSource:
		return s.AdviseMetrics(failure, project)
	default:
		return s.Guides[source].Advise(failure, project, true)
	}
}

func addFix(fixes []views.SourceFix, source fleet.Source, state views.SourceState, fix views.ProjectFix) []views.SourceFix {
	i := slices.IndexFunc(fixes, func(other views.SourceFix) bool {
		return other.Source == source && other.State == state && other.Projects[0].Advice.Title == fix.Advice.Title
	})
	if i < 0 {
		return append(fixes, views.SourceFix{Source: source, State: state, Projects: []views.ProjectFix{fix}})
	}
	fixes[i].Projects = append(fixes[i].Projects, fix)
	return fixes
}
