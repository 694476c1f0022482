package sim

import "fmt"

const (
	poolOnDemand    = "on-demand"
	poolPreemptible = "preemptible"
)

// familyServing is the quota that the v5e slices of one host draw on.
const familyServing = "v5e-serving"

func (sh shape) quotaFamily() string {
	if sh.family.name == "v5e" && sh.cores <= 8 {
		return familyServing
	}
	return sh.family.name
}

type quotaKey struct{ family, pool string }

// quota is counted in cores. Reserved cores are kept apart, because ReservedUsesQuota can change at any time.
type quota struct{ limit, used, reserved int }

func (s *Sim) quotaUsed(q *quota) int {
	if s.quirks.ReservedUsesQuota {
		return q.used + q.reserved
	}
	return q.used
}

// SetQuota limits the cores that a project may hold in a zone. The pool is "on-demand" or "preemptible".
func (s *Sim) SetQuota(project, zone, family, pool string, cores int) {
	s.lock()
	defer s.mu.Unlock()
	s.ensureSite(project, zone).quota(family, pool).limit = cores
}

func (st *site) quota(family, pool string) *quota {
	key := quotaKey{family, pool}
	if st.quotas[key] == nil {
		st.quotas[key] = &quota{limit: unlimited}
	}
	return st.quotas[key]
}

func (s *Sim) checkQuota(st *site, sh shape, t tier, slices int) *Status {
	q := st.quota(sh.quotaFamily(), t.quotaPool())
	exempt := t == tierCalendar || (t == tierReserved && !s.quirks.ReservedUsesQuota)
	if exempt || s.quotaUsed(q)+sh.cores*slices <= q.limit {
		return nil
	}
	id := sh.family.onDemandQuota
	if t.quotaPool() == poolPreemptible {
		id = sh.family.spotQuota
	}
	id += "PerProjectPerZoneForTPUAPI"
	return &Status{
		Code:    codeExhausted,
		Message: fmt.Sprintf("Quota limit '%s' has been exceeded. Limit: %d in zone %s.", id, q.limit, st.zone.name),
		Details: []Detail{{Type: rpcType + "QuotaFailure", Violations: []Violation{{
			Subject:     "project:" + st.project.number,
			Description: fmt.Sprintf("Quota '%s' exhausted. Limit %d in zone %s", id, q.limit, st.zone.name),
		}}}},
	}
}

// chargeQuota takes quota for some slices, or returns it when their number is negative.
func (st *site) chargeQuota(sh shape, t tier, slices int) {
	switch q := st.quota(sh.quotaFamily(), t.quotaPool()); t {
	case tierCalendar:
	case tierReserved:
		q.reserved += sh.cores * slices
	default:
		q.used += sh.cores * slices
	}
}
