package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// ownerFilter is a deletedFilter that can tell owners and creators, and nothing else yet.
func (s *Store) ownerFilter(ctx context.Context, q querier) (*deletedFilter, error) {
	callers, err := allCallers(ctx, q)
	return &deletedFilter{policy: s.Policy(), projects: s.Scope().Projects, callers: callers}, err
}

// createdBy is met where the creator passes a test. deleted_index lacks it, so it is read only if some caller does.
func (f *deletedFilter) createdBy(test func(*fleet.Caller) bool) string {
	var keys []int64
	for key, caller := range f.callers {
		if test(caller) {
			keys = append(keys, key)
		}
	}
	return f.oneOf(`(SELECT creator FROM resource_rows WHERE key = n.resource)`, keys)
}

// createdByOwner follows Policy.CreatorOwns, for the people who are wanted.
func (f *deletedFilter) createdByOwner(wanted func(person string) bool) string {
	var ways []string
	for _, project := range f.projects {
		if made := f.createdBy(func(c *fleet.Caller) bool { return wanted(c.Name) && f.policy.CreatorOwns(c, project) }); made != "false" {
			ways = append(ways, `+n.place IN (SELECT key FROM places WHERE prefix GLOB `+f.arg(fleet.Location(project, "*"))+`) AND `+made)
		}
	}
	if len(ways) == 0 {
		return "false"
	}
	return anyOf(ways...)
}
