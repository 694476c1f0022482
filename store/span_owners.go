package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/fleet"
)

const reviewBatch = 500

// reviewOwners moves the next few spans to whom the rules now name. A rule for what had no owner covers its past too.
func (s *sums) reviewOwners(ctx context.Context) error {
	if rules := s.store.Policy().Ownership(); !rules.Equal(s.state.rules) {
		differ, err := ownersMayDiffer(ctx, s.tx, s.state.rules, rules)
		if err != nil {
			return err
		}
		s.state.rules = rules
		if differ {
			s.state.reviewed = &spanKey{}
		}
	}
	last := s.state.reviewed
	if last == nil {
		return nil
	}
	spans, err := s.reviewSpans(ctx, `(scale, ended, resource) > (?, ?, ?) ORDER BY scale, ended, resource LIMIT ?`, last.Scale, last.Ended, last.Resource, reviewBatch)
	s.state.reviewed = nil
	if len(spans) == reviewBatch {
		s.state.reviewed = &spans[len(spans)-1].spanKey
	}
	return err
}

// reviewOwnersOf is for deleted resources whose creator has only now been learnt.
func (s *sums) reviewOwnersOf(ctx context.Context, resources []*fleet.Resource) error {
	for _, r := range resources {
		_, err := s.reviewSpans(ctx, `scale IN (SELECT scale FROM scales) AND ended BETWEEN ? AND ? AND resource = ?`, r.CreateTime.UnixMilli(), r.DeletedAt.UnixMilli(), r.Key)
		if err != nil {
			return err
		}
	}
	return nil
}

// reviewSpans moves the spans that meet a condition to their owners, and returns them.
func (s *sums) reviewSpans(ctx context.Context, condition string, args ...any) (spans []spanRow, _ error) {
	var keys []int64
	var groups []fleet.Group
	err := eachRow(ctx, s.tx, func(rows *sql.Rows) error {
		var r spanRow
		var g fleet.Group
		err := rows.Scan(&r.parts, &r.Scale, &r.Ended, &r.Resource, &r.length, &r.group, &g.Owner, asJSON(&g.Shape))
		spans, keys, groups = append(spans, r), append(keys, r.Resource), append(groups, g)
		return err
	}, withScales+`SELECT parts, scale, ended, resource, length, group_key, owner, shape FROM spans CROSS JOIN report_groups ON key = group_key WHERE `+condition, args...)
	entries, errEntries := loadEntries(ctx, s.tx, keys, s.state.rules.Policy())
	handovers, errHandovers := handoversOf(ctx, s.tx, keys)
	if err := errors.Join(err, errEntries, errHandovers); err != nil {
		return nil, err
	}
	for i, r := range spans {
		life := fleet.Life{Entry: entries[r.Resource], Handovers: handovers[r.Resource]}
		if life.Entry == nil {
			continue // it is being pruned
		}
		// Its start was rounded down, perhaps to before the handover with which it began.
		if owner := life.OwnerAt(time.UnixMilli(r.Ended - r.length + 1).Add(-time.Nanosecond)); owner != groups[i].Owner {
			to := life.Group(owner)
			to.Shape = groups[i].Shape // its size at the time
			err := s.moveSpans(ctx, r, to)
			if err == nil {
				err = s.reownUse(ctx, life, (r.Ended-r.length)/dayMillis, r.Ended/dayMillis)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return spans, nil
}

func (s *sums) moveSpans(ctx context.Context, r spanRow, to fleet.Group) (err error) {
	s.sumSpans(r, -1)
	if r.group, err = s.groupKey(ctx, to, time.UnixMilli(r.Ended)); err != nil {
		return err
	}
	s.sumSpans(r, 1)
	return s.exec(ctx, `UPDATE spans SET group_key = ? WHERE scale = ? AND ended = ? AND resource = ?`, r.group, r.Scale, r.Ended, r.Resource)
}
