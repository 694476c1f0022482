package store

import (
	"context"
	"database/sql"
	"errors"

	"tpuboard/internal/fleet"
)

// creatorOf finds the action that made a resource, by the label that it carries. A label that a script has
// copied matches nothing, since each action makes one resource, under one name.
func (t *tx) creatorOf(ctx context.Context, r *fleet.Resource) (*fleet.Action, error) {
	id := r.Labels[fleet.ActionLabel]
	if id == "" {
		return nil, ErrNotFound
	}
	return findOne(ctx, t, scanAction, selectActions+`WHERE id = ? AND target = ? AND made = 0`, id, r.Name.String())
}

// recordCreator ties a resource to the action that made it, if one did, and keeps the spec that was sent.
func (t *tx) recordCreator(ctx context.Context, r *fleet.Resource, creator *fleet.Action) error {
	if creator == nil {
		return nil
	}
	if err := t.exec(ctx, `UPDATE actions SET made = ? WHERE key = ?`, r.Key, creator.Key); err != nil {
		return err
	}
	if err := t.touchAction(ctx, creator.ID); err != nil {
		return err
	}
	if err := errors.Join(t.claimForCreator(ctx, r, creator), t.creditAction(ctx, r, creator)); err != nil {
		return err
	}
	return t.saveSpec(ctx, r.Key, keptSpec{fleet.SpecSent, creator.Spec})
}

// findCreator records the creator of a resource that was stored before its label was known.
func (t *tx) findCreator(ctx context.Context, r *fleet.Resource) error {
	creator, err := t.creatorOf(ctx, r)
	if err != nil {
		return IgnoreNotFound(err)
	}
	if r.Lineage, err = t.lineageFor(ctx, r, creator); err != nil {
		return err
	}
	return t.recordCreator(ctx, r, creator)
}

// lineageFor continues the lineage of the resource's name, or starts one.
func (t *tx) lineageFor(ctx context.Context, r *fleet.Resource, creator *fleet.Action) (fleet.Lineage, error) {
	root := r.Root()
	if request := t.live(root); request != nil && creator == nil {
		return request.Lineage, nil
	}
	lineage, err := t.currentLineage(ctx, root)
	if err != nil {
		return lineage, err
	}
	var fresh fleet.Lineage
	createdHere := creator != nil && creator.Verb == fleet.Create
	if createdHere {
		fresh.Owner = creator.Actor
	}
	if lineage.Key == 0 {
		return t.startLineage(ctx, r, fresh, lineage)
	}
	s, err := t.successionOf(ctx, r, lineage)
	continues := true
	switch {
	case err != nil:
	case createdHere:
		continues = creator.Actor == s.owner()
	case creator == nil:
		continues, err = s.continuesFromOutside(ctx)
	}
	switch {
	case err != nil:
		return lineage, err
	case !continues:
		return t.startLineage(ctx, r, fresh, lineage)
	case createdHere && lineage.Owner == "":
		// Until now a rule named them, and it may not match this one.
		lineage.Owner = creator.Actor
		return lineage, errors.Join(t.setOwner(ctx, lineage.Key, lineage.Owner), t.reloadLineage(ctx, lineage.Key))
	}
	return lineage, nil
}

// currentLineage is zero if the name has none, or has lain unused for too long.
func (t *tx) currentLineage(ctx context.Context, root fleet.Name) (fleet.Lineage, error) {
	if t.withoutLineage[root] {
		return fleet.Lineage{}, nil
	}
	return queryValue(ctx, t, scanLineage, `
		SELECT key, owner, note, protected FROM lineages l
		WHERE key = (SELECT max(key) FROM lineages WHERE `+hasName+`)
		AND EXISTS (SELECT 1 FROM resources WHERE lineage = l.key AND (deleted_at = 0 OR deleted_at > +?))`,
		prefixOf(root), root.ID, at(t.now.Add(-fleet.LineageGap)))
}

// startLineage stores a lineage for a resource, to follow the previous one of its name, if there is one.
func (t *tx) startLineage(ctx context.Context, r *fleet.Resource, lineage, previous fleet.Lineage) (_ fleet.Lineage, err error) {
	place, err := t.placeKey(ctx, r.Root())
	if err != nil {
		return lineage, err
	}
	delete(t.withoutLineage, r.Root())
	lineage.Key, err = t.insert(ctx, `INSERT INTO lineages (place, id, owner, note, protected) VALUES (?, ?, ?, ?, ?)`,
		place, r.Root().ID, lineage.Owner, lineage.Note, lineage.Protected)
	if err != nil || previous.Key == 0 {
		return lineage, err
	}
	// It, or its members, may have been seen first and put in the previous lineage. Older members are left over from that one.
	err = t.exec(ctx, `UPDATE resource_rows SET lineage = ? WHERE lineage = ? AND deleted_at = 0 AND (create_time = 0 OR create_time >= ?)`,
		lineage.Key, previous.Key, at(r.CreateTime))
	if err != nil {
		return lineage, err
	}
	return lineage, t.reloadLineage(ctx, lineage.Key)
}

func (t *tx) reloadLineage(ctx context.Context, key int64) error {
	rows, err := queryAll(ctx, t, scanRow, selectRows+`WHERE r.lineage = ? AND r.deleted_at = 0`, key)
	for _, row := range rows {
		t.rows[row.Name] = row
	}
	return err
}

func scanLineage(rows *sql.Rows) (lineage fleet.Lineage, err error) {
	err = rows.Scan(&lineage.Key, &lineage.Owner, &lineage.Note, &lineage.Protected)
	return lineage, err
}

// EditLineage lets edit change the current owner, note or protection, and records the audit entries that it returns.
func (s *Store) EditLineage(ctx context.Context, key int64, edit func(*fleet.Lineage) []fleet.AuditEntry) error {
	return s.write(ctx, func(t *tx) error {
		lineage, err := queryValue(ctx, t, scanLineage, `SELECT key, owner, note, protected FROM lineages WHERE key = ?`, key)
		if err != nil {
			return err
		}
		t.touched.everything = true
		owner := lineage.Owner
		for _, entry := range edit(&lineage) {
			if err := t.addAuditEntry(ctx, entry); err != nil {
				return err
			}
		}
		if lineage.Owner != owner {
			if err := errors.Join(t.setOwner(ctx, key, lineage.Owner), t.claimForOwner(ctx, key)); err != nil {
				return err
			}
		}
		err = t.exec(ctx, `UPDATE lineages SET note = ?, protected = ? WHERE key = ?`, lineage.Note, lineage.Protected, key)
		if err != nil {
			return err
		}
		return t.reloadLineage(ctx, key)
	})
}
