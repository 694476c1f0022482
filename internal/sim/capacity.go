package sim

import (
	"math"
	"slices"
)

// unlimited is the size of a pool or a quota that has not been set.
const unlimited = math.MaxInt32

// pool is a stock of chips, a zone's or a reservation's, and the requests that wait for it.
type pool struct {
	size, used int
	queue      []*request
}

// SetCapacity sets how many chips of a family a zone has for all projects together, those in use included,
// and makes the zone offer that family. Lowering it evicts nobody.
func (s *Sim) SetCapacity(zone, family string, chips int) {
	s.lock()
	defer s.mu.Unlock()
	z := s.ensureZone(zone)
	z.offers[family] = true
	z.pool(family).size = chips
	s.grantWaiting(z.pool(family))
}

func (p *pool) fits(chips int) bool { return p.used+chips <= p.size }

func (s *Sim) enqueue(r *request) {
	// Nobody already in the queue fits, or they would have left it.
	if r.pool.fits(r.chips()) {
		s.provision(r)
		return
	}
	r.pool.queue = append(r.pool.queue, r)
}

func (p *pool) leave(r *request) {
	if i := slices.Index(p.queue, r); i >= 0 {
		p.queue = slices.Delete(p.queue, i, i+1)
	}
}

// grantWaiting grants in order of arrival, but lets a small request pass a large one that does not fit.
func (s *Sim) grantWaiting(p *pool) {
	for _, r := range slices.Clone(p.queue) {
		if r.waiting() && p.fits(r.chips()) {
			s.provision(r)
		}
	}
}
