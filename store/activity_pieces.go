package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"tpuboard/internal/fleet"
)

// stepsPerPiece bounds what one row reads and shows. A script that retries every minute makes thousands of steps between two starts.
const stepsPerPiece = 150

// stretch is the time between the oldest and the newest of some lines about one name.
type stretch struct {
	Prefix, ID     string
	Oldest, Newest int64
}

// selectSteps widens each stretch to the starts of a run on either side of it, since no cycle reaches across a start.
var selectSteps = fmt.Sprintf(`
	WITH stretches AS MATERIALIZED (
		SELECT s.key AS asked, p.key AS place, s.value ->> 'ID' AS id, p.prefix || (s.value ->> 'ID') AS name, s.value ->> 'Oldest' AS oldest, s.value ->> 'Newest' AS newest
		FROM json_each(?) s CROSS JOIN places p ON p.prefix = s.value ->> 'Prefix'),
	widened AS MATERIALIZED (SELECT asked, place, id, name,
		coalesce((SELECT e.time FROM %[1]s WHERE %[2]s AND %[3]s AND +e.time < oldest ORDER BY r.create_time DESC, e.key DESC LIMIT 1), 0) AS oldest,
		coalesce((SELECT e.time FROM %[1]s WHERE %[2]s AND (+r.deleted_at = 0 OR +r.deleted_at >= newest) AND %[3]s AND +e.time > newest
			ORDER BY r.create_time, e.key LIMIT 1), 1 << 62) AS newest
		FROM stretches s)
	SELECT e.time, %[4]d, e.key, s.asked, e.quiet, %[3]s, coalesce((SELECT name FROM callers WHERE key = r.creator), '') FROM widened s CROSS JOIN %[1]s
		WHERE %[2]s AND (+r.deleted_at = 0 OR +r.deleted_at >= oldest) AND +e.time BETWEEN oldest AND newest
		AND (e.kind IN ('appeared', 'state', 'gone', 'shortfall') OR e.kind = 'health' AND e.after = '' AND NOT e.quiet)
	UNION ALL SELECT accepted_at, %[5]d, a.key, s.asked, false, false, '' FROM widened s CROSS JOIN actions a INDEXED BY actions_by_target ON a.target = s.name
		WHERE accepted_at BETWEEN oldest AND newest AND step != '' AND verb IN ('requeue', 'create', 'start', 'delete')`,
	`resource_rows r INDEXED BY resources_by_name CROSS JOIN events e ON e.resource = r.key`, `r.place = s.place AND r.id = s.id`, startsRun, ofEvents, ofActions)

// mayBeStep is the choice of lines that selectSteps makes.
func mayBeStep(line fleet.Activity) bool {
	if a := line.Action; a != nil {
		return a.Accepted() && (a.Verb.BringsChips() || a.Verb == fleet.Delete)
	}
	return line.Event != nil && (line.Event.IsState() || line.Event.Kind == fleet.ShortfallChanged || line.Event.EndsHealth())
}

// stepOutline is the little of a step that is cheap to read.
type stepOutline struct {
	at            ActivityCursor
	stretch       int
	quiet, starts bool
	creator       string
}

// piece is steps of one name that no cycle reaches beyond. Pieces are counted from the last start, so every page cuts them alike.
type piece struct {
	start ActivityCursor // of the run just before it, if there is one
	steps []stepOutline
	more  bool // it was cut at stepsPerPiece
	read  bool
}

// outline finds the pieces of the lines that are in none yet.
func (f *cycleFinder) outline(ctx context.Context, lines []fleet.Activity) error {
	var stretches []stretch
	index := map[fleet.Name]int{}
	for _, line := range lines {
		if !mayBeStep(line) || f.pieces[cursorOf(line)] != nil {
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
		return nil
	}
	steps, err := queryAll(ctx, f.search.recent, func(rows *sql.Rows) (s stepOutline, err error) {
		err = rows.Scan(&s.at.time, &s.at.table, &s.at.key, &s.stretch, &s.quiet, &s.starts, &s.creator)
		return s, err
	}, selectSteps, asJSON(&stretches))
	if err != nil {
		return err
	}
	byStretch := make([][]stepOutline, len(stretches))
	for _, step := range steps {
		byStretch[step.stretch] = append(byStretch[step.stretch], step)
	}
	for i, own := range byStretch {
		slices.SortFunc(own, func(x, y stepOutline) int { return x.at.compare(y.at) })
		f.cut(own, stretches[i])
	}
	return nil
}

// cut makes pieces of one name's steps. Those between two starts that lie outside the stretch were read only in part, and are dropped.
func (f *cycleFinder) cut(steps []stepOutline, asked stretch) {
	var start ActivityCursor
	for len(steps) > 0 {
		count := len(steps)
		if i := slices.IndexFunc(steps, func(s stepOutline) bool { return s.starts }); i >= 0 {
			count = i + 1
		}
		last := steps[count-1].at
		if last.time >= asked.Oldest && steps[0].at.time <= asked.Newest {
			for some := range slices.Chunk(steps[:count], stepsPerPiece) {
				p := &piece{start: start, steps: some, more: some[len(some)-1].at != last}
				for _, step := range some {
					f.pieces[step.at] = p
				}
				start = ActivityCursor{}
			}
		}
		start, steps = last, steps[count:]
	}
}
