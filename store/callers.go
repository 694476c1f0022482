package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"tpuboard/internal/fleet"
)

// These stand in place of a caller's key.
const (
	unknownCaller = `-999`
	notInLog      = `-1` // a creator that the audit log has been searched for in vain
)

// callerAt selects the caller with a key, for callerColumn. No part of one holds a line break.
func callerAt(key string) string {
	return `iif(` + key + ` > 0, (SELECT ` + callerText + ` FROM callers WHERE key = ` + key + `), NULL)`
}

const callerText = `here || char(10) || tool || char(10) || via || char(10) || name`

// callerColumn leaves nil where there is none.
type callerColumn struct{ caller **fleet.Caller }

func (c callerColumn) Scan(source any) error {
	var stored sql.NullString
	if err := stored.Scan(source); err != nil {
		return err
	}
	if part := strings.SplitN(stored.String, "\n", 4); len(part) == 4 {
		*c.caller = &fleet.Caller{Here: part[0] == "1", Tool: part[1], Via: part[2], Name: part[3]}
	}
	return nil
}

// callerKey finds or stores a caller.
func (t *tx) callerKey(ctx context.Context, c *fleet.Caller) (int64, error) {
	values := []any{c.Name, c.Via, c.Tool, c.Here, at(t.now)}
	if err := t.exec(ctx, `INSERT INTO callers (name, via, tool, here, used_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET used_at = excluded.used_at`, values...); err != nil {
		return 0, err
	}
	return findOne(ctx, t, scanValue[int64], `SELECT key FROM callers WHERE (name, via, tool, here) = (+?, +?, +?, +?)`, values[:4]...)
}

func allCallers(ctx context.Context, q querier) (map[int64]*fleet.Caller, error) {
	callers := map[int64]*fleet.Caller{}
	return callers, eachRow(ctx, q, func(rows *sql.Rows) error {
		var key int64
		var caller *fleet.Caller
		err := rows.Scan(&key, callerColumn{&caller})
		callers[key] = caller
		return err
	}, `SELECT key, `+callerText+` FROM callers`)
}

// knowsOutsideCaller reports whether the audit log has named anyone whose name holds the text.
func knowsOutsideCaller(ctx context.Context, q querier, text string) (bool, error) {
	return queryValue(ctx, q, scanValue[bool], `SELECT true FROM callers WHERE NOT here AND instr(lower(name), ?) > 0`, text)
}

// pruneCallers has to read every resource, so it looks at each caller only once in the time that history is kept.
// It also drops the cursors of projects whose log is no longer read.
func (s *Store) pruneCallers(ctx context.Context, before time.Time) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM log_cursors WHERE read_until < ?`, at(before)); err != nil {
			return err
		}
		if due, err := queryValue(ctx, t, scanValue[bool], `SELECT true FROM callers WHERE used_at < ?`, at(before)); !due {
			return err
		}
		return errors.Join(
			t.exec(ctx, `DELETE FROM callers WHERE used_at < ? AND key NOT IN (SELECT creator FROM resource_rows UNION SELECT deleter FROM resource_rows)`, at(before)),
			t.exec(ctx, `UPDATE callers SET used_at = ?`, at(t.now)))
	})
}

// setCreator stores who made a resource and its members, and shows it for those that the mirror has. It leaves r as it is.
func (t *tx) setCreator(ctx context.Context, r *fleet.Resource, by *fleet.Caller) error {
	caller, err := t.callerKey(ctx, by)
	if err != nil {
		return err
	}
	made := []keyedName{{r.Key, r.Name}}
	if !r.Name.HasWorkers() {
		members, err := t.membersOf(ctx, r)
		if err != nil {
			return err
		}
		made = append(made, members...)
	}
	for _, each := range made {
		if err := t.exec(ctx, `UPDATE resource_rows SET creator = ? WHERE key = ?`, caller, each.key); err != nil {
			return err
		}
		if row := t.live(each.name); row != nil && row.Key == each.key && row.Creator != by {
			changed := *row
			changed.Resource = new(*row.Resource)
			changed.Creator = by
			changed.Seal()
			t.rows[each.name] = &changed
		}
	}
	return nil
}

type keyedName struct {
	key  int64
	name fleet.Name
}

// membersOf lists the members, live or deleted, of this very incarnation.
func (t *tx) membersOf(ctx context.Context, parent *fleet.Resource) ([]keyedName, error) {
	return queryAll(ctx, t, func(rows *sql.Rows) (m keyedName, err error) {
		err = rows.Scan(&m.key, fullName{&m.name})
		return m, err
	}, `SELECT key, name FROM resources WHERE lineage = +?3 AND NOT standalone AND create_time >= +?4 AND create_time < coalesce(
			(SELECT min(create_time) FROM resource_rows WHERE place = (SELECT key FROM places WHERE prefix = +?1) AND id = +?2 AND create_time > +?4), 1 << 62)`,
		prefixOf(parent.Name), parent.Name.ID, parent.Lineage.Key, at(parent.CreateTime))
}

// inheritCreator gives a new member the creator of its parent.
func (t *tx) inheritCreator(ctx context.Context, member *fleet.Resource) error {
	parent := t.live(member.PartOf)
	if parent == nil || parent.Creator == nil || parent.endedBefore(member) {
		return nil
	}
	member.Creator = parent.Creator
	return t.exec(ctx, `UPDATE resource_rows SET creator = (SELECT creator FROM resource_rows WHERE key = ?) WHERE key = ?`, parent.Key, member.Key)
}

// endedBefore reports a request that cannot have made the node, which must belong to a namesake that has not been read yet.
func (r *liveRow) endedBefore(node *fleet.Resource) bool {
	return r.Name.IsRequest() && r.State.Phase() == fleet.Dead && r.StateSince.Before(node.CreateTime)
}

// creditAction makes the actor of a create the creator. What a requeue made has the creator of the original, if that is known.
func (t *tx) creditAction(ctx context.Context, r *fleet.Resource, action *fleet.Action) error {
	by := &fleet.Caller{Name: action.Actor, Here: true}
	if action.Verb != fleet.Create {
		original, err := findOne(ctx, t, scanRow, selectIncarnation, prefixOf(action.Target), action.Target.ID, at(action.CreateTime))
		if err != nil || original.Creator == nil {
			return IgnoreNotFound(err)
		}
		by = original.Creator
	}
	r.Creator = by
	return t.setCreator(ctx, r, by)
}

// creditOwnDeletion names the actor of the action that has deleted a resource, if one has.
func (t *tx) creditOwnDeletion(ctx context.Context, r *fleet.Resource) error {
	actor, err := queryValue(ctx, t, scanValue[string], `
		SELECT actor FROM actions WHERE target IN (+?, +?) AND verb IN ('delete', 'requeue') AND sent_at != 0 AND create_time <= +?
		AND (finished_at = 0 OR finished_at >= +?) AND (status != 'failed' OR step = 'create') AND made != +? ORDER BY key DESC`,
		r.Name.String(), r.Root().String(), at(r.CreateTime), at(t.feed(r.Name.Place()).LastSuccess), r.Key)
	if err != nil || actor == "" {
		return err
	}
	return t.setDeleter(ctx, r, &fleet.Caller{Name: actor, Here: true})
}

func (t *tx) setDeleter(ctx context.Context, r *fleet.Resource, by *fleet.Caller) error {
	caller, err := t.callerKey(ctx, by)
	if err != nil {
		return err
	}
	return t.exec(ctx, `UPDATE resource_rows SET deleter = ? WHERE key = ?`, caller, r.Key)
}
