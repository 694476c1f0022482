package autopilot_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

const racesInAWorld, raceRounds = 16, 60

// raceHistory is a race of any options, and what the test has seen of it.
type raceHistory struct {
	rule    *fleet.Rule
	perHour int
	// seen is the rule each time that it had another winner or round.
	seen []sighting
	// removed are the names that a person deleted at Google, and killedIn the round whose running winner was among them.
	removed  []fleet.Name
	killedIn int
}

type sighting struct {
	at     time.Time
	round  fleet.Round
	winner fleet.Name
}

func (h *raceHistory) at(moment time.Time) (last sighting) {
	for _, s := range h.seen {
		if !s.at.After(moment) {
			last = s
		}
	}
	return last
}

func TestGuarantee7NoMixedRaceLeavesMoreThanOneOrLeaks(t *testing.T) {
	for seed := range max(worlds()/4, 1) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newMixedRig(t, seed, sim.Quirks{
				IgnoreRequestID: seed%2 == 0, RefuseInOperation: seed%3 == 0, KeepRefusedCreate: seed%4 == 1, DeleteNeedsSecond: seed%7 < 2,
				HiddenAfterCreate: time.Duration(seed%3) * 20 * time.Second, CreateNeverDone: seed%5 == 1, NodesGoFirst: time.Duration(seed%4/2) * 3 * time.Minute,
			})
			histories := r.beginRaces()
			for range raceRounds {
				r.raceRound(histories)
			}
			r.pause(false)
			for _, h := range histories {
				for _, o := range h.rule.Race.Options {
					r.reachable(o.Target, true)
				}
			}
			for i := range 20 {
				r.pass(1, 8*time.Minute)
				r.watchRaces(histories)
				for _, h := range histories {
					if i == 6 && h.rule.Race.Again.On() {
						must(t, r.pilot.Stop(t.Context(), h.rule.ID, author))
					}
				}
			}
			racedAgain, wonInCompute := 0, 0
			for _, h := range histories {
				r.judgeChanges(h)
				r.judgeLeftovers(h)
				racedAgain += h.rule.Race.Round.Number - 1
				wonInCompute += fleet.CountTrue(slices.ContainsFunc(h.seen, func(s sighting) bool { return s.winner.Source() == fleet.ComputeSource }))
			}
			if racedAgain == 0 || wonInCompute == 0 {
				t.Errorf("%d rounds began again and %d races were won in Compute Engine, so this world tried little", racedAgain, wonInCompute)
			}
		})
	}
}

func (r *rig) beginRaces() (histories []*raceHistory) {
	races := make([]fleet.Race, racesInAWorld)
	for i := range races {
		for n := range 1 + r.random.IntN(3) + i%2 {
			kind := []func(zone, id string) fleet.Name{named, named, sliceNamed, vmNamed}[r.random.IntN(4)]
			target := kind(fmt.Sprintf("us-east%d-%c", i, "ab"[r.random.IntN(2)]), fmt.Sprintf("run%d-%d", i, n))
			if r.chance(40) {
				target = elsewhere(target)
			}
			r.stock(target, r.chance(50) && i%4 != 1)
			next := option(target, time.Duration(r.random.IntN(3)*min(n, 1))*7*time.Minute)
			if n == 0 && i%4 == 1 {
				_, err := r.runner.Submit(r.t.Context(), fleet.Intent{Verb: fleet.Create, Target: target, Spec: next.Spec, Actor: author})
				must(r.t, err)
				next = adopted(target)
			}
			races[i].Options = append(races[i].Options, next)
		}
	}
	r.pass(6, 15*time.Second)
	for i, race := range races {
		race.Deadline = r.now().Add(time.Duration(20+r.random.IntN(40)) * time.Minute)
		if i%3 != 0 {
			race.Again = autopilot.DefaultAgain(r.now())
			race.Again.PerHour = 1 + r.random.IntN(3)
		}
		if i%5 == 2 {
			race.LeaseUntil = r.now().Add(time.Duration(90+r.random.IntN(400)) * time.Minute)
		}
		rule, err := r.tryRace(author, race)
		must(r.t, err)
		histories = append(histories, &raceHistory{rule: rule, perHour: race.Again.PerHour, seen: []sighting{{r.now(), rule.Race.Round, fleet.Name{}}}})
	}
	return histories
}

func (r *rig) raceRound(histories []*raceHistory) {
	move := func() { r.move(r.disturbAnyCall) }
	steps := []func(){r.read, func() { r.decide(); r.watchRaces(histories) }, move, move, move, func() {
		for _, h := range histories {
			r.disturbRace(h)
		}
	}}
	r.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	for _, step := range steps {
		if r.chance(2) {
			r.restart()
		}
		if r.chance(90) {
			step()
		}
		r.cloud.Advance(time.Second + time.Duration(r.random.ExpFloat64()*float64(20*time.Second)))
	}
	if r.chance(8) {
		r.pause(r.chance(30))
	}
}

func (r *rig) watchRaces(histories []*raceHistory) {
	for _, h := range histories {
		h.rule = r.current(h.rule)
		if race, last := h.rule.Race, h.seen[len(h.seen)-1]; race.Winner != last.winner || race.Round.Number != last.round.Number {
			h.seen = append(h.seen, sighting{r.now(), race.Round, race.Winner})
		}
	}
}

func (r *rig) disturbAnyCall(action *fleet.Action) func() {
	if action.Target.IsRequest() {
		return r.disturbCall(action)
	}
	if !r.chance(20) {
		return func() {}
	}
	faults := []sim.Fault{{Drop: true}, {After: true, Drop: true}, {After: true, Error: sim.Unavailable()}, {Error: sim.Unavailable()}}
	fault := faults[r.random.IntN(len(faults))]
	if r.chance(70) { // otherwise the read before the call takes it
		kinds := []string{"instances", "instanceGroupManagers", "regionInstanceTemplates", "resourcePolicies"}
		fault.Method = "compute." + kinds[r.random.IntN(len(kinds))] + "." + []string{"insert", "delete"}[fleet.CountTrue(action.Step.Deletes())]
	}
	return r.cloud.Inject(fault)
}

func (r *rig) reachable(name fleet.Name, up bool) {
	if name.IsRequest() {
		r.cloud.SetUnreachable(name.Project, name.Zone, !up)
	} else {
		r.cloud.Compute.SetUnreachable(name.Project, name.Zone, !up)
	}
}

func isUp(state string) bool { return state == "ACTIVE" || state == "RUNNING" }

// disturbRace ignores refusals: not everything can happen in every state.
func (r *rig) disturbRace(h *raceHistory) {
	race := h.rule.Race
	name := race.Options[r.random.IntN(len(race.Options))].Target
	switch roll := r.random.IntN(300); {
	case roll < 30 && race.HasWinner():
		_ = r.cloud.Preempt(race.Winner.String())
	case roll < 40:
		_ = r.cloud.Preempt(name.String())
	case roll < 44:
		_ = r.cloud.Fail(name.String(), 8, "There is no more capacity in the zone", false)
	case roll < 84:
		r.stock(name, roll%3 > 0)
	case roll < 124:
		r.reachable(name, roll > 86)
	case roll < 126:
		if name == race.Winner && isUp(r.cloud.State(name.String())) && r.entry(name) != nil && r.entry(name).Phase() == fleet.Running {
			h.killedIn = race.Round.Number
		}
		if r.cloud.Remove(name.String()) == nil {
			h.removed = append(h.removed, name)
		}
	case roll == 126:
		_ = r.pilot.Stop(r.t.Context(), h.rule.ID, author)
	}
}

// judgeChanges holds each call that reached Google to the round in which it came.
func (r *rig) judgeChanges(h *raceHistory) {
	race, began := h.rule.Race, h.seen[0].at
	for i, o := range race.Options {
		widened := i == 0 && len(r.changesTo(o.Target)) > 0 && r.changesTo(o.Target)[0].at.Before(began)
		creates := map[int]int{}
		for _, c := range r.changesTo(o.Target) {
			then := h.at(c.at)
			leaseOver := !race.LeaseUntil.IsZero() && !c.at.Before(race.LeaseUntil)
			switch {
			case c.at.Before(began):
			case c.create && c.at.Before(then.round.Began.Add(o.After)):
				r.t.Errorf("%s was requested before its delay was over", o.Target)
			case widened && then.round.Number == 1 && (c.create || then.winner == fleet.Name{}):
				r.t.Errorf("%s lost its place in the queue, and nothing had won", o.Target)
			case c.create:
				creates[then.round.Number]++
			case o.Target == then.winner && !leaseOver:
				r.t.Errorf("%s was deleted while %s, and was the winner", o.Target, c.before)
			}
		}
		for round, count := range creates {
			if count > 1 && !slices.Contains(h.removed, o.Target) {
				r.t.Errorf("%s was created %d times in round %d", o.Target, count, round)
			}
		}
	}
	if h.killedIn > 0 && race.Round.Number > h.killedIn {
		r.t.Errorf("%s raced again after a person deleted its winner", race.RequestID)
	}
	perHour, restarts := h.perHour, race.Round.Restarts
	for i := perHour; i < len(restarts); i++ {
		if restarts[i-perHour].Sub(restarts[i]) < time.Hour {
			r.t.Errorf("%s went past %d rounds an hour: %v", race.RequestID, perHour, restarts)
		}
	}
}

func (r *rig) judgeLeftovers(h *raceHistory) {
	race := h.rule.Race
	if h.rule.InForce() {
		r.t.Errorf("%s is still %s: %s", race.RequestID, h.rule.Status, h.rule.Next)
	}
	for _, o := range race.Options {
		state := r.cloud.State(o.Target.String())
		switch {
		case o.Spared && h.rule.Reason != fleet.ReasonLoserLeft:
			r.t.Errorf("%s was left in silence: %s", o.Target, h.rule.Next)
		case o.Target == race.Winner && isUp(state) && !race.LeaseUntil.IsZero() && r.entry(o.Target).Lease == nil:
			r.t.Errorf("%s runs without the race's lease", o.Target)
		case state != "" && o.Target != race.Winner && !o.Spared && (!o.Adopted || race.HasWinner()):
			r.t.Errorf("%s leaked, as %s. %s", o.Target, state, h.rule.Next)
		}
		// A slice has one template and one policy. Those of one that a person deleted at Google stay until its name is used again.
		parts := slices.DeleteFunc(r.cloud.Compute.Left(o.Target.Project), func(name string) bool {
			warned := strings.Contains(strings.Join(race.Warnings, " "), path.Base(name))
			return warned || strings.Contains(name, "/instances/") || !strings.HasPrefix(path.Base(name), o.Target.ID+"-")
		})
		if len(parts) > 2*fleet.CountTrue(state != "" || slices.Contains(h.removed, o.Target)) {
			r.t.Errorf("%s, which is %q, leaked %v", o.Target, state, parts)
		}
	}
}
