package compute

import (
	"context"
	"fmt"
	"net/http"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// claims returns the VMs that name each group as their maker, and are not known to have left it.
func (s *survey) claims() map[fleet.Name][]*listedVM {
	claims := map[fleet.Name][]*listedVM{}
	for _, v := range s.vms {
		if v.madeBy != (fleet.Name{}) && !s.memory.strays.get(v.ID) {
			claims[v.madeBy] = append(claims[v.madeBy], v)
		}
	}
	return claims
}

// mayHaveStrays reports that more VMs name the group than it has room for, or that one is older than it. The group may be nil.
func mayHaveStrays(g *listedGroup, claimants []*listedVM) bool {
	staying, up := 0, 0
	for _, v := range claimants {
		if g != nil && v.created.Before(g.created) {
			return true
		}
		staying += fleet.CountTrue(!v.leaving())
		up += fleet.CountTrue(v.Status == running)
	}
	if g == nil {
		return staying > 0
	}
	statuses := g.Status.CurrentInstanceStatuses
	return staying > g.TargetSize+g.CurrentActions.Deleting || len(statuses) > 0 && up > statuses["running"]
}

// findStrays asks the group for its members, once for each set of claims.
func (s *survey) findStrays(ctx context.Context, name fleet.Name, g *listedGroup, claimants []*listedVM) error {
	var claimed uint64
	for _, v := range claimants {
		claimed += digestOf(0, v.ID)
	}
	q := question{"members", name.String(), fmt.Sprint(claimed)}
	if g != nil {
		q.circumstances += fmt.Sprint(" ", g.ID, " ", g.TargetSize, g.Status.CurrentInstanceStatuses)
	}
	if s.memory.answered(q) {
		return nil
	}
	members, err := s.managedInstances(ctx, name)
	switch {
	case fleet.IsTransient(err):
		return err
	case err != nil && !fleet.IsGone(err): // without the permission, created-by is the best that there is
		s.memory.noteAnswer(q)
		return nil
	}
	err = sideBySide(claimants, func(v *listedVM) error {
		if members[v.name] || v.leaving() {
			return nil
		}
		return s.confirmStray(ctx, v)
	})
	if err == nil {
		s.memory.noteAnswer(q)
	}
	return err
}

// confirmStray looks at the VM again, as one that its group has deleted since the list is no stray.
func (s *survey) confirmStray(ctx context.Context, v *listedVM) error {
	now, err := s.getVM(ctx, v.name)
	if fleet.IsTransient(err) {
		return err
	}
	if err == nil && now.ID == v.ID && !now.leaving() {
		s.memory.strays.put(v.ID, true)
		v.vm, v.document = now.vm, now.document
	}
	return nil
}

func (s *survey) managedInstances(ctx context.Context, name fleet.Name) (map[fleet.Name]bool, error) {
	members := map[fleet.Name]bool{}
	err := s.caller.EachPage(ctx, s.pager(http.MethodPost, pathOf(name)+"/listManagedInstances", nil), func(reply client.Reply) (string, error) {
		page, err := client.Decode[struct {
			ManagedInstances []managedInstance `json:"managedInstances"`
			NextPageToken    string            `json:"nextPageToken"`
		}](reply.Body)
		for _, member := range page.ManagedInstances {
			members[nameOfLink(name.Project, member.Instance)] = true
		}
		return page.NextPageToken, err
	})
	return members, err
}
