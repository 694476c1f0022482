package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/fleet"
)

// ChartSum is what was watched of one zone in one column of a chart. Its chips are in chip-seconds.
type ChartSum struct {
	Running, Waiting, Dead float64
	Preemptions            int
}

func (c *ChartSum) add(phase fleet.Phase, chipSeconds float64) {
	switch phase {
	case fleet.Running:
		c.Running += chipSeconds
	case fleet.Waiting:
		c.Waiting += chipSeconds
	case fleet.Dead:
		c.Dead += chipSeconds
	}
}

type chartSums struct {
	fleet.Columns
	shown   fleet.Period
	byPlace map[fleet.Place][]ChartSum
}

func newChartSums(columns fleet.Columns, now time.Time) chartSums {
	return chartSums{columns, fleet.Period{Start: columns.Start(now), End: now}, map[fleet.Place][]ChartSum{}}
}

func (c chartSums) of(place fleet.Place) []ChartSum {
	if c.byPlace[place] == nil {
		c.byPlace[place] = make([]ChartSum, c.Count)
	}
	return c.byPlace[place]
}

// charted follows the fleet page: a standalone node counts only while it runs, and a group that has ended only if that left its VMs.
func charted(life fleet.Life, stay fleet.Stay) bool {
	switch phase := stay.Stage.Phase(); life.Name.Collection {
	case fleet.Nodes:
		return phase == fleet.Running
	case fleet.Groups:
		return phase != fleet.Dead || stay.Cause == fleet.Preempted || stay.Cause == fleet.Failed
	}
	return true
}

func (c chartSums) add(life fleet.Life) {
	columns := c.of(life.Name.Place())
	for _, stay := range life.Stays {
		phase := stay.Stage.Phase()
		if stay.End.Before(c.shown.Start) || !charted(life, stay) {
			continue
		}
		if stay.Preempted() {
			columns[min(int(stay.End.Sub(c.shown.Start)/c.Width), c.Count-1)].Preemptions++
		}
		for _, part := range life.BySize(life.Watched(stay)) {
			chips := life.ShapeAt(part.Start).Chips
			part = part.Within(c.shown)
			for from, to := part.Start.Sub(c.shown.Start), part.End.Sub(c.shown.Start); from < to; {
				i := from / c.Width
				next := min((i+1)*c.Width, to)
				columns[i].add(phase, float64(chips)*float64(next-from)/float64(time.Second))
				from = next
			}
		}
	}
}

func (s *sums) saveCharts(ctx context.Context) error {
	for _, chart := range s.charts {
		if err := s.exec(ctx, `DELETE FROM chart_sums WHERE width = ? AND start < ?`, int64(chart.Width), at(chart.shown.Start)); err != nil {
			return err
		}
		for place, columns := range chart.byPlace {
			if err := s.saveColumns(ctx, chart, s.groups[fleet.Group{Place: place}].key, columns); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sums) saveColumns(ctx context.Context, chart chartSums, group int64, columns []ChartSum) error {
	for i, sum := range columns {
		if sum == (ChartSum{}) {
			continue
		}
		err := s.exec(ctx, `
			INSERT INTO chart_sums (width, start, group_key, running, waiting, dead, preemptions) VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET running = running + excluded.running, waiting = waiting + excluded.waiting,
				dead = dead + excluded.dead, preemptions = preemptions + excluded.preemptions`,
			int64(chart.Width), at(chart.shown.Start.Add(time.Duration(i)*chart.Width)), group, sum.Running, sum.Waiting, sum.Dead, sum.Preemptions)
		if err != nil {
			return err
		}
	}
	return nil
}

// Chart returns a sum for each column, by zone. The columns must be one of fleet.ChartColumns.
func (r *Report) Chart(ctx context.Context, columns fleet.Columns) (map[fleet.Place][]ChartSum, error) {
	chart := newChartSums(columns, r.Now)
	for _, life := range r.lives {
		chart.add(life)
	}
	var i, key int64
	var stored ChartSum
	err := eachRow(ctx, r.view, func(rows *sql.Rows) error {
		err := rows.Scan(&i, &key, &stored.Running, &stored.Waiting, &stored.Dead, &stored.Preemptions)
		if group := r.groups[key]; group != nil {
			sum := &chart.of(group.Place)[i]
			*sum = ChartSum{sum.Running + stored.Running, sum.Waiting + stored.Waiting, sum.Dead + stored.Dead, sum.Preemptions + stored.Preemptions}
		}
		return err
	}, `SELECT (start - ?2) / width, group_key, running, waiting, dead, preemptions FROM chart_sums WHERE width = ?1 AND start BETWEEN ?2 AND ?3`,
		int64(columns.Width), at(chart.shown.Start), at(r.Now))
	return chart.byPlace, err
}
