package store

import (
	"cmp"
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

// findUnseenNames finds, with two queries, the names of which nothing is stored. That saves up to four queries for each of them.
func (t *tx) findUnseenNames(ctx context.Context, items []heldItem) (err error) {
	var names, roots []fleet.Name
	for i := range items {
		if name := items[i].Name; t.live(name) == nil {
			names = append(names, name)
			if root := cmp.Or(items[i].Facts.PartOf, name); t.live(root) == nil {
				roots = append(roots, root)
			}
		}
	}
	if t.unseenNames, err = t.missingFrom(ctx, "resource_rows", names); err != nil {
		return err
	}
	t.withoutLineage, err = t.missingFrom(ctx, "lineages", roots)
	return err
}

// missingFrom returns those of the names that no row of the table has.
func (t *tx) missingFrom(ctx context.Context, table string, names []fleet.Name) (map[fleet.Name]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	missing, ids := make(map[fleet.Name]bool, len(names)), map[string][]string{} // by prefix
	for _, name := range names {
		if prefix := prefixOf(name); !missing[name] {
			ids[prefix], missing[name] = append(ids[prefix], name.ID), true
		}
	}
	found, err := queryAll(ctx, t, func(rows *sql.Rows) (name fleet.Name, err error) {
		err = rows.Scan(fullName{&name})
		return name, err
	}, `SELECT p.prefix || n.value FROM json_each(?) ids CROSS JOIN places p ON p.prefix = ids.key CROSS JOIN json_each(ids.value) n
		WHERE EXISTS (SELECT 1 FROM `+table+` r WHERE r.place = p.key AND r.id = n.value)`, asJSON(&ids))
	for _, name := range found {
		delete(missing, name)
	}
	return missing, err
}
