package views

import (
	"context"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Capacity is the grid of free chips.
type Capacity struct {
	capacity.Grid
	Projects     []string
	Limits       []capacity.Limits // of each source
	Reservations []capacity.Reservation
	Ended        EndedRequests
	// MayReclaim reports whether the reader can reclaim any of a line's ended requests.
	MayReclaim func(capacity.Line) bool
	// Refused are the deletes by a reclaim that have lately ended badly.
	Refused []*fleet.Action
	// OpenPlace and OpenColumn name the cell whose details are shown.
	OpenPlace, OpenColumn string
}

// EndedRequests sums up those that still hold quota.
type EndedRequests struct {
	Count, Chips int
	Unsized      bool
	Oldest       *fleet.Entry
	Reclaimable  bool // some are, by the reader
}

func (e EndedRequests) sentence() string {
	return text.Count(e.Count, "ended request") + text.Plural(e.Count, " holds ", " hold ") + quotaOfChips(e.Chips, e.Unsized) + "."
}

func quotaOfChips(chips int, unsized bool) string {
	switch {
	case chips == 0:
		return "quota"
	case unsized:
		return "at least " + text.Count(chips, "chip") + " of quota"
	}
	return text.Count(chips, "chip") + " of quota"
}

func (c Capacity) isOpen(place, column string) bool {
	return c.OpenPlace == place && c.OpenColumn == column
}

func (c Capacity) toggleURL(ctx context.Context, place, column string) string {
	if c.isOpen(place, column) {
		return WithParams(frame(ctx).URL, "open", "")
	}
	return WithParams(frame(ctx).URL, "open", place+"/"+column)
}

func (c Capacity) limitsReadAt(q capacity.Quota) time.Time {
	for _, limits := range c.Limits {
		if limits.Source == q.Source {
			return limits.Google[q.Project].ReadAt
		}
	}
	return time.Time{}
}

// unreadProjects are those whose use of quota may have changed unseen.
func (c Capacity) unreadProjects(ctx context.Context) (projects []string) {
	feeds := frame(ctx).Feeds
	feeds.Projects = c.Projects
	for i, status := range feeds.Status(now(ctx)) {
		if status.Stale && !status.Loading() {
			projects = append(projects, c.Projects[i])
		}
	}
	return projects
}

// limitsFailure is one reason why Google's limits cannot be read, with the projects that it stops.
type limitsFailure struct {
	source   fleet.Source
	failure  *fleet.Error
	projects []string
}

func (c Capacity) limitsFailures(ctx context.Context) (all []*limitsFailure) {
	for _, limits := range c.Limits {
		byKind := map[fleet.Kind]*limitsFailure{}
		for _, project := range c.Projects {
			failure := limits.Google[project].Error
			if failure == nil || !frame(ctx).Feeds.Offers(limits.Source, project) {
				continue
			}
			if byKind[failure.Kind] == nil {
				byKind[failure.Kind] = &limitsFailure{source: limits.Source, failure: failure}
				all = append(all, byKind[failure.Kind])
			}
			byKind[failure.Kind].projects = append(byKind[failure.Kind].projects, project)
		}
	}
	return all
}

// advice is for the Service Usage API, whose fixes differ from the TPU API's.
func (f limitsFailure) advice() fleet.Advice {
	advice := fleet.Advice{Next: "Everything else works without them, and the config file can give them, under quotas."}
	if f.source == fleet.ComputeSource {
		advice.Next = "Everything else works without them."
	}
	var commands []string
	for _, project := range f.projects {
		switch {
		case f.failure.Kind == fleet.APIDisabled:
			commands = append(commands, text.ShellLine("gcloud", "services", "enable", "serviceusage.googleapis.com", "--project="+project))
		case f.failure.Kind == fleet.Permission && f.failure.Subkind == "":
			commands = append(commands, fleet.GrantCommand(project, "MEMBER", "roles/serviceusage.serviceUsageViewer"))
		}
	}
	advice.Command = strings.Join(commands, "\n")
	return advice
}
