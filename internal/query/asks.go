package query

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Asks lists, oldest first, those in the snapshot's projects that are open or have lately closed.
func (s *Snapshot) Asks(now time.Time) (shown fleet.Asks) {
	for _, a := range s.annotations.Asks {
		if a.Shown(now) && slices.Contains(s.Feeds.Projects, a.Target.Project) {
			shown = append(shown, a)
		}
	}
	return shown
}

// AskRefusal says why a researcher cannot ask for a resource now. Their asks in every project count.
func (s *Snapshot) AskRefusal(e *fleet.Entry, person string, now time.Time) *fleet.Error {
	return s.annotations.Asks.Refusal(e, person, now)
}
