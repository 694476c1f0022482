package sim

import "time"

// rateWindow holds the times of the calls let through in the last minute, oldest first.
type rateWindow []time.Time

// allow counts a call if it is within the limit. A limit of zero is none.
func (w *rateWindow) allow(now time.Time, limit int) bool {
	if limit <= 0 {
		return true
	}
	for len(*w) > 0 && now.Sub((*w)[0]) >= time.Minute {
		*w = (*w)[1:]
	}
	if len(*w) >= limit {
		return false
	}
	*w = append(*w, now)
	return true
}

func (s *Sim) checkRate(c *call) *Status {
	switch {
	case c.verb == "create" && !c.project.creates.allow(s.now, s.quirks.CreatesPerMinute):
		return RateLimited()
	case c.verb == "delete" && !c.project.deletes.allow(s.now, s.quirks.DeletesPerMinute):
		return rateLimited("Delete")
	}
	return nil
}
