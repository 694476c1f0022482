package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"tpuboard/internal/fleet"
)

// placedCycle is a cycle with the step at which a list shows it.
type placedCycle struct {
	cycle *fleet.Cycle
	at    ActivityCursor
}

// stretch is the time between the oldest and the newest of some lines about one name.
type stretch struct {
	Prefix, ID     string
	Oldest, Newest int64
}

// selectSteps widens each stretch to the starts of a run on either side of it, since no cycle reaches across a start.
var selectSteps = fmt.Sprintf(`
	WITH asked AS MATERIALIZED (
		SELECT p.key AS place, s.value ->> 'ID' AS id, p.prefix || (s.value ->> 'ID') AS name, s.value ->> 'Oldest' AS oldest, s.value ->> 'Newest' AS newest
		FROM json_each(?) s CROSS JOIN places p ON p.prefix = s.value ->> 'Prefix'),
	widened AS MATERIALIZED (SELECT place, id, name,
		coalesce((SELECT e.time FROM %[1]s WHERE %[2]s AND %[3]s AND +e.time < oldest ORDER BY r.create_time DESC, e.key DESC LIMIT 1), 0) AS oldest,
		coalesce((SELECT e.time FROM %[1]s WHERE %[2]s AND (+r.deleted_at = 0 OR +r.deleted_at >= newest) AND %[3]s AND +e.time > newest
			ORDER BY r.create_time, e.key LIMIT 1), 1 << 62) AS newest
		FROM asked s)
	SELECT e.time, %[4]d, e.key, e.quiet FROM widened s CROSS JOIN %[1]s
		WHERE %[2]s AND (+r.deleted_at = 0 OR +r.deleted_at >= oldest) AND +e.time BETWEEN oldest AND newest AND e.kind IN ('appeared', 'state', 'gone', 'shortfall')
	UNION ALL SELECT accepted_at, %[5]d, a.key, false FROM widened s CROSS JOIN actions a INDEXED BY actions_by_target ON a.target = s.name
		WHERE accepted_at BETWEEN oldest AND newest AND step != '' AND verb IN ('requeue', 'create', 'start', 'delete')
	ORDER BY 1, 2, 3`,
	`resource_rows r INDEXED BY resources_by_name CROSS JOIN events e ON e.resource = r.key`, `r.place = s.place AND r.id = s.id`, startsRun, ofEvents, ofActions)

// cyclesOf finds the cycles that some lines, which come newest first, are steps of. Each is placed at its newest step that the filter lists, up to top.
func (a activitySearch) cyclesOf(ctx context.Context, lines []fleet.Activity, top ActivityCursor) (map[ActivityCursor]placedCycle, error) {
	if !a.folds() {
		return nil, nil
	}
	byName, quiet, err := a.stepsAround(ctx, lines)
	isQuiet := func(step fleet.Activity) bool { return quiet[cursorOf(step)] }
	placed := map[ActivityCursor]placedCycle{}
	for _, steps := range byName {
		for _, cycle := range fleet.Cycles(steps) {
			if isQuiet(cycle.Steps[0]) { // a node that followed its request
				continue
			}
			cycle.Steps = slices.DeleteFunc(cycle.Steps, isQuiet)
			place := placedCycle{cycle: cycle}
			for _, step := range cycle.Steps {
				listed := step.Event != nil && a.wantsEvent(*step.Event) || step.Action != nil && a.wantsAction(step.Action.Status)
				if listed && cursorOf(step).compare(top) <= 0 {
					place.at = cursorOf(step)
				}
			}
			for _, step := range cycle.Steps {
				placed[cursorOf(step)] = place
			}
		}
	}
	return placed, err
}

// stepsAround reads, oldest first, what may be in one cycle with any of the lines, and which of that is no news.
func (a activitySearch) stepsAround(ctx context.Context, lines []fleet.Activity) (byName map[fleet.Name][]fleet.Activity, quiet map[ActivityCursor]bool, err error) {
	var stretches []stretch
	index := map[fleet.Name]int{}
	for _, line := range lines {
		if line.AuditEntry != nil {
			continue
		}
		name := line.Name()
		if _, met := index[name]; !met {
			index[name] = len(stretches)
			stretches = append(stretches, stretch{Prefix: prefixOf(name), ID: name.ID, Newest: line.Time().UnixNano()})
		}
		stretches[index[name]].Oldest = line.Time().UnixNano()
	}
	if len(stretches) == 0 {
		return nil, nil, nil
	}
	quiet = map[ActivityCursor]bool{}
	cursors, err := queryAll(ctx, a.recent, func(rows *sql.Rows) (c ActivityCursor, err error) {
		var isQuiet bool
		err = rows.Scan(&c.time, &c.table, &c.key, &isQuiet)
		quiet[c] = isQuiet
		return c, err
	}, selectSteps, asJSON(&stretches))
	if err != nil {
		return nil, nil, err
	}
	steps, err := a.lines(ctx, cursors)
	byName = map[fleet.Name][]fleet.Activity{}
	for _, step := range steps {
		byName[step.Name()] = append(byName[step.Name()], step)
	}
	return byName, quiet, err
}
