package views

import (
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type syncSummary struct {
	Oldest  time.Time
	Loading bool   // some project's first read has not ended
	Known   bool   // some project has been read, now or before
	Trouble string // what is stale
}

func summarise(statuses []fleet.ProjectStatus) syncSummary {
	var s syncSummary
	var projects, zones int
	var everRead bool
	for _, status := range statuses {
		s.Known = s.Known || !status.LastSuccess.IsZero() || status.PartlyRead
		s.Loading = s.Loading || status.AwaitsSource
		if !status.Stale {
			zones += len(status.StaleZones)
		}
		switch {
		case status.Loading():
			s.Loading = true
		case status.Stale:
			projects++
			everRead = everRead || !status.LastSuccess.IsZero()
		case s.Oldest.IsZero() || status.LastSuccess.Before(s.Oldest):
			s.Oldest = status.LastSuccess
		}
	}
	switch {
	case projects > 0 && !s.Known:
		s.Trouble = "Cannot read the fleet"
	case projects > 0 && !everRead:
		s.Trouble = "Cannot read " + text.Count(projects, "project")
	case projects > 0:
		s.Trouble = text.Count(projects, "project") + " stale"
	case zones > 0:
		s.Trouble = text.Count(zones, "zone") + " stale"
	}
	return s
}
