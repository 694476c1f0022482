package compute

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// maxTargets is how many ids one filter names. For more, it names types of operation.
const maxTargets = 32

func operationFilter(targets []string) string {
	var terms []string
	for _, id := range targets {
		terms = append(terms, fmt.Sprintf("(targetId = %q)", id))
	}
	if len(targets) <= maxTargets {
		return strings.Join(terms, " OR ")
	}
	kinds := []string{"resize", "start", "automaticRestart"}
	for _, ending := range endings {
		kinds = append(kinds, ending.by)
	}
	return `operationType eq "(.*[.])?(` + strings.Join(kinds, "|") + `)"`
}

// inquiry is what to ask the operations of one zone or region.
type inquiry struct {
	targets   map[string]bool
	questions []question
}

type inquiries map[string]*inquiry

func (all inquiries) add(location, id string, q question) {
	if all[location] == nil {
		all[location] = &inquiry{targets: map[string]bool{}}
	}
	all[location].targets[id], all[location].questions = true, append(all[location].questions, q)
}

// openInquiries are about what has just ended or changed, and now and then about an end whose cause is still unknown.
func (s *survey) openInquiries() inquiries {
	all := inquiries{}
	wanted := func(q question, known end) bool {
		if known.settled() && s.memory.answered(q) {
			return false
		}
		return s.memory.due(q)
	}
	for _, g := range s.groups {
		if g.state().Phase() != fleet.Dead {
			continue
		}
		run := s.memory.runs.get(g.name)
		q := question{"cause", g.ID, fmt.Sprint(g.state().Word, g.TargetSize, g.CurrentActions.Deleting > 0, run[:min(len(run), 1)])}
		if wanted(q, s.memory.endOfGroup(g)) {
			all.add(g.name.Zone, g.ID, q)
			for _, v := range run {
				all.add(v.zone, v.id, q)
			}
		}
	}
	for _, v := range s.vms {
		if !v.down() || v.group != nil && v.group.topology() != "" && v.group.state().Phase() == fleet.Dead {
			continue
		}
		if q := (question{"cause", v.ID, v.Status + v.LastStartTimestamp}); wanted(q, s.memory.endOfVM(v.vm)) {
			all.add(v.name.Zone, v.ID, q)
		}
	}
	return all
}

// findCauses makes at most one list for each place. If that fails, causes stay unknown until a later poll.
func (s *survey) findCauses(ctx context.Context) {
	all := s.openInquiries()
	_ = sideBySide(slices.Collect(maps.Keys(all)), func(location string) error {
		err := s.readOperations(ctx, location, slices.Sorted(maps.Keys(all[location].targets)))
		if fleet.IsTransient(err) {
			for _, q := range all[location].questions {
				s.memory.askAgain(q)
			}
		}
		return err
	})
	for _, g := range s.groups {
		if g.state().Phase() == fleet.Dead {
			g.end = s.memory.endOfGroup(g)
		}
	}
	for _, v := range s.vms {
		if !v.down() {
			continue
		}
		v.end = s.memory.endOfVM(v.vm)
		// Google may record a slice's preemption for only one of its VMs.
		if v.end.cause == "" && v.group != nil && v.group.topology() != "" {
			v.end = v.group.end
		}
	}
}

// readOperations adds to what is remembered of the targets, as Google may since have forgotten some.
func (s *survey) readOperations(ctx context.Context, location string, targets []string) error {
	listed, err := s.listOperations(ctx, s.project, location, operationFilter(targets))
	if err != nil {
		return err
	}
	byTarget := map[string][]operation{}
	for _, o := range listed {
		byTarget[o.TargetID] = append(byTarget[o.TargetID], o)
	}
	for _, id := range targets {
		fresh := byTarget[id]
		forgotten := slices.DeleteFunc(slices.Clone(s.memory.operations.get(id)), func(old operation) bool {
			return !old.done() || slices.ContainsFunc(fresh, func(o operation) bool { return o.Name == old.Name })
		})
		s.memory.operations.put(id, append(forgotten, fresh...))
	}
	return nil
}

// Fate says why a VM has vanished: Google deletes some when it ends them, and every one whose insert fails. Only people delete groups.
func (c *Client) Fate(ctx context.Context, known *fleet.Resource) (fleet.Fate, error) {
	if known.Name.Collection != fleet.Instances {
		return fleet.Fate{}, nil
	}
	s := c.newSurvey(known.Name.Project)
	if err := s.readOperations(ctx, known.Name.Zone, []string{known.Number}); fleet.IsTransient(err) {
		return fleet.Fate{}, err
	}
	operations := s.memory.operations.get(known.Number)
	ofLastRun := sinceLastStart(operations, known.CreateTime)
	found := endOf(ofLastRun)
	if known.Standalone() {
		found = endOfLoneVM(ofLastRun)
	}
	insert := slices.IndexFunc(operations, func(o operation) bool { return o.kind() == "insert" && o.failure() != nil })
	switch {
	case found.cause == fleet.ByPerson && known.State.Cause == "":
		return fleet.Fate{}, nil
	case found.cause == "" && insert >= 0:
		return failedInsert(operations[insert].failure(), known), nil
	}
	facts := fleet.Facts{State: vmState(terminated)}
	found.applyTo(&facts)
	return fleet.Fate{State: facts.State, Initiator: found.by}, nil
}

// failedInsert takes a stockout, or an error that is new to us, at the end of a flex-start wait for its deadline, as Google documents no error for that.
func failedInsert(failure *fleet.Error, known *fleet.Resource) fleet.Fate {
	state := fleet.State{Word: failed, Stage: fleet.Ended, Cause: fleet.Failed}
	unexplained := failure.Kind == fleet.Stockout || fleet.IsUnclear(failure) && failure.Subkind != fleet.GoogleInternal
	if known.Tier == fleet.FlexStart && known.State.InQueue() && unexplained {
		state.Cause, failure.Kind, failure.Subkind = fleet.Expired, fleet.Stockout, fleet.DeadlinePassed
	}
	return fleet.Fate{State: state, Failure: failure}
}
