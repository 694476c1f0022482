package store

import (
	"context"
	"errors"
	"strings"

	"tpuboard/internal/fleet"
)

// hasName finds resources or lineages by name, through an index. Its parameters are prefixOf the name, and its id.
const hasName = `place = (SELECT key FROM places WHERE prefix = +?) AND id = +?`

// selectLineageName needs a condition on l.
const selectLineageName = `SELECT p.prefix || l.id FROM lineages l JOIN places p ON p.key = l.place `

func prefixOf(name fleet.Name) string { return strings.TrimSuffix(name.String(), name.ID) }

// placeKey finds or stores the place of a name.
func (t *tx) placeKey(ctx context.Context, name fleet.Name) (int64, error) {
	prefix := prefixOf(name)
	if key, met := t.places[prefix]; met {
		return key, nil
	}
	key, err := findOne(ctx, t, scanValue[int64], `SELECT key FROM places WHERE prefix = +?`, prefix)
	if errors.Is(err, ErrNotFound) {
		key, err = t.insert(ctx, `INSERT INTO places (prefix) VALUES (?)`, prefix)
	}
	if err == nil {
		t.places[prefix] = key
	}
	return key, err
}
