package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// DeletedPage asks for deleted incarnations in order of ListKey.
type DeletedPage struct {
	Collection fleet.Collection // or query.Fleet
	Projects   []string         // those that the reader sees
	Filter     query.Filter
	After      string // a ListKey, or empty
	Limit      int
}

// ListKey orders incarnations by name, and those of one name by age.
func ListKey(e *fleet.Entry) string { return fmt.Sprintf("%s %020d", e.Name, e.Key) }

// Deleted returns a page of the incarnations that no longer exist and match a filter, and how many do on all pages.
func (s *Store) Deleted(ctx context.Context, page DeletedPage) (entries []*fleet.Entry, total int, err error) {
	filter, err := s.deletedFilter(ctx, page)
	if err != nil {
		return nil, 0, err
	}
	matching := `FROM places p CROSS JOIN deleted_index n ON n.place = p.key WHERE ` + filter.where()
	if page.Collection == query.Fleet {
		matching += ` AND (SELECT standalone FROM resource_rows WHERE key = n.resource)`
	}
	counting := slices.Clone(filter.args)
	name, _, _ := strings.Cut(page.After, " ")
	id := fleet.LastSegment(name)
	onPage := fmt.Sprintf(` AND p.prefix >= %[1]s AND n.id >= iif(p.prefix = %[1]s, %[2]s, '')
		AND (p.prefix > %[1]s OR n.id > %[2]s OR printf('%%s%%s %%020d', p.prefix, n.id, n.resource) > %[3]s) ORDER BY p.prefix, n.id, n.resource LIMIT %[4]s`,
		filter.arg(strings.TrimSuffix(name, id)), filter.arg(id), filter.arg(page.After), filter.arg(page.Limit))
	entries, err = queryAll(ctx, s.history.searches, s.scanEntry,
		selectRows+`WHERE r.key IN (SELECT n.resource `+matching+onPage+`) ORDER BY r.name, r.key`, filter.args...)
	if err != nil || page.After == "" && len(entries) < page.Limit {
		return entries, len(entries), err
	}
	total, err = queryValue(ctx, s.history.searches, scanValue[int], `SELECT count(*) `+matching, counting...)
	return entries, total, err
}

func (s *Store) deletedFilter(ctx context.Context, page DeletedPage) (*deletedFilter, error) {
	f, err := s.ownerFilter(ctx, s.history.searches)
	if err != nil {
		return nil, err
	}
	f.Filter, f.feeds, f.now, f.prefixes = page.Filter, s.Feeds(), s.Now(), map[string]int64{}
	places, err := deletedPlaces(ctx, s.history.searches, s.Scope(), page.Projects)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		if place.name.Collection == page.Collection || page.Collection == query.Fleet {
			f.places = append(f.places, standIn(&fleet.Resource{Name: place.name, Record: fleet.Record{Key: place.key}}))
			f.prefixes[strings.ToLower(place.prefix)] = place.key
		}
	}
	kindsIn := page.Collection
	if kindsIn == query.Fleet {
		kindsIn = fleet.Nodes // a machine, whose own maintenance counts
	}
	f.kinds, err = queryAll(ctx, s.history.searches, func(rows *sql.Rows) (*fleet.Entry, error) {
		r := &fleet.Resource{Name: fleet.Name{Collection: kindsIn, ID: " "}}
		var maintenance bool
		err := rows.Scan(&r.Key, &r.State.Word, &r.State.Stage, &r.Tier, &r.Shape.Type, &r.Shape.Family, &maintenance)
		if maintenance {
			r.Node.Maintenance = &fleet.Maintenance{}
		}
		return standIn(r), err
	}, `SELECT key, state, stage, tier, type, family, maintenance FROM deleted_kinds`)
	return f, err
}

// standIn is a deleted entry with only a place's or a kind's values, so that the live fleet's filter can judge those.
func standIn(r *fleet.Resource) *fleet.Entry {
	r.DeletedAt = time.Unix(1, 0)
	r.Seal()
	return &fleet.Entry{Resource: r}
}
