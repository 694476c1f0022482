package sim

import (
	"slices"
	"time"
)

// Liven speeds up the fleet of PopulateDemo for someone who is watching: a grant and a preemption
// every half minute, and always a symptom, an unhealthy node and maintenance to look at.
func (s *Sim) Liven() {
	s.lock()
	defer s.mu.Unlock()
	d := s.demo
	if d == nil || d.spedUp {
		return
	}
	d.spedUp = true
	d.every(25*time.Minute, d.showSymptom)
	d.every(20*time.Minute, d.showUnhealthy)
	d.every(5*time.Hour+10*time.Minute, d.showMaintenance)
	s.after(4*time.Second, func() { d.every(30*time.Second, d.hurryGrant) })
	s.after(22*time.Second, func() { d.every(30*time.Second, d.hurryPreemption) })
}

func (d *demo) every(period time.Duration, act func()) {
	act()
	d.sim.after(period, func() { d.every(period, act) })
}

// where returns the jobs that still belong to a script and pass a test.
func (d *demo) where(test func(*job) bool) []*job {
	return slices.DeleteFunc(slices.Clone(d.jobs), func(j *job) bool { return !j.owned() || !test(j) })
}

// share is the percentage of the scripts' jobs that pass a test.
func (d *demo) share(test func(*job) bool) int {
	return 100 * len(d.where(test)) / max(1, len(d.where(func(*job) bool { return true })))
}

func (j *job) running() bool { return j.request.state == stateActive }
func (j *job) dead() bool    { return j.request.dead() }

// hurryGrant also steers the mix, by granting a second job when too few run and clearing up when too many are dead.
func (d *demo) hurryGrant() {
	grants := 1
	if d.share((*job).running) < 57 {
		grants++
	}
	for range grants {
		waiting := d.where(func(j *job) bool { return j.request.waiting() && j.request.held })
		// The large ones stay in the queue while there is any other choice.
		if small := slices.DeleteFunc(slices.Clone(waiting), func(j *job) bool { return j.profile == starved }); len(small) > 0 {
			waiting = small
		}
		if len(waiting) > 0 {
			d.grant(pick(d.random, waiting))
		}
	}
	for d.share((*job).dead) > 15 {
		dead := d.where(func(j *job) bool { return j.dead() && j.profile != abandoned })
		if len(dead) < 2 { // Leave something for the visitor to requeue.
			return
		}
		d.recreate(pick(d.random, dead))
	}
}

func (d *demo) hurryPreemption() {
	preemptions := 1
	if d.share((*job).running) > 65 {
		preemptions++
	}
	for range preemptions {
		spot := d.where(func(j *job) bool { return j.running() && (j.tier == tierSpot || j.tier == tierBestEffort) })
		if len(spot) > 0 {
			d.sim.preempt(pick(d.random, spot).request)
		}
	}
}

// pickHealthyNode picks a node of a steady job to show a problem on, and keeps that job running for six more hours at least.
func (d *demo) pickHealthyNode(multislice bool) *node {
	troubled := func(n *node) bool { return n.health != healthy || n.symptoms != nil || n.maintenance != nil }
	jobs := d.where(func(j *job) bool {
		if j.profile != steady || !j.running() || (j.slices > 1) != multislice {
			return false
		}
		r := j.request
		return r.shape.workers > 1 && !r.shape.family.legacy() && !slices.ContainsFunc(r.nodes, troubled)
	})
	if len(jobs) == 0 {
		return nil
	}
	j := pick(d.random, jobs)
	if j.next.at.Sub(d.sim.now) < 6*time.Hour {
		d.plan(j, 6*time.Hour, d.finish)
	}
	return pick(d.random, j.request.nodes)
}

func (d *demo) showSymptom() {
	n := d.pickHealthyNode(true)
	if n == nil {
		return
	}
	symptom := pick(d.random, [][2]string{
		{"HBM_OUT_OF_MEMORY", "Ran out of memory in memory space hbm while allocating an activation buffer"},
		{"OUT_OF_MEMORY", "The TPU runtime has run OOM at timestamp " + timestamp{d.sim.now}.String()},
		{"EXECUTE_TIMED_OUT", "A program did not finish within its deadline"},
		{"LOW_MEMORY", "Less than 5% of the VM's memory is free"},
	})
	d.sim.addSymptom(n, d.random.IntN(n.shape.workers), symptom[0], symptom[1])
	d.sim.after(45*time.Minute, n.clearSymptoms)
}

func (d *demo) showUnhealthy() {
	n := d.pickHealthyNode(false)
	if n == nil {
		return
	}
	const unhealthy = "TIMEOUT"
	n.setHealth(unhealthy, "The TPU did not respond to health checks")
	d.sim.after(20*time.Minute, func() {
		if n.health == unhealthy {
			n.setHealth(healthy, "")
		}
	})
}

func (d *demo) showMaintenance() {
	if n := d.pickHealthyNode(false); n != nil {
		d.sim.scheduleMaintenance(n, 5*time.Hour)
	}
}
