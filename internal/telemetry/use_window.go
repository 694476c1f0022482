package telemetry

import (
	"context"
	"math"
	"time"

	"tpuboard/client/monitoring"
	"tpuboard/internal/fleet"
)

// reread is how many periods each read goes over again, for points that came late.
const reread = 3

// maybeUsed is a point that has no percentage, but rules out that there was no use.
const maybeUsed fleet.UsePoint = -2

// window has the last day of every series of one metric, whether or not it is tied to a worker. So a tie that is made later needs no read.
type window struct {
	// end is the period up to which a reply was complete, and answered that up to which there was any reply.
	end, answered fleet.Slot
	lines         map[seriesKey]*line
}

type line struct {
	points [fleet.SlotsPerDay]fleet.UsePoint // up to the window's end
	// claimed is the window's end when a worker was last tied to it.
	claimed fleet.Slot
}

func newLine() *line {
	l := &line{}
	for i := range l.points {
		l.points[i] = fleet.NoData
	}
	return l
}

func (w *window) covers(slot fleet.Slot) bool { return slot < w.end && slot >= w.end-fleet.SlotsPerDay }

// at takes a line that may be nil.
func (w *window) at(l *line, slot fleet.Slot) fleet.UsePoint {
	if l == nil || !w.covers(slot) {
		return fleet.NoData
	}
	return l.points[slot-w.end+fleet.SlotsPerDay]
}

// read brings the window up to a period. It keeps nothing of a reply that fails or is partial, and the next read covers that time again.
func (w *window) read(ctx context.Context, api Metrics, project string, m metric, end fleet.Slot) error {
	if w.answered >= end {
		return nil
	}
	if m.name == "" {
		*w = window{end: end, answered: end}
		return nil
	}
	first := end - fleet.SlotsPerDay
	from, lines := max(w.end-reread, first), make(map[seriesKey]*line, len(w.lines))
	partial, err := api.Each(ctx, m.query(project, from, end), func(s monitoring.Series) {
		key := m.key(s.Resource)
		if lines[key] == nil {
			lines[key] = newLine()
		}
		for i, p := range s.Points {
			if slot := fleet.SlotAt(p.Time.Add(-time.Second)); slot >= from && slot < end {
				lines[key].points[slot-first] = m.point(s.Points, i)
			}
		}
	})
	if err != nil {
		return err
	}
	w.answered = end
	if !partial {
		w.carryInto(lines, first)
		w.end, w.lines = end, lines
	}
	return nil
}

// drop empties a window that is not needed, unless it has this period already: that could be needed again, and paid for twice.
func (w *window) drop(end fleet.Slot) {
	if w.answered < end {
		*w = window{}
	}
}

// carryInto fills in newer lines from the window's own. A line without points goes, unless a worker is tied to it.
func (w *window) carryInto(lines map[seriesKey]*line, first fleet.Slot) {
	for key, old := range w.lines {
		next, keep := lines[key], lines[key] != nil || old.claimed >= first
		if next == nil {
			next = newLine()
		}
		next.claimed = old.claimed
		for i, point := range next.points {
			if point == fleet.NoData {
				next.points[i] = w.at(old, first+fleet.Slot(i))
				keep = keep || next.points[i] != fleet.NoData
			}
		}
		if keep {
			lines[key] = next
		}
	}
}

// point rounds up, so that any use at all is above zero.
func (m metric) point(points []monitoring.Point, i int) fleet.UsePoint {
	switch value := points[i].Value; {
	case m.combine == monitoring.Min:
		return idlePoint(points, i)
	case value < 0:
		return fleet.NoData
	default:
		return fleet.UsePoint(min(math.Ceil(value*m.scale), 100))
	}
}

// idlePoint reads the least idle duration of a period. Use within it leaves a sample of at most a minute, or else a fall.
// The duration may stand still on idle hardware too, so only one that grows proves anything, and none proves use.
func idlePoint(newestFirst []monitoring.Point, i int) fleet.UsePoint {
	switch seconds, oldest := newestFirst[i].Value, i == len(newestFirst)-1; {
	case seconds <= time.Minute.Seconds(), !oldest && seconds < newestFirst[i+1].Value:
		return maybeUsed
	case !oldest && seconds > newestFirst[i+1].Value:
		return 0
	case oldest && i > 0 && seconds > fleet.UsePeriod.Seconds() && seconds < newestFirst[i-1].Value: // a fall to less would not show
		return 0
	}
	return fleet.NoData
}
