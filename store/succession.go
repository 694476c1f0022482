package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// succession decides whether a resource carries on the latest lineage of its name.
type succession struct {
	*tx
	resource *fleet.Resource
	lineage  fleet.Lineage
	// previous is the lineage's incarnation before this one. It is nil if there is none.
	previous *fleet.Resource
}

func (t *tx) successionOf(ctx context.Context, r *fleet.Resource, lineage fleet.Lineage) (succession, error) {
	s := succession{tx: t, resource: r, lineage: lineage}
	if t.unseenNames[r.Root()] && t.live(r.Root()) == nil {
		return s, nil
	}
	row, err := findOne(ctx, t, scanRow, selectRows+`WHERE r.key = (SELECT max(key) FROM resource_rows WHERE `+hasName+` AND lineage = +? AND key != +?)`,
		prefixOf(r.Root()), r.Root().ID, lineage.Key, r.Key)
	if err == nil {
		s.previous = row.Resource
	}
	return s, IgnoreNotFound(err)
}

// owner is whose the name has been, by any means.
func (s succession) owner() string {
	if s.previous == nil {
		return s.lineage.Owner
	}
	return s.store.Policy().OwnerOf(s.previous)
}

// continuesFromOutside is for a resource that no action is known to have made. It is the same person's
// unless a rule names someone else, or that person gave the name up.
func (s succession) continuesFromOutside(ctx context.Context) (bool, error) {
	policy, owner := s.store.Policy(), s.owner()
	named := policy.NamedByRule(s.resource)
	if s.previous == nil || owner == "" || named == owner {
		return true, nil
	}
	if ours, err := s.mayBeOurs(ctx); err != nil || ours {
		return ours, err
	}
	if named != "" {
		if overruled, err := s.overrulesRule(ctx, named); err != nil || !overruled {
			return false, err
		}
	}
	givenUp, err := queryValue(ctx, s, scanValue[bool], `
		SELECT true FROM actions WHERE target = ? AND create_time = ? AND verb = 'delete' AND actor = ? AND rule = '' AND sent_at != 0 AND status != 'failed'`,
		s.previous.Name.String(), at(s.previous.CreateTime), s.lineage.Owner)
	return !givenUp, err
}

// overrulesRule reports that an admin chose the owner although a rule named this same person then, too.
func (s succession) overrulesRule(ctx context.Context, named string) (bool, error) {
	previous := *s.previous
	if previous.Creator == nil && s.resource.Creator != nil {
		// Who made the earlier ones is not known from before the audit log was first read. The admin may well have overruled this creator.
		cursor, err := logCursor(ctx, s, previous.Name.Project)
		if err != nil {
			return false, err
		}
		if s.resource.CreateTime.Before(cursor.Began) {
			previous.Creator = s.resource.Creator
		}
	}
	if named != s.store.Policy().NamedByRule(&previous) {
		return false, nil
	}
	return queryValue(ctx, s, scanValue[bool], `SELECT assigned FROM lineages WHERE key = ?`, s.lineage.Key)
}

// mayBeOurs reports that an action under way may yet prove to have made it: it is a member that
// was seen before its request, or Google has left its labels out.
func (s succession) mayBeOurs(ctx context.Context) (bool, error) {
	labels := s.resource.Labels
	return queryValue(ctx, s, scanValue[bool], `
		SELECT true FROM actions WHERE target = ? AND made = 0 AND (id = ? OR ? AND finished_at = 0 AND step = 'create' AND sent_at != 0)`,
		s.resource.Root().String(), labels[fleet.ActionLabel], len(labels) == 0)
}

// reviewSuccession decides again for a stored resource that nobody has claimed, once a rule is found to name someone for it.
// If it is someone else's after all, it moves to a new lineage with the values of fresh.
func (t *tx) reviewSuccession(ctx context.Context, r *fleet.Resource, fresh fleet.Lineage) (fleet.Lineage, error) {
	claimant, err := claimantOf(ctx, t, r)
	if err != nil || claimant != "" {
		return r.Lineage, err
	}
	if keeps, err := t.keepsOwnerByRequeue(ctx, r); err != nil || keeps {
		return r.Lineage, err
	}
	s, err := t.successionOf(ctx, r, r.Lineage)
	if err != nil {
		return r.Lineage, err
	}
	if continues, err := s.continuesFromOutside(ctx); err != nil || continues {
		return r.Lineage, err
	}
	return t.startLineage(ctx, r, fresh, r.Lineage)
}

// keepsOwnerByRequeue reports that tpuboard made it, and that only the creator of the original speaks for another owner.
func (t *tx) keepsOwnerByRequeue(ctx context.Context, r *fleet.Resource) (bool, error) {
	uncredited := *r
	uncredited.Creator = nil
	if t.store.Policy().NamedByRule(&uncredited) != "" {
		return false, nil
	}
	return queryValue(ctx, t, scanValue[bool], `SELECT true FROM specs WHERE resource = +? AND origin = ?`, r.Key, fleet.SpecSent)
}

// reviewLabels covers labels that are learnt late, such as from a request's members.
func (t *tx) reviewLabels(ctx context.Context, old, r *fleet.Resource) (err error) {
	if len(old.Labels) == 0 && r.Standalone() && t.store.Policy().NamedByRule(r) != t.store.Policy().NamedByRule(old) {
		r.Lineage, err = t.reviewSuccession(ctx, r, fleet.Lineage{})
	}
	return err
}

// reviewInherited gives each live resource that only has its owner from its name to whom the rules now name.
// The note and the protection go with it, as they may have been set for this very incarnation.
func (t *tx) reviewInherited(ctx context.Context) error {
	rows, err := queryAll(ctx, t, scanRow, selectRows+`WHERE r.deleted_at = 0 AND r.claimed_by = '' AND l.owner != '' AND `+standalone)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if t.live(row.Name) == nil || t.store.Policy().NamedByRule(row.Resource) == "" {
			continue
		}
		if _, err := t.reviewSuccession(ctx, row.Resource, fleet.Lineage{Note: row.Lineage.Note, Protected: row.Lineage.Protected}); err != nil {
			return err
		}
	}
	return nil
}
