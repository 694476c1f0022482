package compute

import (
	"context"
	"net/http"
	"slices"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/jsonscan"
)

// Get reads a VM or a group as a poll would. One that has the name but no TPUs is not found.
func (c *Client) Get(ctx context.Context, name fleet.Name) (fleet.Observation, error) {
	s := c.newSurvey(name.Project)
	if name.Collection == fleet.Groups {
		g, err := s.surveyGroup(ctx, name)
		if err != nil {
			return fleet.Observation{}, err
		}
		return g.observe(s.known)
	}
	v, err := s.getVM(ctx, name)
	if err != nil {
		return fleet.Observation{}, err
	}
	s.vms = []*listedVM{v}
	s.memory.filter.doubt()
	s.findCauses(ctx)
	return s.observeVM(v), nil
}

// withoutTPUs is as good as a 404: what tpuboard knew under the name is gone, and an action must leave the newcomer alone.
func withoutTPUs(name fleet.Name) error {
	return fleet.Errorf(fleet.NotFound, "The %s %s has no TPUs.", name.Collection.Noun(), name.ID)
}

func (s *survey) getVM(ctx context.Context, name fleet.Name) (*listedVM, error) {
	reply, err := s.send(ctx, http.MethodGet, pathOf(name), nil, nil)
	if err != nil {
		return nil, err
	}
	v, err := decodeVM(s.project, reply.Body, jsonscan.Digest(reply.Body))
	if err != nil {
		return nil, err
	}
	if !computespec.IsTPUMachine(v.MachineType) {
		return nil, withoutTPUs(name)
	}
	document, err := withoutManagersMetadata(reply.Body, v.facts.Managed())
	return &listedVM{vm: v, document: document}, err
}

func (s *survey) surveyGroup(ctx context.Context, name fleet.Name) (*listedGroup, error) {
	reply, err := s.send(ctx, http.MethodGet, pathOf(name), nil, nil)
	if err != nil {
		return nil, err
	}
	g, err := decodeGroup(s.project, reply.Body)
	if err != nil {
		return nil, err
	}
	s.groups = []*listedGroup{g}
	counts := g.count()
	if err := s.takeClaimants(ctx, name, counts.total() > counts.queued); err != nil {
		return nil, err
	}
	s.complete(ctx, func(string) bool { return false })
	switch {
	case s.failed[name.Zone] != nil:
		return nil, s.failed[name.Zone]
	case len(s.groups) == 0:
		return nil, withoutTPUs(name)
	}
	return g, nil
}

// takeClaimants lists the VMs that name a group as their maker. It fails if some may be missing.
func (s *survey) takeClaimants(ctx context.Context, name fleet.Name, hasVMs bool) error {
	zone := name.Zone
	if !fleet.ValidZone(zone) {
		zone = fleet.AllZones
	}
	list, err := s.listVMs(ctx, zone)
	if err == nil && hasVMs && list.filtered && len(list.vms) == 0 && !s.memory.filter.update(nil).proven {
		list, err = s.listVMsFiltered(ctx, zone, false)
	}
	if err != nil {
		return err
	}
	s.vms = slices.DeleteFunc(list.vms, func(v *listedVM) bool { return v.madeBy != name })
	s.leaveOutUnreachable(coverage{}, list.coverage)
	if failure := s.failed[name.Zone]; failure != nil {
		return failure
	}
	return nil
}

// Members asks Google for a group's VMs, which may outlast it. A VM has none.
func (c *Client) Members(ctx context.Context, name fleet.Name) (members []fleet.Observation, err error) {
	if name.Collection != fleet.Groups {
		return nil, nil
	}
	s := c.newSurvey(name.Project)
	g, err := s.surveyGroup(ctx, name)
	if fleet.IsGone(err) {
		s = c.newSurvey(name.Project)
		err = s.takeClaimants(ctx, name, false)
	}
	if err != nil {
		return nil, err
	}
	for _, v := range s.vms {
		if seen := s.observeVM(v); seen.Facts.PartOf == name && v.group == g {
			members = append(members, seen)
		}
	}
	return members, nil
}

// Listed reports whether the list of its zone or region has the name.
func (c *Client) Listed(ctx context.Context, name fleet.Name) (bool, error) {
	s := c.newSurvey(name.Project)
	if name.Collection == fleet.Instances {
		list, err := s.listVMs(ctx, name.Zone)
		return slices.ContainsFunc(list.vms, func(v *listedVM) bool { return v.name == name }), err
	}
	groups, err := listAll[group](ctx, c, scopePath(name.Project, name.Zone)+"/"+string(fleet.Groups), nil)
	return slices.ContainsFunc(groups, func(g group) bool { return g.Name == name.ID }), err
}
