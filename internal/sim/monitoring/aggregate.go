package monitoring

import "slices"

type point struct {
	at    int64
	value float64
}

// tally is what any aligner or reducer needs to know of some values.
type tally struct {
	count                  int
	sum, least, most, last float64
}

func (t *tally) add(value float64) {
	if t.count == 0 || value < t.least {
		t.least = value
	}
	if t.count == 0 || value > t.most {
		t.most = value
	}
	t.count, t.sum, t.last = t.count+1, t.sum+value, value
}

func (t *tally) result(function string) float64 {
	switch function {
	case "MEAN":
		return t.sum / float64(t.count)
	case "MAX":
		return t.most
	case "MIN":
		return t.least
	case "SUM":
		return t.sum
	case "COUNT":
		return float64(t.count)
	}
	return t.last
}

// grid is the periods of a query, counted back from its end, with room to work out one series at a time.
type grid struct {
	*query
	last, newest     int64 // the end of the first period, and the time of the latest sample
	aligned, reduced []tally
	points           []point
}

func (q *query) grid(newest int64) *grid {
	g := &grid{query: q, last: q.end, newest: min(newest, q.end)}
	if q.aligner == "" {
		g.last -= g.last % samplePeriod
	}
	g.last -= max(g.last-g.newest, 0) / q.period * q.period // The periods that are wholly in the future are empty.
	periods := max(g.last-q.start+q.period-1, 0) / q.period
	g.aligned, g.reduced = make([]tally, periods), make([]tally, periods)
	return g
}

// pointsOf returns the points of a series, newest first. They last until the next call.
func (g *grid) pointsOf(s *series) []point {
	clear(g.reduced)
	oldest := g.last - int64(len(g.aligned))*g.period
	for _, sources := range s.inputs {
		clear(g.aligned)
		for _, source := range sources {
			i, periodEnd := len(g.aligned), oldest
			source.samples(oldest, g.newest, func(at int64, value float64) {
				for at > periodEnd {
					i, periodEnd = i-1, periodEnd+g.period
				}
				g.aligned[i].add(value)
			})
		}
		for i := range g.aligned {
			if g.aligned[i].count > 0 {
				g.reduced[i].add(g.aligned[i].result(g.aligner))
			}
		}
	}
	g.points = slices.Grow(g.points[:0], len(g.reduced))
	for i := range g.reduced {
		if g.reduced[i].count > 0 {
			g.points = append(g.points, point{g.last - int64(i)*g.period, g.reduced[i].result(g.reducer)})
		}
	}
	return g.points
}
