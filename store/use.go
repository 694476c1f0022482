package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// How many resources one transaction takes. Another owner can move a year of days.
const (
	useBatch   = 50
	reownBatch = 5
)

// LoadUse returns the histories of those resources that have one, by key.
func (s *Store) LoadUse(ctx context.Context, keys []int64) (map[int64]fleet.UseHistory, error) {
	histories := map[int64]fleet.UseHistory{}
	if len(keys) == 0 {
		return histories, nil
	}
	return histories, eachRow(ctx, s.reader, func(rows *sql.Rows) error {
		var key int64
		var h fleet.UseHistory
		var day sql.NullInt64
		var points []byte
		if err := rows.Scan(&key, asJSON(&h), &day, &points); err != nil {
			return err
		}
		h.Points = histories[key].Points
		for day.Valid && h.End().Day() < day.Int64 {
			h.Points = append(h.Points, fleet.NoData)
		}
		for _, point := range points {
			h.Points = append(h.Points, fleet.UsePoint(point)-1)
		}
		histories[key] = h
		return nil
	}, `WITH states AS MATERIALIZED (SELECT resource, json, (json ->> 'first') / ? AS first FROM use_states WHERE resource IN (SELECT value FROM json_each(?)))
		SELECT s.resource, json, day, points FROM states s LEFT JOIN use_points p ON p.day IN (first, first + 1, first + 2) AND p.resource = s.resource
		ORDER BY s.resource, day`, int64(fleet.SlotsPerDay), asJSON(&keys))
}

// UseChange is a resource's new history, with the days in which it differs from the stored one.
type UseChange struct {
	Resource     int64
	History      fleet.UseHistory
	Days         []int64
	Announcement *fleet.Announcement
}

// SaveUse stores changes to a project's live resources, and brings the sums up to date with them and with their owners.
// It works in short transactions, each of which leaves its resources whole.
func (s *Store) SaveUse(ctx context.Context, project string, changes []UseChange, idleAfter time.Duration) error {
	lives := map[int64]fleet.Life{}
	err := s.ReadReport(ctx, []string{project}, func(r *Report) error {
		for _, life := range r.lives {
			lives[life.Key] = life
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.followOwners(ctx, lives); err != nil {
		return err
	}
	return writeUseInBatches(ctx, s, changes, useBatch, func(sums *sums, change UseChange) error {
		if life, known := lives[change.Resource]; known {
			return sums.saveUse(ctx, life, change, idleAfter)
		}
		return nil
	})
}

func writeUseInBatches[T any](ctx context.Context, s *Store, items []T, size int, write func(*sums, T) error) error {
	var rest time.Duration
	for batch := range slices.Chunk(items, size) {
		if err := pause(ctx, rest); err != nil {
			return err
		}
		began := time.Now()
		err := s.writeAs(ctx, repeatable, func(t *tx) error {
			all := &sums{tx: t, groups: map[fleet.Group]*groupRow{}}
			for _, item := range batch {
				if err := write(all, item); err != nil {
					return err
				}
			}
			return errors.Join(all.saveUseSums(ctx), all.saveGroups(ctx))
		})
		if err != nil {
			return err
		}
		rest = time.Since(began)
	}
	return nil
}

func (s *sums) saveUse(ctx context.Context, life fleet.Life, change UseChange, idleAfter time.Duration) error {
	h := change.History
	classes, tenures := h.Classes(idleAfter), life.Tenures()
	for _, day := range change.Days {
		first := fleet.Slot(day) * fleet.SlotsPerDay
		var points []byte
		for _, point := range h.Between(first, min(first+fleet.SlotsPerDay, h.End())) {
			points = append(points, byte(point+1))
		}
		err := errors.Join(
			s.exec(ctx, `INSERT INTO use_points (day, resource, points) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET points = excluded.points`, day, life.Key, points),
			s.replaceUseDay(ctx, life.Key, day, byGroup(life, tenures, first, &classes[day-h.First.Day()])))
		if err != nil {
			return err
		}
	}
	return errors.Join(
		s.exec(ctx, `INSERT INTO use_states (resource, json, owner) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json`, life.Key, asJSON(&h), life.Owner()),
		s.announce(ctx, "", change.Announcement))
}

// byGroup keeps the periods of a day that chip-hours count too, so that use never adds up to more than they do.
func byGroup(life fleet.Life, tenures []fleet.Tenure, first fleet.Slot, classes *fleet.DayClasses) map[fleet.Group]*fleet.DayClasses {
	groups := map[fleet.Group]*fleet.DayClasses{}
	for _, tenure := range tenures {
		from, to := max(fleet.SlotFrom(tenure.Start)-first, 0), min(fleet.SlotAt(tenure.End)-first, fleet.SlotsPerDay)
		if from >= to || countUse(classes[from:to]).measured == 0 {
			continue
		}
		group := life.GroupAt(tenure.Owner, tenure.Start)
		if groups[group] == nil {
			groups[group] = &fleet.DayClasses{}
		}
		copy(groups[group][from:to], classes[from:to])
	}
	return groups
}

// pruneUse drops the points that no history holds any more, with a day to spare for an outage.
func (s *Store) pruneUse(ctx context.Context) error {
	oldest := fleet.SlotAt(s.Now()).Day() - fleet.UseDays - 1
	return s.inBatches(ctx, func(t *tx) (bool, error) {
		deleted, err := t.delete(ctx, `DELETE FROM use_points WHERE rowid IN (SELECT rowid FROM use_points WHERE day < ? LIMIT ?)`, oldest, pruneEvents)
		return deleted == pruneEvents, err
	})
}
