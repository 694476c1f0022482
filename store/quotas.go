package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

// SaveQuota keeps the earlier limits when it is given a failure.
func (s *Store) SaveQuota(ctx context.Context, source fleet.Source, project string, limits []fleet.Limit, failure *fleet.Error) error {
	return s.write(ctx, func(t *tx) error {
		t.visible = true
		if failure != nil {
			return t.exec(ctx, `INSERT INTO quotas (source, project, error) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET error = excluded.error`,
				source, project, asJSON(&failure))
		}
		return t.exec(ctx, `INSERT OR REPLACE INTO quotas (source, project, limits, read_at) VALUES (?, ?, ?, ?)`, source, project, asJSON(&limits), at(t.now))
	})
}

func (s *Store) Quota(ctx context.Context, source fleet.Source, project string) (fleet.QuotaReading, error) {
	return queryValue(ctx, s.reader, func(rows *sql.Rows) (q fleet.QuotaReading, err error) {
		err = rows.Scan(asJSON(&q.Limits), nanos{&q.ReadAt}, asJSON(&q.Error))
		return q, err
	}, `SELECT limits, read_at, error FROM quotas WHERE source = ? AND project = ?`, source, project)
}
