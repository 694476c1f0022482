package capacity

import "tpuboard/internal/fleet"

// tenure is the part of a period in which a resource had one owner.
type tenure struct {
	life   fleet.Life
	period Period
	owner  string
}

// tenures cuts a period at each change of each resource's owner. Some of the parts may be empty.
func (h History) tenures(period Period) []tenure {
	all := make([]tenure, 0, len(h.Lives))
	for _, life := range h.Lives {
		rest := period
		for _, handover := range life.Handovers {
			all = append(all, tenure{life, Period{rest.Start, earlier(rest.End, handover.Time)}, handover.Previous})
			rest.Start = later(rest.Start, handover.Time)
		}
		all = append(all, tenure{life, rest, life.Owner()})
	}
	return all
}
