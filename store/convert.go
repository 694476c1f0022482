package store

import (
	"context"
	"database/sql"
	"errors"
)

// One transaction of a conversion ends at whichever of these it reaches first.
const (
	conversionRows  = 2000
	conversionBytes = 8 << 20
)

// conversion cuts the large values out of the rows that an earlier release wrote to one table.
type conversion struct {
	table, key string
	// columns are the row's JSON, the name of its resource if that has been deleted, and its facts.
	columns string
	save    func(ctx context.Context, t *tx, row oldRow, cut cutJSON) error
}

type oldRow struct {
	key         int64
	json, facts []byte
	endedName   string
}

func conversions() []conversion {
	return []conversion{
		{"documents", "resource", `json, (SELECT iif(deleted_at = 0, '', name) FROM resources WHERE key = resource),
			(SELECT f.json FROM live_facts f WHERE f.resource = documents.resource)`, convertDocument},
		{"specs", "resource", `json, '', ''`, convertSpec},
		{"actions", "key", `spec, '', ''`, convertText(`UPDATE actions SET spec = ?, cuts = ? WHERE key = ?`)},
		{"rules", "key", `iif(kind = 'race', rule, ''), '', ''`, convertText(`UPDATE rules SET rule = ?, cuts = ? WHERE key = ?`)},
	}
}

func convertDocument(ctx context.Context, t *tx, row oldRow, cut cutJSON) error {
	if row.endedName == "" {
		return t.exec(ctx, `UPDATE documents SET json = ?, cuts = ? WHERE resource = ?`, cut.rest, cut.cuts, row.key)
	}
	return t.moveToEnded(ctx, row.key, row.endedName, row.facts, cut)
}

func convertSpec(ctx context.Context, t *tx, row oldRow, cut cutJSON) error {
	return t.exec(ctx, `UPDATE specs SET json = ?, cuts = ? WHERE resource = ?`, compress(cut.rest, ""), cut.cuts, row.key)
}

func convertText(update string) func(context.Context, *tx, oldRow, cutJSON) error {
	return func(ctx context.Context, t *tx, row oldRow, cut cutJSON) error {
		if cut.cuts == "" {
			return nil
		}
		return t.exec(ctx, update, string(cut.rest), cut.cuts, row.key)
	}
}

// convertOldRows goes on from where the table conversions says that it stopped. Nothing else writes until it has finished.
func (s *Store) convertOldRows(ctx context.Context) error {
	for _, c := range conversions() {
		total, err := findOne(ctx, s.writer, scanValue[int64],
			`SELECT done + (SELECT count(*) FROM `+c.table+` WHERE `+c.key+` > last_key) FROM conversions WHERE name = ?`, c.table)
		if err == nil {
			err = upgradeStep(ctx, s.opts.Log, "compress "+c.table, func(ctx context.Context) error { return s.convert(ctx, c, total) })
		}
		if IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (s *Store) convert(ctx context.Context, c conversion, total int64) error {
	for ctx.Err() == nil {
		done, err := findOne(ctx, s.writer, scanValue[int64], `SELECT done FROM conversions WHERE name = ?`, c.table)
		if err != nil {
			return IgnoreNotFound(err)
		}
		reportRows(ctx, done, total)
		if err := s.write(ctx, func(t *tx) error { return c.convertBatch(ctx, t) }); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c conversion) convertBatch(ctx context.Context, t *tx) error {
	batch, err := c.nextRows(context.WithoutCancel(ctx), t)
	if err != nil {
		return err
	}
	if len(batch) == 0 {
		return t.exec(ctx, `DELETE FROM conversions WHERE name = ?`, c.table)
	}
	for _, row := range batch {
		if len(row.json) == 0 {
			continue
		}
		cut, err := t.cutValues(ctx, row.json)
		if err != nil {
			return err
		}
		if err := c.save(ctx, t, row, cut); err != nil {
			return err
		}
	}
	return t.exec(ctx, `UPDATE conversions SET last_key = ?, done = done + ? WHERE name = ?`, batch[len(batch)-1].key, len(batch), c.table)
}

func (c conversion) nextRows(ctx context.Context, q querier) ([]oldRow, error) {
	rows, err := q.QueryContext(ctx, `SELECT `+c.key+`, `+c.columns+` FROM `+c.table+`
		WHERE `+c.key+` > (SELECT last_key FROM conversions WHERE name = ?) ORDER BY 1 LIMIT ?`, c.table, conversionRows)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var batch []oldRow
	for size := 0; size < conversionBytes && rows.Next(); {
		var row oldRow
		var name sql.NullString
		if err := rows.Scan(&row.key, &row.json, &name, &row.facts); err != nil {
			return nil, err
		}
		row.endedName = name.String
		batch, size = append(batch, row), size+len(row.json)
	}
	return batch, errors.Join(rows.Err(), rows.Close())
}
