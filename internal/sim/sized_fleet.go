package sim

import (
	"fmt"
	"strconv"
	"time"
)

// PopulateSized spreads a number of requests over the projects sim-project-1 to sim-project-N.
// Three in five are ACTIVE, with one node each, a tenth of those are idle, and nothing changes by itself.
func (s *Sim) PopulateSized(projects, requests int) {
	s.lock()
	defer s.mu.Unlock()
	if projects < 1 {
		return
	}
	project := func(i int) string { return "sim-project-" + strconv.Itoa(i%projects+1) }
	for i := range projects {
		s.ensureProject(project(i))
	}
	places := []struct{ zone, prefix string }{
		{"us-east5-a", "v5p"}, {"us-east5-b", "v6e"}, {"us-east1-d", "v6e"}, {"us-central1-a", "v5litepod"},
		{"us-central2-b", "v4"}, {"us-west4-a", "v5litepod"}, {"europe-west4-a", "v6e"}, {"europe-west4-b", "v5p"},
	}
	states := []string{
		stateActive, stateWaiting, stateActive, stateSuspended, stateActive,
		stateActive, stateWaiting, stateActive, stateFailed, stateActive,
	}
	random := newRand(s.seed, 1)
	for i := range requests {
		at, owner := pick(random, places), pick(random, []string{"vision", "nlp", "rl", "speech", "infra"})
		st := s.ensureSite(project(i), at.zone)
		id := fmt.Sprintf("%s-%s-%06d", owner, pick(random, []string{"train", "eval", "sweep", "tune"}), i)
		if st.requests.get(id) != nil || st.nodes.get(id) != nil {
			continue
		}
		seed := Seed{
			Type:     at.prefix + pick(random, []string{"-8", "-8", "-8", "-16", "-16", "-32", "-64"}),
			Tier:     string(pick(random, []tier{tierSpot, tierSpot, tierOnDemand})),
			State:    states[(i/projects+i%projects)%len(states)],
			Labels:   map[string]string{"owner": owner},
			Creator:  teamAddress(owner),
			Metadata: s.scripts.metadata(i / projects),
			Age:      time.Duration(1+random.IntN(14*24*60)) * time.Minute,
		}
		r := s.seedRequest(st, id, seed)
		r.held = true
		s.place(r, seed)
		if r.state == stateActive {
			s.idleOneInTen(r.name(), i)
		}
	}
}
