package sim

import (
	"fmt"
	"strings"
	"time"
)

// turnoverPause is how long a request stays SUSPENDED, and its replacement waits. It is long enough for a poll to see both.
const turnoverPause = 15 * time.Second

// turnover keeps ending spot requests and replacing them.
type turnover struct {
	sim  *Sim
	jobs []*request // the latest request of each
	made int
}

// EndPerMinute preempts that many of the spot requests that are now ACTIVE each minute, at even intervals. Each is then
// deleted and replaced under a new name by one that waits, runs and may be preempted in turn. A turn is skipped if none runs.
func (s *Sim) EndPerMinute(n int) {
	projects := s.Projects()
	s.lock()
	defer s.mu.Unlock()
	t := &turnover{sim: s}
	for _, id := range projects {
		for _, z := range s.zones.all() {
			for _, r := range s.projects[id].site(z).requests.all() {
				if r.tier == tierSpot && r.state == stateActive {
					t.jobs = append(t.jobs, r)
				}
			}
		}
	}
	if n <= 0 || len(t.jobs) == 0 {
		return
	}
	random, period := newRand(s.seed, 3), time.Minute/time.Duration(n)
	var turn func()
	turn = func() {
		t.endOne(random.IntN(len(t.jobs)))
		s.after(period, turn)
	}
	s.after(period, turn)
}

// endOne preempts the first job that runs, looking from the given one on.
func (t *turnover) endOne(from int) {
	s := t.sim
	for i := range t.jobs {
		job := (from + i) % len(t.jobs)
		r := t.jobs[job]
		if r.state != stateActive || r.hasPreemptedNode() {
			continue
		}
		s.preempt(r)
		s.after(s.quirks.NodesGoFirst+s.timing.Suspend+turnoverPause, func() {
			if !r.gone {
				s.logOnRequest(r, r.creator, "Delete")
				s.startDeleting(r)
			}
			s.after(s.timing.Delete, func() { t.replace(job) })
		})
		return
	}
}

func (t *turnover) replace(job int) {
	s, old := t.sim, t.jobs[job]
	var id string
	for id == "" || old.site.requests.get(id) != nil {
		t.made++
		id = fmt.Sprintf("%sr%06d", old.id[:strings.LastIndex(old.id, "-")+1], t.made)
	}
	node := old.spec.TPU.NodeSpec[0].Node
	seed := Seed{Type: old.shape.name, Tier: string(tierSpot), State: stateWaiting, Labels: node.Labels, Metadata: node.Metadata, Creator: old.creator}
	r := s.seedRequest(old.site, id, seed)
	r.held = true
	s.place(r, seed)
	t.jobs[job] = r
	s.after(turnoverPause, func() {
		r.held = false
		if r.waiting() {
			s.enqueue(r)
		}
	})
}
