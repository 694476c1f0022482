package store

import (
	"context"
	"database/sql"
	"errors"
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
		var name string
		if err := rows.Scan(&selected, &name); err != nil {
			return nil, err
		}
		return makeWhole(selected, name)
	}, `SELECT coalesce(
			(SELECT `+withValues+`json FROM documents WHERE resource = ?1),
			(SELECT `+withValues+`compressed FROM ended_documents WHERE resource = ?1)), name
		FROM resources WHERE key = ?1`, key)
}

// saveDocument does not compress, since a first read writes thousands, and most are soon replaced.
func (t *tx) saveDocument(ctx context.Context, key int64, whole []byte) error {
	doc, err := t.cutValues(ctx, whole)
	if err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO documents (resource, json, cuts) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET json = ?2, cuts = ?3`, key, doc.rest, doc.cuts)
}

func (t *tx) saveEndedDocument(ctx context.Context, key int64, name string, doc cutJSON) error {
	return t.exec(ctx, `INSERT INTO ended_documents (resource, compressed, cuts) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET compressed = ?2, cuts = ?3`,
		key, compress(doc.rest, name), doc.cuts)
}

// selectLastWritten is the highest transaction number in any row of resources. An ended row was last written by its deletion.
const selectLastWritten = `
	SELECT max(coalesce(max(written), 0), (SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'last-deletion')) FROM resources WHERE deleted_at = 0`

// endRow puts a resource in the form in which history keeps it: without a digest, and with its document compressed.
func (t *tx) endRow(ctx context.Context, r *fleet.Resource, gone time.Time) error {
	doc, err := queryValue(ctx, t, func(rows *sql.Rows) (doc cutJSON, err error) {
		err = rows.Scan(&doc.rest, &doc.cuts)
		return doc, err
	}, `SELECT json, cuts FROM documents WHERE resource = ?`, r.Key)
	if err != nil {
		return err
	}
	if err := t.saveEndedDocument(ctx, r.Key, r.Name.String(), doc); err != nil {
		return err
	}
	return errors.Join(
		t.exec(ctx, `DELETE FROM documents WHERE resource = ?`, r.Key),
		t.exec(ctx, `UPDATE resources SET deleted_at = ?, written = ?, digest = x'' WHERE key = ?`, at(gone), t.number, r.Key),
		t.exec(ctx, `UPDATE settings SET value = ? WHERE key = 'last-deletion'`, t.number))
}
