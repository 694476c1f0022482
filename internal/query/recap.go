package query

import (
	"time"

	"tpuboard/internal/fleet"
)

// AwayAfter is how long someone must not have looked for a recap to be worth showing.
const AwayAfter = time.Hour

// Recap sums up what happened to running hardware while someone was away. Scripts rebuild
// what Google takes, so a fleet that looks green in the morning may have lost a night's work.
type Recap struct {
	Since time.Time
	// Back are running again. Down are waiting, dead or gone.
	Back, Down []Loss
}

type Loss struct {
	Name  fleet.Name
	Times int
	Now   *fleet.Entry // nil when it no longer exists
}

func (r Recap) Empty() bool { return len(r.Back)+len(r.Down) == 0 }

// Recap takes the events in which something stopped running, oldest first.
func (s *Snapshot) Recap(since time.Time, endings []fleet.Event) Recap {
	var names []fleet.Name
	times, unintended := map[fleet.Name]int{}, map[fleet.Name]bool{}
	for _, event := range endings {
		if event.Origin == fleet.FromDashboard {
			continue
		}
		times[event.Name]++
		if times[event.Name] == 1 {
			names = append(names, event.Name)
		}
		unintended[event.Name] = unintended[event.Name] || event.Origin == fleet.FromGoogle || !event.Witnessed
	}
	recap := Recap{Since: since}
	for _, name := range names {
		switch loss := (Loss{Name: name, Times: times[name], Now: s.Find(name)}); {
		case loss.Now != nil && loss.Now.Phase() == fleet.Running:
			recap.Back = append(recap.Back, loss)
		case loss.Now != nil || unintended[name]: // one that was seen to be deleted on purpose is left out
			recap.Down = append(recap.Down, loss)
		}
	}
	return recap
}
