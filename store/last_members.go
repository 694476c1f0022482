package store

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// LastMembers are the machines of this very incarnation in order of name: those that exist, and the last of those that it has lost.
func (s *Store) LastMembers(ctx context.Context, e *fleet.Entry) (members []*fleet.Entry, err error) {
	members = slices.Clone(e.Members())
	wanted := max(e.Shape.Members(), 1)
	if e.Name.HasWorkers() || len(members) >= wanted {
		return members, nil
	}
	gone, err := queryAll(ctx, s.reader, s.scanEntry, selectRows+`WHERE r.key IN (
		SELECT key FROM resource_rows WHERE lineage = +?3 AND NOT standalone AND deleted_at != 0 AND create_time >= +?4
		AND create_time < coalesce((SELECT min(create_time) FROM resource_rows WHERE `+hasIncarnations+` AND create_time > +?4), create_time + 1)
		ORDER BY key DESC LIMIT ?5) ORDER BY r.key DESC`, prefixOf(e.Name), e.Name.ID, e.Lineage.Key, at(e.CreateTime), 2*wanted)
	named := map[fleet.Name]bool{}
	for _, member := range members {
		named[member.Name] = true
	}
	for _, member := range gone {
		if len(members) < wanted && !named[member.Name] && member.PartOf == e.Name && s.isMemberOf(member.Resource, e.Resource) {
			members, named[member.Name] = append(members, member), true
		}
	}
	slices.SortFunc(members, func(a, b *fleet.Entry) int { return text.CompareNatural(a.Name.ID, b.Name.ID) })
	return members, err
}

// hasIncarnations is hasName for a query with numbered parameters.
const hasIncarnations = `place = (SELECT key FROM places WHERE prefix = +?1) AND id = +?2`
