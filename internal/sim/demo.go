package sim

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	visitorRoom   = 256 // the chips of each family that a demo zone has beyond what its own jobs can use
	demoQuotaStep = 128 // cores; each limit leaves at least this much free
)

// demo plays the teams of an imaginary lab, and the other customers whom they wait behind.
type demo struct {
	sim    *Sim
	luck   *rand.Rand
	jobs   []*job
	lively bool
}

// job is a name that a team's script keeps alive, until a visitor takes it over.
type job struct {
	jobPlan
	site    *site
	request *request
	next    *event
}

// PopulateDemo adds a fleet of three projects that lives on by itself, at a realistic pace.
func (s *Sim) PopulateDemo() {
	s.lock()
	defer s.mu.Unlock()
	if s.demo != nil {
		return
	}
	d := &demo{sim: s, luck: newRand(s.seed, 2)}
	s.demo = d
	s.reserve(s.ensureSite(research, east5a), demoReservation(research, east5a), "v5p", 320)
	s.reserve(s.ensureSite(research, east5b), demoReservation(research, east5b), "v6e", 256)
	s.reserve(s.ensureSite(prod, east1d), demoReservation(prod, east1d), "v6e", 128)
	s.placeDemoNodes()
	for i, plan := range demoJobs() {
		j := &job{jobPlan: plan, site: s.ensureSite(plan.project, plan.zone)}
		if d.launch(j, d.opening(j, i)) {
			d.jobs = append(d.jobs, j)
			d.makeRoom(j.request)
		}
	}
}

// makeRoom keeps the fleet's own jobs from crowding out a visitor's small request. A huge one waits.
func (d *demo) makeRoom(r *request) {
	for _, name := range []string{poolOnDemand, poolPreemptible} {
		q := r.site.quota(r.shape.quotaFamily(), name)
		q.limit = (d.sim.quotaUsed(q)/demoQuotaStep + 2) * demoQuotaStep
	}
	p := r.site.zone.pool(r.shape.family.name)
	if p.size == ample {
		p.size = visitorRoom
	}
	if p == r.pool {
		p.size += r.chips()
	}
}

// opening starts the fleet in the mix that it will keep.
func (d *demo) opening(j *job, i int) Seed {
	seed := j.seed()
	switch {
	case j.habit == abandoned:
		seed = d.sim.demoEnding(j.jobPlan, seed)
		seed.Age = d.around(5 * 24 * time.Hour)
	case j.habit == steady:
		seed.Age = d.around(3 * 24 * time.Hour)
	case j.habit == starved || i%4 == 0:
		seed.State, seed.Age = stateWaiting, d.around(typicalWait(j.zone)/2)
	case i%14 == 1:
		seed.State, seed.Age = stateSuspended, d.around(6*time.Hour)
	default:
		seed.Age = d.around(3 * time.Hour)
	}
	return seed
}

// launch gives up on a name that someone else has taken.
func (d *demo) launch(j *job, seed Seed) bool {
	r := d.sim.seedRequest(j.site, j.id, seed)
	if j.site.requests.get(j.id) != nil || r.nodeClash() != nil {
		return false
	}
	j.request, r.held, r.changed = r, true, func() { d.react(j) }
	d.sim.place(r, seed)
	return true
}

func (j *job) owned() bool { return j.request.changed != nil && !j.request.gone }

// react decides what befalls a job next, now that its state has changed.
func (d *demo) react(j *job) {
	d.sim.cancel(j.next)
	switch r := j.request; {
	case j.habit == abandoned:
	case r.waiting():
		d.plan(j, d.wait(j), d.reachFront)
	case r.state == stateActive && j.habit == steady:
		d.plan(j, d.around(5*24*time.Hour), d.finish)
	case r.state == stateActive && j.tier != tierFlexStart:
		// Where the queue is long, spot does not last either.
		d.plan(j, d.around(6*time.Hour-typicalWait(j.zone)*3/4), func(j *job) { d.sim.preempt(j.request) })
	case r.dead():
		d.plan(j, d.around(35*time.Minute), d.recreate)
	}
}

func (d *demo) plan(j *job, in time.Duration, act func(*job)) {
	d.sim.reschedule(&j.next, in, func() {
		if j.owned() {
			act(j)
		}
	})
}

func (d *demo) wait(j *job) time.Duration {
	switch typical := typicalWait(j.zone); {
	case j.tier == tierReserved:
		return d.around(2 * time.Minute)
	case j.habit == steady:
		return d.around(typical / 6)
	case j.habit == starved:
		return d.around(typical * 5)
	default:
		return d.around(typical * time.Duration(96+j.request.chips()) / 112)
	}
}

func (d *demo) reachFront(j *job) {
	s, r := d.sim, j.request
	roll := d.luck.IntN(100)
	if roll < 4 && j.habit != steady {
		s.fail(r, Stockout(j.zone))
		return
	}
	d.grant(j)
	if roll >= 97 && r.state == stateProvisioning {
		s.reschedule(&r.step, s.timing.Provision, func() { s.rollBack(r, Internal()) })
	}
}

func (d *demo) grant(j *job) {
	if r := j.request; r.held {
		d.sim.cancel(j.next)
		r.held = false
		d.sim.enqueue(r)
	}
}

// finish is a team deleting its nodes at the end of a run.
func (d *demo) finish(j *job) {
	r := j.request
	d.sim.suspend(r, byUser, stateDeleting, func() { d.sim.enter(r, stateSuspended) })
}

func (d *demo) recreate(j *job) {
	d.sim.startDeleting(j.request)
	d.sim.after(d.sim.timing.Delete+2*time.Second, func() {
		seed := j.seed()
		seed.State = stateCreating
		d.launch(j, seed)
	})
}

// around draws a duration with a given mean and a long tail, as real waits and lifetimes have.
func (d *demo) around(mean time.Duration) time.Duration {
	const spread = 0.6
	factor := math.Exp(d.luck.NormFloat64()*spread - spread*spread/2)
	return time.Duration(float64(mean) * factor).Round(time.Second)
}

func pick[T any](luck *rand.Rand, choices []T) T { return choices[luck.IntN(len(choices))] }
