package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

func scanDraft(rows *sql.Rows) (*fleet.SavedDraft, error) {
	d := &fleet.SavedDraft{}
	return d, rows.Scan(&d.Author, &d.ID, &d.Revision, nanos{&d.SavedAt}, asJSON(&d.Fields), asJSON(&d.Notes), &d.Pasted)
}

// SaveDraft ignores a revision older than the stored one. A draft takes its parent's place in the list, unless the parent
// has changed since it was opened, and has its parent's pasted text unless it brings its own.
func (s *Store) SaveDraft(ctx context.Context, d *fleet.SavedDraft) error {
	return s.write(ctx, func(t *tx) error {
		err := t.exec(ctx, `UPDATE drafts SET superseded = 1 WHERE author = ? AND id = ? AND revision = ?`, d.Author, d.Parent.ID, d.Parent.Revision)
		if err != nil {
			return err
		}
		err = t.exec(ctx, `
			INSERT INTO drafts (author, id, revision, parent, saved_at, fields, notes, superseded, pasted)
			VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?9, coalesce(nullif(?8, ''), (SELECT pasted FROM drafts WHERE author = ?1 AND id = ?4), ''))
			ON CONFLICT DO UPDATE SET revision = ?3, saved_at = ?5, fields = ?6, notes = ?7, superseded = ?9 WHERE revision <= ?3`,
			d.Author, d.ID, d.Revision, d.Parent.ID, at(t.now), asJSON(&d.Fields), asJSON(&d.Notes), d.Pasted, d.IsForGetChips())
		if err != nil {
			return err
		}
		if err := t.dropOldDrafts(ctx); err != nil {
			return err
		}
		return t.exec(ctx, `
			DELETE FROM drafts WHERE rowid IN (
				SELECT rowid FROM drafts WHERE author = ? AND id != ? ORDER BY superseded, saved_at DESC, rowid DESC LIMIT -1 OFFSET ?)`,
			d.Author, d.ID, fleet.MaxDrafts-1)
	})
}

func (t *tx) dropOldDrafts(ctx context.Context) error {
	return t.exec(ctx, `DELETE FROM drafts WHERE saved_at < ?`, at(t.now.Add(-fleet.DraftLife)))
}

// Draft returns ErrNotFound for one that is someone else's, discarded or too old.
func (s *Store) Draft(ctx context.Context, author, id string) (*fleet.SavedDraft, error) {
	return findOne(ctx, s.reader, scanDraft, `
		SELECT author, id, revision, saved_at, fields, notes, pasted FROM drafts
		WHERE author = ? AND id = ? AND saved_at >= ? AND (fields != '{}' OR pasted != '')`, author, id, at(s.Now().Add(-fleet.DraftLife)))
}

// Drafts lists a person's drafts, newest first, without the parts that can be long: scripts, metadata, notes and pasted text.
func (s *Store) Drafts(ctx context.Context, author string) ([]*fleet.SavedDraft, error) {
	return queryAll(ctx, s.reader, scanDraft, `
		SELECT author, id, revision, saved_at, json_remove(fields, '$.' || ?, '$.' || ?), '[]', '' FROM drafts
		WHERE author = ? AND NOT superseded AND saved_at >= ? ORDER BY saved_at DESC, rowid DESC`,
		fleet.FieldStartup, fleet.FieldMetadata, author, at(s.Now().Add(-fleet.DraftLife)))
}

// DiscardDraft empties a draft and those that it superseded. The empty rows stay, so that a save that was already
// on its way cannot bring one back.
func (s *Store) DiscardDraft(ctx context.Context, author, id string) error {
	return s.emptyDraft(ctx, author, id, []string{})
}

// FinishDraft discards a draft that has been sent. Its only note is then the name of what it requested.
func (s *Store) FinishDraft(ctx context.Context, author, id string, requested fleet.Name) error {
	return s.emptyDraft(ctx, author, id, []string{requested.String()})
}

// RequestedByDraft returns the full name that FinishDraft was given, or ErrNotFound.
func (s *Store) RequestedByDraft(ctx context.Context, author, id string) (string, error) {
	finished, err := findOne(ctx, s.reader, scanDraft, `
		SELECT author, id, revision, saved_at, fields, notes, pasted FROM drafts
		WHERE author = ? AND id = ? AND fields = '{}' AND pasted = '' AND json_array_length(notes) = 1`, author, id)
	if err != nil {
		return "", err
	}
	return finished.Notes[0], nil
}

func (s *Store) emptyDraft(ctx context.Context, author, id string, notes []string) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `
			WITH RECURSIVE chain (id, parent) AS (
				SELECT id, parent FROM drafts WHERE author = ?1 AND id = ?2
				UNION SELECT d.id, d.parent FROM drafts d JOIN chain ON d.id = chain.parent WHERE d.author = ?1 AND d.superseded)
			UPDATE drafts SET fields = '{}', notes = ?3, pasted = '', superseded = 1, revision = revision + 1
			WHERE author = ?1 AND id IN (SELECT id FROM chain)`, author, id, asJSON(&notes))
	})
}
