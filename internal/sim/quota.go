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

// quota is counted in cores.
type quota struct{ limit, used int }

// SetQuota limits the cores that a project may hold in a zone. The pool is "on-demand" or "preemptible".
func (s *Sim) SetQuota(project, zone, family, pool string, cores int) {
	s.lock()
	defer s.mu.Unlock()
	s.ensureSite(project, zone).quota(family, pool).limit = cores
}

func (st *site) quota(family, pool string) *quota {
	key := quotaKey{family, pool}
	if st.quotas[key] == nil {
		st.quotas[key] = &quota{limit: ample}
	}
	return st.quotas[key]
}

func (st *site) checkQuota(sh shape, t tier, slices int) *Status {
	q := st.quota(sh.quotaFamily(), t.quotaPool())
	if t == tierReserved || q.used+sh.cores*slices <= q.limit {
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
// A reservation is its own limit.
func (st *site) chargeQuota(sh shape, t tier, slices int) {
	if t != tierReserved {
		st.quota(sh.quotaFamily(), t.quotaPool()).used += sh.cores * slices
	}
}
