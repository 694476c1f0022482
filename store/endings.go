package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// Endings returns, oldest first, the events in which a standalone resource stopped running during some absences, which
// come oldest first too. Of more than query.MaxEndings, it returns the latest and one more. The result is shared.
func (s *Store) Endings(ctx context.Context, absences []query.Absence, projects []string) ([]query.Ending, error) {
	return s.keepEndings(ctx, "endings", absences, projects, func() (only []int64, err error) {
		if len(projects) < len(s.Scope().Projects) {
			only, err = s.fewWithNews(ctx, absences[0].Began, projects)
		}
		return only, err
	})
}

// EndingsFor is Endings, with those of the reader's own that it leaves out. They have a limit of their own.
func (s *Store) EndingsFor(ctx context.Context, reader string, absences []query.Absence, projects []string) ([]query.Ending, error) {
	latest, err := s.Endings(ctx, absences, projects)
	if err != nil || len(latest) <= query.MaxEndings {
		return latest, err
	}
	own, err := s.keepEndings(ctx, fmt.Sprintf("endings of %q", reader), absences, projects, func() ([]int64, error) {
		return s.ownedSince(ctx, reader, absences[0].Began)
	})
	all := slices.Concat(
		slices.DeleteFunc(slices.Clone(own), func(e query.Ending) bool { return e.Owner != reader }),
		slices.DeleteFunc(slices.Clone(latest), func(e query.Ending) bool { return e.Owner == reader }))
	slices.SortStableFunc(all, func(a, b query.Ending) int { return a.Time.Compare(b.Time) })
	return all, err
}

// keepEndings reads the endings of the resources whose keys candidates returns, or of all if it returns nil.
func (s *Store) keepEndings(ctx context.Context, what string, absences []query.Absence, projects []string, candidates func() ([]int64, error)) ([]query.Ending, error) {
	return keep(ctx, s, fmt.Sprint(what, absences, projects), func() (answer[[]query.Ending], error) {
		only, err := candidates()
		if err != nil {
			return answer[[]query.Ending]{}, err
		}
		endings, err := s.readEndings(ctx, absences, projects, only)
		through := absences[len(absences)-1].Ended
		matters := func(e fleet.Event) bool {
			during := !e.Time.After(through) || !e.Witnessed && e.LastRead.Before(through)
			// A shortfall also decides whether the resource's other endings count.
			return during && e.FromStage == fleet.Up || e.Kind == fleet.ShortfallChanged &&
				(during || slices.ContainsFunc(endings, func(ending query.Ending) bool { return ending.Name == e.Name }))
		}
		begunBefore := func(a touchedAction) bool {
			return !a.accepted.After(through) || len(endings) > 0 && !a.accepted.After(endings[len(endings)-1].Time)
		}
		// An ending has its resource's size and labels as they are now.
		ended := make([]string, len(endings))
		for i, ending := range endings {
			ended[i] = ending.Name.String()
		}
		return answer[[]query.Ending]{endings, func(t *touches) bool {
			return slices.ContainsFunc(t.news, matters) || slices.ContainsFunc(t.actions, begunBefore) || touching(ended...)(t)
		}}, err
	})
}

func (s *Store) readEndings(ctx context.Context, absences []query.Absence, projects []string, only []int64) (endings []query.Ending, err error) {
	next := time.Unix(0, math.MaxInt64)
	for _, absence := range slices.Backward(absences) {
		for _, period := range []string{
			`NOT n.witnessed AND n.time > :ended AND n.time <= :next AND e.last_read < :ended`, // found after the return
			`n.time > :began AND n.time <= :ended`,
		} {
			found, err := queryAll(ctx, s.history.lookups, s.scanEnding, fmt.Sprintf(selectEndings, period), append(s.projectArgs(projects),
				sql.Named("only", asJSON(&only)), sql.Named("began", at(absence.Began)), sql.Named("ended", at(absence.Ended)), sql.Named("next", at(next)),
				sql.Named("limit", query.MaxEndings+1-len(endings)))...)
			if err != nil {
				return nil, err
			}
			endings = append(endings, found...)
		}
		next = absence.Began
	}
	slices.Reverse(endings)
	return endings, nil
}

// fewWithNews lists the resources of some projects that may have had news since a time, which spares a recap the reading of
// other projects' endings. It is nil where they are so many that the recap will soon be full.
func (s *Store) fewWithNews(ctx context.Context, since time.Time, projects []string) ([]int64, error) {
	const many = 10 * query.MaxEndings
	places, err := deletedPlaces(ctx, s.history.lookups, s.Scope(), projects)
	if err != nil {
		return nil, err
	}
	keys, err := queryAll(ctx, s.history.lookups, scanValue[int64], `WITH `+wantedIDs+` SELECT resource FROM (`+deletedWithNews(`deleted_at + last_news > :since`)+`)
		UNION ALL SELECT key FROM resources WHERE deleted_at = 0 AND `+inProjects("name")+` LIMIT :limit`,
		append(s.projectArgs(projects), sql.Named("patterns", idPatterns(places, "")), sql.Named("since", at(since)), sql.Named("limit", many))...)
	if len(keys) == many {
		return nil, err
	}
	return append([]int64{}, keys...), err
}

// ownedSince lists a person's resources that are live, or were deleted after a time. It is never nil.
func (s *Store) ownedSince(ctx context.Context, person string, since time.Time) ([]int64, error) {
	// The snapshot comes first, so that what is deleted meanwhile is in one list or both.
	snapshot, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	keys := []int64{}
	for _, e := range snapshot.All {
		if e.OwnedBy == person {
			keys = append(keys, e.Key)
		}
	}
	filter, err := s.ownerFilter(ctx, s.history.lookups)
	if err != nil {
		return nil, err
	}
	condition := `n.deleted_at > ` + filter.arg(at(since)) + ` AND ` + filter.ownedByOneOf([]string{person}, false)
	deleted, err := queryAll(ctx, s.history.lookups, scanValue[int64], `SELECT n.resource FROM deleted_index n WHERE `+condition, filter.args...)
	return append(keys, deleted...), err
}

// selectEndings starts from event_rows, as a view cannot be told which index to use.
var selectEndings = `
	SELECT ` + eventColumns + `, r.name, r.facts, l.owner, ` + callerAt("r.creator") + `,
		coalesce((SELECT actor FROM actions WHERE ` + causedEvent + ` ORDER BY key DESC LIMIT 1), ''), coalesce(began.time, 0), coalesce(began.witnessed, false)
	FROM event_rows n INDEXED BY events_endings CROSS JOIN events e ON e.key = n.key
	CROSS JOIN resources r ON r.key = e.resource CROSS JOIN lineages l ON l.key = r.lineage
	LEFT JOIN event_rows began ON began.key = (SELECT key FROM events b WHERE b.resource = n.resource AND b.key < n.key
		AND b.kind IN ('appeared', 'state') AND b.stage IN ` + runningStages + ` AND b.from_stage NOT IN ` + runningStages + ` ORDER BY b.key DESC LIMIT 1)
	WHERE n.ending AND %s AND (:only = '' OR +n.resource IN (SELECT value FROM json_each(:only)))
	AND (e.kind = 'shortfall' AND e.before = '' OR e.kind IN ('state', 'gone') AND e.from_stage = 'up' AND e.stage NOT IN ` + runningStages + `)
	AND ` + inProjects("r.name") + ` AND (e.kind = 'shortfall' OR r.shortfall = '' AND ` + standalone + `)
	ORDER BY n.time DESC, n.key DESC LIMIT :limit`

func (s *Store) scanEnding(rows *sql.Rows) (ending query.Ending, err error) {
	var r fleet.Resource
	var name, actor string
	var facts []byte
	if err := rows.Scan(append(eventFields(&ending.Event), &name, &facts, &r.Lineage.Owner, callerColumn{&r.Creator}, &actor, nanos{&ending.Began}, &ending.BeganWitnessed)...); err != nil {
		return ending, err
	}
	// The owner depends on no fact but the labels.
	var some struct {
		Shape  fleet.Shape       `json:"shape"`
		Labels map[string]string `json:"labels"`
	}
	err = errors.Join(r.Name.UnmarshalText([]byte(name)), decodeFacts(facts, name, &some))
	r.Labels, ending.Shape = some.Labels, some.Shape
	ending.Name, ending.Owner = r.Name, s.entryOf(&r).OwnedBy
	ending.Attribute(false, actor != "")
	if ending.Origin == fleet.FromDashboard {
		ending.Actor = actor
	}
	return ending, err
}
