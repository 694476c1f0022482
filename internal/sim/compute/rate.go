package compute

import "time"

const (
	overheadUnit      = 10_000 // resources that a filter may discard for one unit
	overheadPerMinute = 75
)

// allowance is a rate quota, which refills at the start of each minute.
type allowance struct {
	minute time.Time
	spent  int
}

// spend reports whether the units were within the limit. A limit of zero is none.
func (a *allowance) spend(now time.Time, units, limit int) bool {
	if minute := now.Truncate(time.Minute); !minute.Equal(a.minute) {
		*a = allowance{minute: minute}
	}
	if limit > 0 && a.spent+units > limit {
		return false
	}
	a.spent += units
	return true
}

func (e *Engine) checkRate(c *Call) *Error {
	p, now, quirks := e.project(c.Project), e.host.Now(), e.host.Quirks()
	switch {
	case c.Method() == MethodQuota: // another service's
	case c.Changes() && !p.changes.spend(now, 1, quirks.ChangesPerMinute):
		return RateLimited("Queries", p.id)
	case !c.Changes() && !p.reads.spend(now, 1, quirks.ReadsPerMinute):
		return RateLimited("Read requests", p.id)
	}
	return nil
}

func (e *Engine) affordsFilter(p *project, discarded int) bool {
	return discarded <= overheadUnit || p.overhead.spend(e.host.Now(), discarded/overheadUnit, overheadPerMinute)
}
