package compute

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tpuboard/internal/fleet"
)

// patience is how long a read waits for what only explains a state, so that one hanging zone does not turn the others stale.
const patience = 10 * time.Second

// survey is one read, of a project or of one resource. It starts from groups and VMs, and gathers what their states depend on.
type survey struct {
	*Client
	project string
	memory  *memory
	known   func(fleet.Collection, uint64) bool

	groups []*listedGroup
	vms    []*listedVM
	// failed are the places in which something could not be read that its groups or VMs depend on.
	failed map[string]*fleet.Error
}

func (c *Client) newSurvey(project string) *survey {
	return &survey{
		Client: c, project: project, memory: c.memoryOf(project), failed: map[string]*fleet.Error{},
		known: func(fleet.Collection, uint64) bool { return false },
	}
}

// complete takes two round trips at most, and none when nothing has changed. groupsUnknown reports where a group may exist that the survey lacks.
func (s *survey) complete(ctx context.Context, groupsUnknown func(location string) bool) {
	var templateFailures, policyFailures map[*listedGroup]error
	var reads sync.WaitGroup
	reads.Go(func() { templateFailures = s.readParts(ctx, templates) })
	reads.Go(func() { policyFailures = s.readParts(ctx, policies) })
	s.checkMembership(ctx, groupsUnknown)
	reads.Wait()
	for _, failures := range []map[*listedGroup]error{templateFailures, policyFailures} {
		for g, err := range failures {
			s.failed[g.name.Zone] = fleet.AsError(err)
		}
	}
	s.joinMembers()
	s.groups = slices.DeleteFunc(s.groups, func(g *listedGroup) bool { return !g.hasTPUs() || s.failed[g.name.Zone] != nil })

	// Resize requests are read beside the operations, and change the groups only once both are in.
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var growing []*listedGroup
	for _, g := range s.groups {
		s.memory.noteRun(g)
		if g.mayHaveResizeRequest() {
			growing = append(growing, g)
		}
	}
	resizes := make([][]resizeRequest, len(growing))
	for i, g := range growing {
		reads.Go(func() { resizes[i] = s.readResizeRequests(ctx, g) })
	}
	s.findCauses(ctx)
	reads.Wait()
	for i, g := range growing {
		g.resizes = resizes[i]
	}
}

func (s *survey) groupsByName() map[fleet.Name]*listedGroup {
	groups := make(map[fleet.Name]*listedGroup, len(s.groups))
	for _, g := range s.groups {
		groups[g.name] = g
	}
	return groups
}

func (s *survey) checkMembership(ctx context.Context, groupsUnknown func(location string) bool) {
	groups, claims := s.groupsByName(), s.claims()
	maps.DeleteFunc(claims, func(name fleet.Name, claimants []*listedVM) bool {
		return groups[name] == nil && groupsUnknown(name.Zone) || !mayHaveStrays(groups[name], claimants)
	})
	var mu sync.Mutex
	_ = sideBySide(slices.Collect(maps.Keys(claims)), func(name fleet.Name) error {
		err := s.findStrays(ctx, name, groups[name], claims[name])
		if err != nil {
			mu.Lock()
			defer mu.Unlock()
			s.failed[name.Zone], s.failed[claims[name][0].name.Zone] = fleet.AsError(err), fleet.AsError(err)
		}
		return err
	})
}

// joinMembers gives each group its VMs, by name. That order is not their rank, which the API does not tell.
func (s *survey) joinMembers() {
	claims := s.claims()
	for _, g := range s.groups {
		g.members = slices.DeleteFunc(claims[g.name], func(v *listedVM) bool { return v.created.Before(g.created) })
		slices.SortFunc(g.members, func(a, b *listedVM) int { return strings.Compare(a.Name, b.Name) })
		for _, v := range g.members {
			v.group = g
		}
	}
}

// sideBySide visits every item, and returns the first failure.
func sideBySide[T any](items []T, visit func(T) error) error {
	var calls errgroup.Group
	calls.SetLimit(callsAtOnce)
	for _, item := range items {
		calls.Go(func() error { return visit(item) })
	}
	return calls.Wait()
}
