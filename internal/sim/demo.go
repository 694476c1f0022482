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

// DemoRace is the id of the requests that the demo keeps waiting, so that a race for them stays undecided.
const DemoRace = "siglip-sweep"

// demo simulates the teams of an imaginary lab, and their waits for capacity.
type demo struct {
	sim    *Sim
	random *rand.Rand
	jobs   []*job
	spedUp bool
	shown  time.Time // when a visitor first sees it
}

// job is a request that a simulated team recreates whenever it ends, until a visitor to the demo acts on it.
type job struct {
	jobPlan
	site    *site
	request *request
	next    *event
}

// PopulateDemo adds a fleet of three projects that lives on by itself, at a realistic pace.
func (s *Sim) PopulateDemo() {
	if !s.populateTPUDemo() {
		return
	}
	if err := s.populateComputeDemo(); err != nil {
		panic("sim: the demo's own seeds were refused: " + err.Error())
	}
}

// populateTPUDemo returns false if the demo is there already.
func (s *Sim) populateTPUDemo() bool {
	s.lock()
	defer s.mu.Unlock()
	if s.demo != nil {
		return false
	}
	d := &demo{sim: s, random: newRand(s.seed, 2), shown: s.now.Add(s.demoPast)}
	s.demo = d
	s.reserve(s.ensureSite(research, east5a), demoReservation(research, east5a), "v5p", 448)
	s.reserve(s.ensureSite(research, east5b), demoReservation(research, east5b), "v6e", 256)
	s.reserve(s.ensureSite(prod, east1d), demoReservation(prod, east1d), "v6e", 128)
	s.placeDemoNodes()
	for i, plan := range demoJobs() {
		j := &job{jobPlan: plan, site: s.ensureSite(plan.project, plan.zone)}
		if d.launch(j, d.initialSeed(j, i)) {
			d.jobs = append(d.jobs, j)
			d.makeRoom(j.request)
			s.tellDemoStory(j.request.name())
		}
	}
	d.leaveQuotaForLargeRuns()
	return true
}

// leaveQuotaForLargeRuns lets 256 spot chips fit in a few places. In europe-west4-a they fit only without an abandoned request.
func (d *demo) leaveQuotaForLargeRuns() {
	for _, room := range []struct {
		project, zone, family string
		cores                 int
	}{
		{research, east5b, "v6e", 320}, {research, east5a, "v5p", 512}, {research, europe4a, "v6e", 192}, {sandbox, east1d, "v6e", 256},
	} {
		q := d.sim.ensureSite(room.project, room.zone).quota(room.family, poolPreemptible)
		q.limit = d.sim.quotaUsed(q) + room.cores
	}
	// A reservation comes with the on-demand quota that it may draw on.
	st := d.sim.ensureSite(research, east5a)
	st.quota("v5p", poolOnDemand).limit += 2 * st.reservations.get(demoReservation(research, east5a)).size
}

// makeRoom keeps the fleet's own jobs from crowding out a visitor's small request. A huge one waits.
func (d *demo) makeRoom(r *request) {
	for _, name := range []string{poolOnDemand, poolPreemptible} {
		q := r.site.quota(r.shape.quotaFamily(), name)
		q.limit = (d.sim.quotaUsed(q)/demoQuotaStep + 2) * demoQuotaStep
	}
	p := r.site.zone.pool(r.shape.family.name)
	if p.size == unlimited {
		p.size = visitorRoom
	}
	if p == r.pool {
		p.size += r.chips()
	}
}

// initialSeed picks a job's first state and age, so that the fleet starts with its long-run mix of states.
func (d *demo) initialSeed(j *job, i int) Seed {
	seed := j.seed()
	switch {
	case j.profile == abandoned:
		seed = d.sim.demoEnding(j.jobPlan, seed)
		seed.Age = d.randomDuration(5 * 24 * time.Hour)
	case j.profile == steady:
		seed.Age = max(d.randomDuration(3*24*time.Hour), demoStories()[j.id].minimumAge())
	case j.profile == starved || i%4 == 0:
		seed.State, seed.Age = stateWaiting, d.randomDuration(typicalWait(j.zone)/2)
	case i%14 == 1:
		seed.State, seed.Age = stateSuspended, d.randomDuration(6*time.Hour)
	default:
		seed.Age = d.randomDuration(3 * time.Hour)
	}
	return seed
}

// launch places a job's request. It returns false if the request's name or a node's is taken.
func (d *demo) launch(j *job, seed Seed) bool {
	r := d.sim.seedRequest(j.site, j.id, seed)
	if j.site.requests.get(j.id) != nil || r.nodeClash() != nil {
		return false
	}
	j.request, r.held, r.changed = r, true, func() { d.scheduleNext(j) }
	d.sim.place(r, seed)
	return true
}

func (j *job) owned() bool { return j.request.changed != nil && !j.request.gone }

// scheduleNext schedules what happens to a job next, after its state has changed.
func (d *demo) scheduleNext(j *job) {
	d.sim.cancel(j.next)
	switch r := j.request; {
	case j.profile == abandoned:
	case r.waiting():
		d.plan(j, d.wait(j), d.endWait)
	case r.state == stateActive && j.profile == steady:
		d.plan(j, max(d.randomDuration(5*24*time.Hour), d.keepsStory(j)), d.finish)
	case r.state == stateActive && j.tier != tierFlexStart:
		// Zones with longer waits also preempt sooner.
		d.plan(j, d.randomDuration(6*time.Hour-typicalWait(j.zone)*3/4), func(j *job) { d.sim.preempt(j.request) })
	case r.dead():
		d.plan(j, d.randomDuration(35*time.Minute), d.recreate)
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
		return d.randomDuration(2 * time.Minute)
	case j.profile == steady:
		return d.randomDuration(typical / 6)
	case j.profile == starved:
		return d.randomDuration(typical * 5)
	default:
		return d.randomDuration(typical * time.Duration(96+j.request.chips()) / 112)
	}
}

func (d *demo) endWait(j *job) {
	s, r := d.sim, j.request
	roll := d.random.IntN(100)
	if roll < 4 && j.profile != steady {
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
	for _, n := range r.nodes {
		d.sim.logOnNode(n, r.creator, "Delete")
	}
	d.sim.suspend(r, byUser, stateDeleting, func() { d.sim.enter(r, stateSuspended) })
}

func (d *demo) recreate(j *job) {
	d.sim.logOnRequest(j.request, j.request.creator, "Delete")
	d.sim.startDeleting(j.request)
	d.sim.after(d.sim.timing.Delete+2*time.Second, func() {
		seed := j.seed()
		seed.State = stateCreating
		d.launch(j, seed)
	})
}

// randomDuration draws a duration with a given mean and a long tail, as real waits and lifetimes have.
func (d *demo) randomDuration(mean time.Duration) time.Duration {
	const spread = 0.6
	factor := math.Exp(d.random.NormFloat64()*spread - spread*spread/2)
	return time.Duration(float64(mean) * factor).Round(time.Second)
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
