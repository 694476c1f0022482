package store

import (
	"context"
	"database/sql"
	"maps"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// edits says which of a snapshot's annotations a transaction has written to.
type edits struct {
	asks                    []*fleet.Ask
	actions                 []string     // their ids
	leases, races           []fleet.Rule // as they were saved
	unleased                []fleet.Name // what a lease has moved away from
	acknowledgements, rules bool
}

func loadAnnotations(ctx context.Context, q querier) (a query.Annotations, err error) {
	unfinished, err := queryAll(ctx, q, scanAction, selectActions+`WHERE finished_at = 0`)
	if err != nil {
		return a, err
	}
	a.Unfinished = map[fleet.Name]*fleet.Action{}
	for _, action := range unfinished {
		if err := addOriginal(ctx, q, action); err != nil {
			return a, err
		}
		a.Unfinished[action.Target] = action
	}
	if a.Acknowledgements, err = acknowledgementsBySubject(ctx, q); err != nil {
		return a, err
	}
	if a.Leases, err = leasesInForce(ctx, q); err != nil {
		return a, err
	}
	races, err := racesInForce(ctx, q)
	if err != nil {
		return a, err
	}
	a.SetRaces(races)
	a.KeptAlive, err = keptAlive(ctx, q)
	return a, err
}

// readAnnotations runs just before the commit, and reads back what has been edited. So a snapshot needs no SQL, and agrees with one commit.
func (t *tx) readAnnotations(ctx context.Context) (err error) {
	a := &t.annotations
	*a = t.store.mirror.annotations
	t.applyEditedLeases()
	t.applyEditedRaces()
	if t.edited.acknowledgements {
		if a.Acknowledgements, err = acknowledgementsBySubject(ctx, t); err != nil {
			return err
		}
	}
	if t.edited.rules {
		if a.KeptAlive, err = keptAlive(ctx, t); err != nil {
			return err
		}
	}
	return t.readEditedActions(ctx)
}

func (t *tx) readEditedActions(ctx context.Context) error {
	ids := t.edited.actions
	// Saving a resource can give its action a createTime, or what it made.
	for name := range t.rows {
		if action := t.annotations.Unfinished[name]; action != nil {
			ids = append(ids, action.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	unfinished := maps.Clone(t.annotations.Unfinished)
	for _, id := range ids {
		switch action, err := findOne(ctx, t, scanAction, selectActions+`WHERE id = ?`, id); {
		case err != nil:
			return err
		case action.FinishedAt.IsZero():
			if err := addOriginal(ctx, t, action); err != nil {
				return err
			}
			unfinished[action.Target] = action
		case unfinished[action.Target] != nil && unfinished[action.Target].ID == id:
			delete(unfinished, action.Target)
		}
	}
	t.annotations.Unfinished = unfinished
	return nil
}

func acknowledgementsBySubject(ctx context.Context, q querier) (map[string]fleet.Acknowledgements, error) {
	all, err := acknowledgements(ctx, q)
	bySubject := map[string]fleet.Acknowledgements{}
	for _, a := range all {
		if bySubject[a.Subject] == nil {
			bySubject[a.Subject] = fleet.Acknowledgements{}
		}
		bySubject[a.Subject][a.Finding] = a
	}
	return bySubject, err
}

// keptAlive includes the winners of races that race again.
func keptAlive(ctx context.Context, q querier) (map[fleet.Name]bool, error) {
	names, err := queryAll(ctx, q, func(rows *sql.Rows) (name fleet.Name, err error) {
		err = rows.Scan(fullName{&name})
		return name, err
	}, `SELECT subject FROM rules WHERE finished_at = 0 AND kind = ?
		UNION SELECT rule ->> '$.race.winnerName' AS winner FROM rules
		WHERE finished_at = 0 AND kind = ? AND rule ->> '$.race.again' IS NOT NULL AND winner != ''`, fleet.KeepAliveRule, fleet.RaceRule)
	kept := make(map[fleet.Name]bool, len(names))
	for _, name := range names {
		kept[name] = true
	}
	return kept, err
}
