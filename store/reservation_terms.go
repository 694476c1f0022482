package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"tpuboard/internal/fleet"
)

// noteReservations ends the terms that a zone no longer lists, and begins those that are new.
func (t *tx) noteReservations(ctx context.Context, place fleet.Place, listed []fleet.Reservation) error {
	var terms []string
	for _, r := range listed {
		r.Used, r.Calendar = 0, false // neither is part of its terms
		term, err := json.Marshal(r)
		if err != nil {
			return err
		}
		terms = append(terms, string(term))
	}
	args := []any{place.Source, place.Project, place.Zone, at(t.now), asJSON(&terms)}
	err := t.exec(ctx, `UPDATE reservation_terms SET ended = ?4 WHERE source = ?1 AND project = ?2 AND zone = ?3 AND ended = 0
		AND reservation NOT IN (SELECT value FROM json_each(nullif(?5, '')))`, args...)
	if err != nil || len(terms) == 0 {
		return err
	}
	return t.exec(ctx, `INSERT OR IGNORE INTO reservation_terms (source, project, zone, reservation, began, ended) SELECT ?1, ?2, ?3, value, ?4, 0 FROM json_each(?5)`, args...)
}

// ReservationTerms are cut down to a period, and to the history that is kept.
func (r *Report) ReservationTerms(ctx context.Context, p fleet.Period) ([]fleet.ReservationTerm, error) {
	terms, err := queryAll(ctx, r.view, func(rows *sql.Rows) (t fleet.ReservationTerm, err error) {
		err = rows.Scan(&t.Source, &t.Project, &t.Zone, asJSON(&t.Reservation), nanos{&t.Start}, nanos{&t.End})
		t.End = fleet.Earlier(cmp.Or(t.End, r.Now), cmp.Or(t.Reservation.End, r.Now))
		t.Period = t.Within(p).Within(r.kept())
		return t, err
	}, `SELECT source, project, zone, reservation, began, ended FROM reservation_terms WHERE began < ? AND (ended = 0 OR ended > ?)`, at(p.End), at(p.Start))
	return slices.DeleteFunc(terms, func(t fleet.ReservationTerm) bool { return t.Empty() || !r.scope.Watches(t.Place) }), err
}
