package autopilot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
)

// Histories run side by side in a world. Each has zones of its own, and they share only restarts, pauses and the clock.
const historiesInAWorld, rounds = 50, 30

// worlds is small under -short, since the race detector makes each of them many times slower.
func worlds() uint64 {
	if testing.Short() {
		return 2
	}
	return 30
}

const script = "echo resume"

// history is one rule, and what the outside world did to it.
type history struct {
	rule  *fleet.Rule
	names []fleet.Name
	// foreign marks the names that something else has made again, and so are not the rule's to touch.
	foreign map[fleet.Name]int
	// killed is how many changes the name had seen when a person deleted it while it was running, or -1.
	killed int
	// removals excuse a second create: Google may have forgotten the first, and it was deleted before anyone saw it.
	removals int
	// lease is one that was set beside a keep-alive, or that is the rule itself. orders also has the lease of a race.
	lease  *fleet.Rule
	orders []leaseOrder
}

func TestGuarantee7NoRandomHistoryEndsALiveRunLeaksOrOverspends(t *testing.T) {
	for seed := range worlds() {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRig(t, seed, sim.Quirks{
				IgnoreRequestID: seed%2 == 0, RefuseInOperation: seed%3 == 0, ForgetOperations: seed%5 == 0, KeepRefusedCreate: seed%4 == 1,
				DeleteNeedsSecond: seed%7 < 2, ForceSuspendsFirst: seed%4 == 2, HiddenAfterCreate: time.Duration(seed%3) * 20 * time.Second,
				DropLabels: seed%3 != 1, DeadlineAsTime: seed%2 == 1, BothNetworkFields: seed%2 == 1, CreateNeverDone: seed%5 == 1, OmitCreateTime: []int{0, 0, 7}[seed/2%3],
				NodesLinger: time.Duration(seed%2) * time.Hour, NodesGoFirst: time.Duration(seed%4/2) * 3 * time.Minute,
			})
			histories := r.beginHistories()
			for range rounds {
				r.round(histories)
			}
			r.pause(false)
			for _, h := range histories {
				for _, name := range h.names {
					r.cloud.SetUnreachable(project, name.Zone, false)
				}
			}
			r.pass(16, 12*time.Minute)
			told, leasesEnded := r.announced(), 0
			for _, h := range histories {
				h.rule = r.current(h.rule)
				if h.rule.Reason == "" {
					t.Errorf("the rule for %s gives no reason: %q", h.names[0], h.rule.Next)
				}
				if h.rule.Kind == fleet.RaceRule {
					r.judgeRace(h, told)
				} else {
					r.judgeKeepAlive(h, told)
				}
				if len(h.orders) > 0 && r.judgeLease(h) {
					leasesEnded++
				}
			}
			if leasesEnded == 0 {
				t.Error("no lease ran to its end, so this world tried little")
			}
			if len(r.changes) < historiesInAWorld {
				t.Errorf("only %d changes reached Google, so this world tried little", len(r.changes))
			}
		})
	}
}

func (r *rig) chance(percent int) bool { return r.random.IntN(100) < percent }

func (r *rig) beginHistories() (histories []*history) {
	for i := range historiesInAWorld {
		h := &history{names: []fleet.Name{named(fmt.Sprintf("us-east%d-a", i), "run")}, foreign: map[fleet.Name]int{}, killed: -1}
		histories = append(histories, h)
		if i%2 == 0 {
			r.put(h.names[0], sim.Seed{Tier: "spot", Slices: 1 + r.random.IntN(2), Metadata: map[string]string{"startup-script": script}})
			continue
		}
		for _, letter := range "bc"[:1+r.random.IntN(2)] {
			h.names = append(h.names, named(fmt.Sprintf("us-east%d-%c", i, letter), "run"))
		}
		for _, name := range h.names {
			r.cloud.SetCapacity(name.Zone, "v6e", r.random.IntN(2)*16)
		}
	}
	r.read()
	for i, h := range histories {
		var zones []string
		for _, name := range h.names {
			zones = append(zones, name.Zone)
		}
		if len(zones) > 1 {
			var leaseUntil time.Time
			if i%8 == 1 {
				leaseUntil = r.randomEnd()
				h.orders = []leaseOrder{{r.cloud.Now(), leaseUntil}}
			}
			h.rule = r.leasedRace("run", time.Duration(10+r.random.IntN(50))*time.Minute, false, leaseUntil, zones...)
			continue
		}
		if i%4 == 0 {
			r.assign(h.names[0], author)
			r.beginLease(h)
		}
		if i%8 == 4 {
			h.rule = h.lease
			continue
		}
		h.rule = r.keep(h.names[0], func(terms *fleet.KeepAlive) {
			terms.PerHour, terms.PerDay, terms.Grace = 1+r.random.IntN(2), 2+r.random.IntN(3), time.Duration(r.random.IntN(2))*time.Minute
		})
	}
	return histories
}

func (r *rig) round(histories []*history) {
	steps := []func(){r.read, r.decide, func() { r.move(r.disturbCall) }, func() { r.move(r.disturbCall) }, func() {
		for _, h := range histories {
			r.disturb(h)
			if h.lease != nil {
				r.disturbLease(h)
			}
		}
	}}
	r.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	for _, step := range steps {
		if r.chance(3) {
			r.restart()
		}
		if r.chance(90) {
			step()
		}
		r.cloud.Advance(time.Duration(r.random.ExpFloat64() * float64(40*time.Second)))
	}
	if r.chance(10) {
		r.pause(r.chance(40))
	}
}

// disturbCall loses a call or its reply, which is also what a crash just before or after it looks like.
func (r *rig) disturbCall(action *fleet.Action) func() {
	if !r.chance(30) {
		return func() {}
	}
	change := "queuedResources.create"
	if action.Step.Deletes() {
		change = "queuedResources.delete"
	}
	faults := []sim.Fault{
		{Method: change, Drop: true}, {Method: change, After: true, Drop: true}, {Method: change, After: true, Error: sim.Unavailable()},
		{Method: change, Error: sim.RateLimited()}, {Method: change, InOperation: true, Error: sim.Internal()},
		{Method: "queuedResources.create", InOperation: true, Error: sim.Stockout(action.Target.Zone)}, {Error: sim.Unavailable()},
		{Method: change, Error: sim.Aborted()}, {Method: change, InOperation: true, Error: sim.UpdateWhilePreempted()},
		{Method: "queuedResources.create", Error: sim.ComputeQuota("FIREWALLS")},
	}
	return r.cloud.Inject(faults[r.random.IntN(len(faults))])
}

// disturb ignores the simulator's refusals: not everything can happen to a request in every state.
func (r *rig) disturb(h *history) {
	name := h.names[r.random.IntN(len(h.names))]
	switch roll, full := r.random.IntN(200), name.String(); {
	case roll < 30:
		_ = r.cloud.Preempt(full)
	case roll < 36:
		_ = r.cloud.Fail(full, []int{8, 13}[roll%2], "it broke", roll == 30)
	case roll < 52:
		r.cloud.SetCapacity(name.Zone, "v6e", min(roll%4, 1)*16)
	case roll < 68:
		r.cloud.SetUnreachable(project, name.Zone, roll < 55)
	case roll < 70:
		if r.cloud.State(full) == "ACTIVE" && h.killed < 0 {
			h.killed = len(r.changesTo(name))
		}
		h.remove(r, full)
	case roll < 72:
		h.remove(r, full)
		r.put(name, sim.Seed{})
		if _, already := h.foreign[name]; !already {
			h.foreign[name] = len(r.changesTo(name))
		}
	case roll < 73 && h.rule.Kind == fleet.RaceRule:
		_ = r.pilot.Stop(r.t.Context(), h.rule.ID, author) // refused once it is won
	case roll == 73:
		_ = r.cloud.PreemptNodes(full)
	}
}

func (h *history) remove(r *rig, name string) {
	if r.cloud.Remove(name) == nil {
		h.removals++
	}
}

// judgeKeepAlive also judges a lease without one, whose terms allow no create.
func (r *rig) judgeKeepAlive(h *history, told []fleet.Announcement) {
	name, terms := h.names[0], h.rule.KeepAlive
	changes := r.changesTo(name)
	var creates []time.Time
	leaseEnded := false
	for i, c := range changes {
		_, foreign := h.foreign[name]
		switch {
		case !c.create && (c.force || c.before != "FAILED" && c.before != "SUSPENDED") && !h.leaseAllows(c, told) && (!leaseEnded || c.before == "ACTIVE"):
			r.t.Errorf("%s was deleted while %s, with force %v", name, c.before, c.force)
		case !c.create && foreign && i >= h.foreign[name]:
			r.t.Errorf("%s was deleted after something else had made it", name)
		case c.create && h.killed >= 0 && i >= h.killed && !foreign:
			r.t.Errorf("%s was brought back after a person deleted it", name)
		case c.create && (leaseEnded || h.rule.Kind == fleet.LeaseRule):
			r.t.Errorf("%s was brought back, without a keep-alive or after its lease", name)
		case c.create && !strings.Contains(c.body, script):
			r.t.Errorf("%s was made again without its startup script", name)
		case c.create:
			creates = append(creates, c.at)
		case c.force:
			leaseEnded = true // what is left of it may take a second delete
		}
	}
	for i, at := range creates {
		if i >= terms.PerHour && at.Sub(creates[i-terms.PerHour]) < time.Hour || i >= terms.PerDay && at.Sub(creates[i-terms.PerDay]) < text.Day {
			r.t.Errorf("%s went past %d an hour or %d a day: %v", name, terms.PerHour, terms.PerDay, creates)
		}
	}
	alive := !slices.Contains([]string{"", "FAILED", "SUSPENDED"}, r.cloud.State(name.String()))
	excused := slices.Contains([]fleet.RuleReason{fleet.ReasonHourBudget, fleet.ReasonDayBudget, fleet.ReasonNodesRemain, fleet.ReasonRequeuing}, h.rule.Reason)
	if h.rule.Kind == fleet.KeepAliveRule && h.rule.InForce() && !alive && !excused {
		r.t.Errorf("%s is %q, and its rule says %q", name, r.cloud.State(name.String()), h.rule.Next)
	}
}

func (r *rig) judgeRace(h *history, told []fleet.Announcement) {
	if h.rule.InForce() {
		r.t.Errorf("the race of %s is still %s: %s", h.names[0], h.rule.Status, h.rule.Next)
	}
	if slices.ContainsFunc(h.rule.Race.Options, func(o fleet.RaceOption) bool { return o.Spared }) && h.rule.Reason != fleet.ReasonLoserLeft {
		r.t.Errorf("the race of %s left a loser without saying so: %s", h.names[0], h.rule.Next)
	}
	for _, name := range h.names {
		since, foreign := h.foreign[name]
		creates, won := 0, name == h.rule.Race.Winner
		for i, c := range r.changesTo(name) {
			if c.create {
				creates, foreign = creates+1, foreign && i < since // ours, made after the other one had gone
			} else if won && !h.leaseAllows(c, told) && (len(h.orders) == 0 || c.before == "ACTIVE") || foreign && i >= since {
				r.t.Errorf("%s was deleted while %s, and was no loser", name, c.before)
			}
		}
		if _, touched := h.foreign[name]; !won && !touched && !h.rule.Race.Option(name).Spared && r.cloud.State(name.String()) != "" {
			r.t.Errorf("%s leaked, as %s", name, r.cloud.State(name.String()))
		}
		if creates > 1+h.removals {
			r.t.Errorf("%s was created %d times", name, creates)
		}
	}
}
