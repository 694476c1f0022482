package compute

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"tpuboard/internal/fleet"
)

// partItems make a part of a list, which is one transaction of a first read.
const partItems = 200

// Read lists the whole project even for one zone, as that takes no more calls. Its collections fail together, since neither can be judged alone.
func (c *Client) Read(ctx context.Context, poll fleet.Poll) map[fleet.Collection]error {
	err := c.read(ctx, poll)
	return map[fleet.Collection]error{fleet.Groups: err, fleet.Instances: err}
}

func (c *Client) read(ctx context.Context, poll fleet.Poll) error {
	s := c.newSurvey(poll.Project)
	s.known = poll.Known
	if !s.memory.filter.update(nil).started {
		s.memory.recallRuns(poll.Stored())
	}
	var ofGroups coverage
	var groupsErr error
	var beside sync.WaitGroup
	beside.Go(func() { ofGroups, groupsErr = s.listGroups(ctx) })
	vms, vmsErr := s.pollVMs(ctx)
	beside.Wait()
	if err := cmp.Or(vmsErr, groupsErr); err != nil {
		return err
	}
	s.vms = vms.vms
	s.leaveOutUnreachable(ofGroups, vms.coverage)
	s.complete(ctx, func(location string) bool { return s.failed[location] != nil })
	for _, failure := range s.failed {
		if failure.Kind == fleet.RateLimit { // it is the project's, and slows the polling
			return failure
		}
	}
	if slices.ContainsFunc(s.groups, func(g *listedGroup) bool { return g.count().up > 0 && len(g.members) == 0 }) {
		s.memory.filter.doubt()
	}
	if len(s.failed) == 0 {
		s.memory.sweep()
	}
	return s.report(poll, fleet.Listing{Unreachable: vms.unreachable, Failed: s.failed, Simulated: vms.simulated})
}

func (s *survey) listGroups(ctx context.Context) (coverage, error) {
	return s.eachListed(ctx, listRequest{project: s.project, zone: fleet.AllZones, collection: string(fleet.Groups)}, func(document []byte, _ uint64) error {
		g, err := decodeGroup(s.project, document)
		if err == nil {
			s.groups = append(s.groups, g)
		}
		return err
	})
}

// leaveOutUnreachable drops what lies in a place that either list lacks, and each regional group whose VMs may lie in one.
func (s *survey) leaveOutUnreachable(ofGroups, ofVMs coverage) {
	lack := func(location, place string) {
		s.failed[location] = &fleet.Error{Kind: fleet.Unavailable, Subkind: fleet.ZoneUnreachable, Upstream: true, Message: "Google listed " + place + " as unreachable."}
	}
	for _, place := range slices.Concat(ofGroups.unreachable, ofVMs.unreachable) {
		if place != "global" {
			lack(place, place)
		}
	}
	s.vms = slices.DeleteFunc(s.vms, func(v *listedVM) bool { return s.failed[v.name.Zone] != nil || ofVMs.lacks(v.name.Zone) })
	claims := s.claims()
	s.groups = slices.DeleteFunc(s.groups, func(g *listedGroup) bool {
		if s.failed[g.name.Zone] == nil && ofVMs.lacks(g.name.Zone) {
			lack(g.name.Zone, fleet.Region(g.name.Zone))
		}
		if zone := s.unreachableZoneOf(g, len(claims[g.name])); zone != "" {
			lack(g.name.Zone, zone)
		}
		return s.failed[g.name.Zone] != nil
	})
}

// unreachableZoneOf names a zone that did not answer, and that may hold VMs of a regional group of TPUs.
func (s *survey) unreachableZoneOf(g *listedGroup, listedVMs int) string {
	template := s.memory.parts.get(partKey{g.ID, linkPath(g.templateLink())})
	ofOtherVMs := template != nil && template.machineType == "" && template.refusal == nil
	if g.Zone != "" || ofOtherVMs || listedVMs > 0 && listedVMs >= g.TargetSize {
		return ""
	}
	for zone := range s.failed {
		if fleet.Region(zone) == g.name.Zone && g.mayUse(zone) {
			return zone
		}
	}
	return ""
}

func (g group) mayUse(zone string) bool {
	for _, allowed := range g.DistributionPolicy.Zones {
		if fleet.LastSegment(allowed.Zone) == zone {
			return true
		}
	}
	return len(g.DistributionPolicy.Zones) == 0
}

// report passes on what the store does not know, groups first so that their members find them.
func (s *survey) report(poll fleet.Poll, outline fleet.Listing) error {
	wanted := func(name fleet.Name) bool {
		return s.failed[name.Zone] == nil && (poll.Zone == fleet.AllZones || poll.Zone == name.Zone)
	}
	var groups, vms []fleet.Observation
	for _, g := range s.groups {
		seen, err := g.observe(s.known)
		if err != nil {
			return err
		}
		if seen.Document != nil && wanted(seen.Name) {
			groups = append(groups, seen)
		}
	}
	for _, v := range s.vms {
		if seen := s.observeVM(v); seen.Document != nil && wanted(seen.Name) && !s.known(fleet.Instances, seen.Digest) {
			vms = append(vms, seen)
		}
	}
	if err := visitParts(poll, fleet.Groups, outline, groups); err != nil {
		return err
	}
	return visitParts(poll, fleet.Instances, outline, vms)
}

func visitParts(poll fleet.Poll, collection fleet.Collection, outline fleet.Listing, items []fleet.Observation) error {
	for part := range slices.Chunk(items, partItems) {
		if err := poll.Visit(collection, fleet.Listing{Items: part, Simulated: outline.Simulated}); err != nil {
			return err
		}
	}
	return poll.Visit(collection, outline)
}

// List reads one collection of a zone or a region, or of fleet.AllZones, whole.
func (c *Client) List(ctx context.Context, project, zone string, collection fleet.Collection) (whole fleet.Listing, err error) {
	err = c.read(ctx, fleet.Poll{
		Project: project, Zone: zone,
		Known:  func(fleet.Collection, uint64) bool { return false },
		Stored: func() []*fleet.Resource { return nil },
		Visit: func(visited fleet.Collection, part fleet.Listing) error {
			if visited == collection {
				part.Items = append(whole.Items, part.Items...)
				whole = part
			}
			return nil
		},
	})
	return whole, err
}
