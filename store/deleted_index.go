package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// indexDeleted adds a resource to deleted_index, once its last event is stored and before its facts are compressed.
// Triggers keep it right from then on.
func (t *tx) indexDeleted(ctx context.Context, key int64) error {
	return t.exec(ctx, `INSERT INTO deleted_intake SELECT * FROM deleted_intake WHERE resource = +?`, key)
}

// deletedPlace is one collection of one zone, in which something may have been deleted.
type deletedPlace struct {
	key    int64
	prefix string
	// name has a space as its id, which no word of a search can match.
	name fleet.Name
}

// deletedPlaces lists those in the watched zones of some projects.
func deletedPlaces(ctx context.Context, q querier, scope fleet.Scope, projects []string) ([]deletedPlace, error) {
	places, err := queryAll(ctx, q, func(rows *sql.Rows) (p deletedPlace, err error) {
		if err := rows.Scan(&p.key, &p.prefix); err != nil {
			return p, err
		}
		p.name, err = fleet.ParseName(p.prefix + "id")
		p.name.ID = " "
		return p, err
	}, `SELECT key, prefix FROM places`)
	return slices.DeleteFunc(places, func(p deletedPlace) bool {
		return !slices.Contains(projects, p.name.Project) || !scope.Watches(p.name.Place())
	}), err
}

// wantedIDs is a table of places, each with the LIKE pattern of the ids to look for there, or null for all. idPatterns gives its parameter.
const wantedIDs = `wanted AS MATERIALIZED (SELECT key + 0 AS place, nullif(value, '%') AS pattern FROM json_each(:patterns))`

// idPatterns says, for each place, what an id must be like for the full name to hold the text, which is in lower case.
func idPatterns(places []deletedPlace, text string) jsonText[map[int64]string] {
	patterns := map[int64]string{}
	idAt := strings.LastIndexByte(text, '/') + 1
	for _, place := range places {
		switch prefix := strings.ToLower(place.prefix); {
		case strings.Contains(prefix, text):
			patterns[place.key] = "%"
		case idAt == 0:
			patterns[place.key] = "%" + likeText(text) + "%"
		case strings.HasSuffix(prefix, text[:idAt]):
			patterns[place.key] = likeText(text[idAt:]) + "%"
		}
	}
	return asJSON(&patterns)
}
