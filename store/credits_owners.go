package store

import (
	"context"
	"errors"
	"time"

	"tpuboard/internal/fleet"
)

// reviewOwner applies the rules of succession, now that the creator is known.
func (c *crediting) reviewOwner(ctx context.Context, r *fleet.Resource, ownerWas string) error {
	policy, lineageWas := c.store.Policy(), r.Lineage.Key
	if !r.Deleted() && r.Creator.Outside() && policy.NamedByRule(r) != "" {
		fresh, err := c.setForItself(ctx, r)
		if err != nil {
			return err
		}
		if r.Lineage, err = c.reviewSuccession(ctx, r, fresh); err != nil {
			return err
		}
	}
	reowned := policy.OwnerOf(r) != ownerWas
	if reowned && r.CreateTime.Before(c.began) {
		if err := c.noteTakeover(ctx, r, ownerWas); err != nil {
			return err
		}
	}
	if reowned && r.Deleted() {
		c.reowned = append(c.reowned, r)
	}
	// Recaps name the owners of what has ended.
	if r.Lineage.Key != lineageWas || reowned && (r.Deleted() || r.State.Phase() == fleet.Dead || r.CreateTime.Before(c.began)) {
		c.touched.everything = true
	}
	if !reowned || r.CreateTime.Before(c.began) {
		return nil
	}
	// What has not been sent yet can still reach its owner.
	return c.exec(ctx, `UPDATE announcements SET content = json_set(content, '$.owner', ?) WHERE NOT gathered AND +time >= ? AND content ->> '$.name' = ?`,
		policy.OwnerOf(r), at(r.CreateTime), r.Name.String())
}

// setForItself is the note and the protection, unless they can only have been set for an earlier use of the name.
func (c *crediting) setForItself(ctx context.Context, r *fleet.Resource) (fleet.Lineage, error) {
	both := fleet.Lineage{Note: r.Lineage.Note, Protected: r.Lineage.Protected}
	if both == (fleet.Lineage{}) || c.now.Sub(r.CreateTime) > time.Hour || r.CreateTime.Before(c.began) {
		return both, nil
	}
	edited, err := queryValue(ctx, c, scanValue[bool], `SELECT true FROM deeds WHERE time > ? AND subject = ?`, at(r.CreateTime), r.Name.String())
	if !edited {
		return fleet.Lineage{}, err
	}
	return both, err
}

// noteTakeover is for a resource from before the log was first read. Whoever had it, by name or by label, keeps their past usage.
func (c *crediting) noteTakeover(ctx context.Context, r *fleet.Resource, ownerWas string) error {
	if ownerWas != "" {
		what := "Changed the owner from " + ownerWas + " to " + c.store.Policy().OwnerOf(r)
		return errors.Join(c.addHandover(ctx, r.Key, ownerWas),
			c.addAuditEntry(ctx, fleet.AuditEntry{Actor: "tpuboard", Subject: r.Name.String(), What: what, Reason: "The audit log says that " + r.Creator.Who() + " made it"}))
	}
	// At a new install the label has no past worth keeping.
	watched, err := queryValue(ctx, c, scanValue[bool], `SELECT true FROM events WHERE resource = +? AND +time < +?`, r.Key, at(c.began.Add(-time.Hour)))
	if label := r.Labels["owner"]; watched && label != "" {
		return c.addHandover(ctx, r.Key, label)
	}
	return err
}
