package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Document is Google's JSON for a resource. It holds metadata values, which are secret.
func (s *Store) Document(ctx context.Context, resource *fleet.Resource) ([]byte, error) {
	return document(ctx, s.reader, resource.Key)
}

// document prefers the live one, as a resource that has come back from deletion has both.
func document(ctx context.Context, q querier, key int64) ([]byte, error) {
	return queryValue(ctx, q, func(rows *sql.Rows) ([]byte, error) {
		var selected []byte
		var endedName string
		if err := rows.Scan(&selected, &endedName); err != nil {
			return nil, err
		}
		return makeWhole(selected, endedName)
	}, `SELECT coalesce(
			(SELECT `+withValues+`json FROM documents WHERE resource = +?1),
			(SELECT `+withValues+`compressed FROM ended_documents WHERE resource = +?1)),
			iif(EXISTS (SELECT 1 FROM documents WHERE resource = +?1), '', name)
		FROM resources WHERE key = +?1`, key)
}

// saveDocument does not compress, since a first read writes thousands, and most are soon replaced.
func (t *tx) saveDocument(ctx context.Context, key int64, whole []byte) error {
	doc, err := t.cutValues(ctx, whole)
	if err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO documents (resource, json, cuts) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET json = ?2, cuts = ?3`, key, doc.rest, doc.cuts)
}

// compressEnded puts the facts and the document of a deleted resource in the form in which history keeps them.
func (t *tx) compressEnded(ctx context.Context, r *fleet.Resource) error {
	var facts []byte
	doc, err := queryValue(ctx, t, func(rows *sql.Rows) (doc cutJSON, err error) {
		err = rows.Scan(&facts, &doc.rest, &doc.cuts)
		return doc, err
	}, `SELECT f.json, d.json, coalesce(d.cuts, '') FROM live_facts f LEFT JOIN documents d USING (resource) WHERE resource = +?`, r.Key)
	if err != nil {
		return err
	}
	return t.moveToEnded(ctx, r.Key, r.Name.String(), facts, doc)
}

func (t *tx) moveToEnded(ctx context.Context, key int64, name string, facts []byte, doc cutJSON) error {
	return errors.Join(
		t.exec(ctx, `INSERT INTO ended_documents (resource, compressed, cuts) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET compressed = ?2, cuts = ?3`,
			key, compress(slices.Concat(facts, afterFacts, doc.rest), name), doc.cuts),
		t.exec(ctx, `DELETE FROM live_facts WHERE resource = ?`, key),
		t.exec(ctx, `DELETE FROM documents WHERE resource = ?`, key))
}

// selectLastWritten is the highest transaction number in any row of resources. An ended row was last written by its deletion.
const selectLastWritten = `
	SELECT max(coalesce(max(written), 0), (SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'last-deletion')) FROM resources WHERE deleted_at = 0`

// endRow marks a resource as deleted. History needs no digest.
func (t *tx) endRow(ctx context.Context, key int64, gone time.Time) error {
	return errors.Join(
		t.exec(ctx, `UPDATE resource_rows SET deleted_at = ?, written = ?, digest = x'' WHERE key = ?`, at(gone), t.number, key),
		t.exec(ctx, `UPDATE settings SET value = ? WHERE key = 'last-deletion'`, t.number))
}
