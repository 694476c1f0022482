package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

const selectTemplates = `SELECT key, name, author, fields, saved_at FROM templates `

func scanTemplate(rows *sql.Rows) (*fleet.Template, error) {
	t := &fleet.Template{}
	return t, rows.Scan(&t.Key, &t.Name, &t.Author, asJSON(&t.Fields), nanos{&t.SavedAt})
}

// AddTemplate refuses a name that is taken, so that nobody's template is replaced by accident.
func (s *Store) AddTemplate(ctx context.Context, template *fleet.Template) error {
	return s.write(ctx, func(t *tx) error {
		taken, err := findOne(ctx, t, scanTemplate, selectTemplates+`WHERE name = ?`, template.Name)
		if IgnoreNotFound(err) != nil {
			return err
		}
		if err == nil {
			return fleet.Errorf(fleet.Exists, "%s already has a template named %q. Choose another name, or delete that one first.", taken.Author, taken.Name)
		}
		template.Key, err = t.insert(ctx, `INSERT INTO templates (name, author, fields, saved_at) VALUES (?, ?, ?, ?)`,
			template.Name, template.Author, asJSON(&template.Fields), at(t.now))
		return err
	})
}

func (s *Store) Templates(ctx context.Context) ([]*fleet.Template, error) {
	return queryAll(ctx, s.reader, scanTemplate, selectTemplates+`ORDER BY name`)
}

// Template returns ErrNotFound for a key that is not stored.
func (s *Store) Template(ctx context.Context, key int64) (*fleet.Template, error) {
	return findOne(ctx, s.reader, scanTemplate, selectTemplates+`WHERE key = ?`, key)
}

func (s *Store) DeleteTemplate(ctx context.Context, key int64) error {
	return s.write(ctx, func(t *tx) error { return t.exec(ctx, `DELETE FROM templates WHERE key = ?`, key) })
}
