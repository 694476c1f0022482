package store

import (
	"cmp"
	"context"
	"errors"

	"tpuboard/internal/fleet"
)

func claimantOf(ctx context.Context, q querier, r *fleet.Resource) (string, error) {
	return queryValue(ctx, q, scanValue[string], `SELECT claimed_by FROM resources WHERE key = ?`, r.Key)
}

// claimForCreator gives what a create made to its actor, and what a requeue made to whoever had the original.
func (t *tx) claimForCreator(ctx context.Context, r *fleet.Resource, creator *fleet.Action) error {
	if creator.Verb == fleet.Create {
		return t.exec(ctx, `UPDATE resource_rows SET claimed_by = ? WHERE key = ?`, creator.Actor, r.Key)
	}
	return t.exec(ctx, `UPDATE resource_rows SET claimed_by = coalesce((SELECT claimed_by FROM resources WHERE `+hasName+` AND create_time = +?), '') WHERE key = +?`,
		prefixOf(creator.Target), creator.Target.ID, at(creator.CreateTime), r.Key)
}

// claimForOwner records that an admin gave a lineage's latest incarnation to its owner. Earlier ones are not theirs by that.
func (t *tx) claimForOwner(ctx context.Context, key int64) error {
	return errors.Join(
		t.exec(ctx, `UPDATE lineages SET assigned = owner != '' WHERE key = ?`, key),
		t.exec(ctx, `
			UPDATE resource_rows SET claimed_by = l.owner FROM lineages l WHERE l.key = ?1 AND lineage = ?1
			AND (deleted_at = 0 OR resource_rows.key = (SELECT max(key) FROM resources WHERE lineage = ?1 AND (place, id) = (l.place, l.id)))`, key))
}

// ConfirmOwner assigns a lineage's latest incarnation to the owner that it has from its name.
func (s *Store) ConfirmOwner(ctx context.Context, key int64, entry fleet.AuditEntry) error {
	return s.write(ctx, func(t *tx) error { return errors.Join(t.claimForOwner(ctx, key), t.addAuditEntry(ctx, entry)) })
}

// ProvenOwner is whose this very incarnation is: they created it here, an admin assigned it, or a rule or the audit log names them.
// It is empty for one whose owner only had the name before. A member goes by the incarnation that it is part of.
func (s *Store) ProvenOwner(ctx context.Context, r *fleet.Resource) (string, error) {
	proof := r
	if !r.Standalone() {
		proof = new(*r)
		proof.Creator = nil // it only has that of the parent that was known when it was first seen
		parent, err := findOne(ctx, s.reader, scanRow,
			selectRows+`WHERE r.key = (SELECT max(key) FROM resource_rows WHERE `+hasName+` AND (create_time <= ?3 OR ?3 = 0 AND deleted_at = 0))`,
			prefixOf(r.PartOf), r.PartOf.ID, at(r.CreateTime))
		if IgnoreNotFound(err) != nil {
			return "", err
		}
		if err == nil && s.isMemberOf(r, parent.Resource) {
			proof = parent.Resource
			if parent.endedBefore(r) {
				proof.Creator = nil
			}
		}
	}
	claimant, err := claimantOf(ctx, s.reader, proof)
	return cmp.Or(claimant, s.Policy().NamedByRule(proof)), err
}

// isMemberOf is false for a member of a later incarnation of the parent's name, which has not been read yet.
func (s *Store) isMemberOf(member, parent *fleet.Resource) bool {
	if parent.Deleted() && parent.DeletedAt.Before(member.CreateTime) {
		return false
	}
	if action := parent.Labels[fleet.ActionLabel]; action != "" {
		return member.Labels[fleet.ActionLabel] == action
	}
	withParent := *member
	withParent.Creator = parent.Creator
	named := s.Policy().NamedByRule(&withParent)
	return named == "" || named == s.Policy().NamedByRule(parent)
}
