package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
)

// sumUse adds a row of use_days to the blocks that hold its day, or with a sign of -1 takes it out.
func (s *sums) sumUse(day, group int64, classes *fleet.DayClasses, sign int64) {
	if s.use == nil {
		s.use = map[sumBlock]useCounts{}
	}
	counts := countUse(classes[:])
	for _, days := range blockDays() {
		block := sumBlock{days, day / days, group}
		s.use[block] = s.use[block].plus(counts, sign)
	}
}

func (s *sums) saveUseSums(ctx context.Context) error {
	for b, c := range s.use {
		if c == (useCounts{}) {
			continue
		}
		err := s.exec(ctx, `INSERT INTO use_sums (days, block, group_key, measured, used, idle) VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET measured = measured + excluded.measured, used = used + excluded.used, idle = idle + excluded.idle`,
			b.days, b.block, b.group, c.measured, c.used, c.idle)
		if err != nil {
			return err
		}
	}
	return nil
}

// replaceUseDay puts new rows in place of those that a resource has for a day.
func (s *sums) replaceUseDay(ctx context.Context, resource, day int64, groups map[fleet.Group]*fleet.DayClasses) error {
	err := eachRow(ctx, s.tx, func(rows *sql.Rows) error {
		var group int64
		var stretches []byte
		err := rows.Scan(&group, &stretches)
		s.sumUse(day, group, new(decodeStretches(stretches)), -1)
		return err
	}, `DELETE FROM use_days WHERE day = +? AND resource = +? RETURNING group_key, stretches`, day, resource)
	if err != nil {
		return err
	}
	for group, classes := range groups {
		key, err := s.groupKey(ctx, group, (fleet.Slot(day+1) * fleet.SlotsPerDay).Start())
		if err != nil {
			return err
		}
		s.sumUse(day, key, classes, 1)
		if err := s.exec(ctx, `INSERT INTO use_days (day, resource, group_key, stretches) VALUES (?, ?, ?, ?)`, day, resource, key, encodeStretches(classes)); err != nil {
			return err
		}
	}
	return nil
}

// followOwners finds the resources whose owner has changed. One who comes without a handover, as by a new rule, gets its past too.
func (s *Store) followOwners(ctx context.Context, lives map[int64]fleet.Life) error {
	var changed []fleet.Life
	err := eachRow(ctx, s.reader, func(rows *sql.Rows) error {
		var key int64
		var owner string
		err := rows.Scan(&key, &owner)
		if err == nil && owner != lives[key].Owner() {
			changed = append(changed, lives[key])
		}
		return err
	}, `SELECT resource, owner FROM use_states WHERE resource IN (SELECT value FROM json_each(nullif(?, '')))`, asJSON(new(slices.Collect(maps.Keys(lives)))))
	if err != nil {
		return err
	}
	return writeUseInBatches(ctx, s, changed, reownBatch, func(sums *sums, life fleet.Life) error { return sums.followOwner(ctx, life) })
}

// followOwner does nothing for a resource whose use is in the right groups, or was never read.
func (s *sums) followOwner(ctx context.Context, life fleet.Life) error {
	owner, err := findOne(ctx, s.tx, scanValue[string], `SELECT owner FROM use_states WHERE resource = +?`, life.Key)
	if err != nil || owner == life.Owner() {
		return IgnoreNotFound(err)
	}
	return errors.Join(
		s.reownUse(ctx, life, max(fleet.SlotAt(life.CreateTime).Day(), 0), fleet.SlotAt(s.now).Day()),
		s.exec(ctx, `UPDATE use_states SET owner = ? WHERE resource = +?`, life.Owner(), life.Key))
}

// reownUse moves a resource's use, from one day to another, to whose it is now known to have been.
func (s *sums) reownUse(ctx context.Context, life fleet.Life, firstDay, lastDay int64) error {
	days, moved := map[int64]map[fleet.Group]*fleet.DayClasses{}, map[int64]bool{}
	err := eachRow(ctx, s.tx, func(rows *sql.Rows) error {
		var day int64
		var stretches []byte
		var was fleet.Group
		if err := rows.Scan(&day, &stretches, &was.Source, &was.Project, &was.Zone, asJSON(&was.Shape), &was.Tier, &was.Owner); err != nil {
			return err
		}
		if days[day] == nil {
			days[day] = map[fleet.Group]*fleet.DayClasses{}
		}
		group := was
		for i, class := range decodeStretches(stretches) {
			if class == fleet.Unmeasured {
				continue
			}
			group.Owner = life.OwnerAt((fleet.Slot(day)*fleet.SlotsPerDay + fleet.Slot(i)).Start())
			if days[day][group] == nil {
				days[day][group] = &fleet.DayClasses{}
			}
			days[day][group][i], moved[day] = class, moved[day] || group != was
		}
		return nil
	}, `WITH RECURSIVE wanted (day) AS (SELECT max(+?1, (SELECT min(day) FROM use_days)) UNION ALL SELECT day + 1 FROM wanted WHERE day < +?2)
		SELECT d.day, stretches, source, project, zone, shape, tier, owner
		FROM wanted w CROSS JOIN use_days d ON d.day = w.day AND resource = +?3 CROSS JOIN report_groups ON key = group_key`, firstDay, lastDay, life.Key)
	for day, groups := range days {
		if err == nil && moved[day] {
			err = s.replaceUseDay(ctx, life.Key, day, groups)
		}
	}
	return err
}
