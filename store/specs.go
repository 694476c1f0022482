package store

import (
	"cmp"
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

type keptSpec struct {
	origin fleet.SpecOrigin // empty when there is no row
	json   []byte
}

func keptSpecOf(ctx context.Context, q querier, key int64) (keptSpec, error) {
	return queryValue(ctx, q, func(rows *sql.Rows) (kept keptSpec, err error) {
		err = rows.Scan(&kept.origin, wholeJSON{&kept.json})
		return kept, err
	}, `SELECT origin, `+withValues+`json FROM specs WHERE resource = ?`, key)
}

func (t *tx) saveSpec(ctx context.Context, key int64, kept keptSpec) error {
	spec, err := t.cutValues(ctx, kept.json)
	if err != nil {
		return err
	}
	return t.exec(ctx, `
		INSERT INTO specs (resource, origin, json, cuts) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET origin = ?2, json = ?3, cuts = ?4`,
		key, kept.origin, compress(spec.rest, ""), spec.cuts)
}

// fullestSpec reads the kept spec, or else the latest document.
func fullestSpec(ctx context.Context, q querier, request *fleet.Resource) (keptSpec, error) {
	kept, err := keptSpecOf(ctx, q, request.Key)
	kept.origin = cmp.Or(kept.origin, request.SpecOrigin())
	if err == nil && len(kept.json) == 0 {
		kept.json, err = document(ctx, q, request.Key)
	}
	return kept, err
}

// keepSpec runs before a resource's document is replaced, and keeps whatever the new one lacks.
func (t *tx) keepSpec(ctx context.Context, old *fleet.Resource, newer fleet.Observation) error {
	kept, err := fullestSpec(ctx, t, old)
	if err != nil || kept.origin == fleet.SpecSent {
		return err
	}
	if kept.json, err = newer.Fuller(kept.json, newer.Document); err != nil {
		return err
	}
	return t.saveSpec(ctx, old.Key, kept)
}

// SpecSources gathers what is stored about a resource's spec. It holds metadata values, which are secret.
func (s *Store) SpecSources(ctx context.Context, request *fleet.Resource) (fleet.SpecSources, error) {
	kept, err := fullestSpec(ctx, s.reader, request)
	from := fleet.SpecSources{Origin: kept.origin, Spec: kept.json, Created: request.CreateTime, Reservation: request.Request.Reservation}
	if err == nil && kept.origin == fleet.SpecSent && request.Name.Collection == fleet.Instances {
		from.Latest, err = s.Document(ctx, request)
	}
	if err != nil || kept.origin == fleet.SpecSent {
		return from, err
	}
	// The bounds leave out the nodes of the name's other incarnations.
	nodes, err := queryAll(ctx, s.reader, scanRow, selectRows+`
		WHERE r.lineage = +?1 AND r.name != +?2 AND r.create_time >= +?3
		AND NOT EXISTS (SELECT 1 FROM resources WHERE (place, id) = (SELECT place, id FROM resources WHERE key = +?4)
			AND create_time > +?3 AND create_time <= r.create_time) ORDER BY r.key`,
		request.Lineage.Key, request.Name.String(), at(request.CreateTime), request.Key)
	for _, node := range nodes {
		from.MemberIDs = append(from.MemberIDs, node.Name.ID)
		if kept.origin == fleet.SpecLate {
			document, err := s.Document(ctx, node.Resource)
			if err != nil {
				return from, err
			}
			from.Members = append(from.Members, document)
		}
	}
	return from, err
}

// MadeHere reports whether tpuboard made this very incarnation. Unlike Creator, it still knows once the action has been pruned.
func (s *Store) MadeHere(ctx context.Context, r *fleet.Resource) (bool, error) {
	return queryValue(ctx, s.reader, scanValue[bool], `SELECT true FROM specs WHERE resource = ? AND origin = ?`, r.Key, fleet.SpecSent)
}
