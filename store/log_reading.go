package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/fleet"
)

// LogCursor is how far a project's audit log has been read. It is zero before the first read.
type LogCursor struct{ Began, ReadUntil time.Time }

func (s *Store) LogCursor(ctx context.Context, project string) (LogCursor, error) {
	return logCursor(ctx, s.reader, project)
}

func logCursor(ctx context.Context, q querier, project string) (LogCursor, error) {
	return queryValue(ctx, q, func(rows *sql.Rows) (c LogCursor, err error) {
		err = rows.Scan(nanos{&c.Began}, nanos{&c.ReadUntil})
		return c, err
	}, `SELECT began, read_until FROM log_cursors WHERE project = ?`, project)
}

func (s *Store) SaveLogCursor(ctx context.Context, project string, c LogCursor) error {
	return s.writeAs(ctx, repeatable, func(t *tx) error {
		return t.exec(ctx, `INSERT OR REPLACE INTO log_cursors (project, began, read_until) VALUES (?, ?, ?)`, project, at(c.Began), at(c.ReadUntil))
	})
}

// Turnover grows whenever something in the project appears, ends or is deleted.
func (s *Store) Turnover(project string) int64 {
	s.mirror.mu.Lock()
	defer s.mirror.mu.Unlock()
	return s.mirror.turnover[project]
}

func (m *mirror) countTurnover(news []fleet.Event) {
	for _, event := range news {
		if event.Kind == fleet.Appeared || event.Kind == fleet.Disappeared || event.Cause != "" && event.FromStage.Phase() == fleet.Running {
			if m.turnover == nil {
				m.turnover = map[string]int64{}
			}
			m.turnover[event.Name.Project]++
		}
	}
}

// Namesakes lists, oldest first, the incarnations of a name that have existed since a time.
func (s *Store) Namesakes(ctx context.Context, name fleet.Name, since time.Time) ([]*fleet.Resource, error) {
	return queryAll(ctx, s.reader, scanResource, selectRows+`WHERE r.key IN (
		SELECT key FROM resource_rows WHERE `+hasName+` AND create_time != 0 AND (+deleted_at = 0 OR +deleted_at >= +?)) ORDER BY r.create_time`,
		prefixOf(name), name.ID, at(since))
}

func scanResource(rows *sql.Rows) (*fleet.Resource, error) {
	row, err := scanRow(rows)
	return row.Resource, err
}

// ChangedInCompute lists the groups and VMs that have appeared, ended or been deleted since a time, or have lately been
// made by someone unknown. After them come the VMs of those groups that Google has ended.
func (s *Store) ChangedInCompute(ctx context.Context, project string, since time.Time, limit int) ([]fleet.Name, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (name fleet.Name, err error) {
		err = rows.Scan(fullName{&name})
		return name, err
	}, `WITH own AS MATERIALIZED (SELECT key FROM places WHERE prefix GLOB ?1 || '*/instance*'),
		news AS MATERIALIZED (
			SELECT r.key, r.lineage, e.cause FROM events e CROSS JOIN resource_rows r ON r.key = e.resource
			WHERE NOT e.quiet AND e.time >= ?2 AND (e.kind IN ('appeared', 'gone') OR e.cause != '') AND +r.place IN own)
		SELECT name FROM resources WHERE key IN (
			SELECT key FROM news
			UNION SELECT key FROM resource_rows WHERE deleted_at = 0 AND place IN own AND standalone AND creator = `+unknownCaller+` AND create_time >= ?2
			UNION SELECT key FROM resource_rows WHERE lineage IN (SELECT lineage FROM news WHERE cause IN ('preempted', 'google'))
				AND (+deleted_at = 0 OR +deleted_at >= ?2))
		GROUP BY name ORDER BY max(standalone) DESC, max(key) DESC LIMIT ?3`, fleet.Location(project, ""), at(since), limit)
}

// WithoutCreator lists, newest first, the live resources from before a time whose creator has not been looked for.
func (s *Store) WithoutCreator(ctx context.Context, project string, before time.Time, limit int) ([]*fleet.Resource, error) {
	return queryAll(ctx, s.reader, scanResource, selectRows+`WHERE r.key IN (
			SELECT key FROM resource_rows WHERE deleted_at = 0 AND +place IN (SELECT key FROM places WHERE prefix GLOB ? || '*')
			AND standalone AND creator = `+unknownCaller+` AND create_time BETWEEN 1 AND ? ORDER BY create_time DESC LIMIT ?)
		ORDER BY r.create_time DESC`, fleet.Location(project, ""), at(before), limit)
}

// FirstMade follows tpuboard's requeues back from a resource, to the incarnation that someone created. If they did so here, it names them.
func (s *Store) FirstMade(ctx context.Context, r *fleet.Resource) (first *fleet.Resource, here *fleet.Caller, err error) {
	for {
		action, err := s.Creator(ctx, r)
		if err != nil {
			return r, nil, IgnoreNotFound(err)
		}
		if action.Verb == fleet.Create {
			return r, &fleet.Caller{Name: action.Actor, Here: true}, nil
		}
		original, err := s.Incarnation(ctx, action.Target, action.CreateTime)
		if errors.Is(err, ErrNotFound) || err == nil && original.Key >= r.Key {
			return r, nil, nil
		} else if err != nil {
			return nil, nil, err
		}
		r = original.Resource
	}
}

// GiveUpOnCreators records that these have been looked for. An entry that arrives late is still credited.
func (s *Store) GiveUpOnCreators(ctx context.Context, resources []*fleet.Resource) error {
	keys := []int64{}
	for _, r := range resources {
		keys = append(keys, r.Key)
	}
	return s.writeAs(ctx, repeatable, func(t *tx) error {
		return t.exec(ctx, `UPDATE resource_rows SET creator = `+notInLog+` WHERE creator = `+unknownCaller+` AND key IN (SELECT value FROM json_each(?))`, asJSON(&keys))
	})
}
