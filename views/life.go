package views

import (
	"math"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// lifeKind is how a stretch of time was spent. It is also the stretch's class, and the word in its legend.
type lifeKind string

const (
	lifeWaited lifeKind = "waited"
	lifeRan    lifeKind = "ran"
	lifeDown   lifeKind = "down"
)

type lifeStretch struct {
	Kind       lifeKind
	Start, End time.Time
	// X and Width place it on a bar of lifeWidth.
	X, Width int
}

// lifeWidth is coarse, so that the bar is not sent again on every tick.
const lifeWidth = 200

// life is what the incarnations of a name have done, oldest first. The time between two of them counts as down.
type life struct {
	Stretches []lifeStretch
	// Over is set when the last has been deleted.
	Over bool
}

func (d Detail) life(now time.Time) (l life) {
	var phase fleet.Phase
	for _, event := range slices.Backward(d.Timeline) {
		if event.Name != d.Name || !event.IsState() && event.Kind != fleet.ShortfallChanged {
			continue
		}
		if event.IsState() {
			phase, l.Over = event.Stage.Phase(), event.Kind == fleet.Disappeared
		}
		switch lacksNodes := event.Kind == fleet.ShortfallChanged && event.To != ""; {
		case l.Over, lacksNodes:
			l.turn(lifeDown, event.Time)
		case phase == fleet.Running:
			l.turn(lifeRan, event.Time)
		case phase == fleet.Waiting:
			l.turn(lifeWaited, event.Time)
		default:
			l.turn(lifeDown, event.Time)
		}
	}
	if len(l.Stretches) > 0 && !l.Over {
		l.Stretches[len(l.Stretches)-1].End = now
	} else {
		l.Stretches = slices.DeleteFunc(l.Stretches, func(s lifeStretch) bool { return !s.End.After(s.Start) })
	}
	l.place()
	return l
}

// turn carries the last stretch up to a time, and begins another there if the kind differs.
func (l *life) turn(kind lifeKind, at time.Time) {
	if count := len(l.Stretches); count > 0 {
		l.Stretches[count-1].End = at
		if l.Stretches[count-1].Kind == kind {
			return
		}
	}
	l.Stretches = append(l.Stretches, lifeStretch{Kind: kind, Start: at, End: at})
}

// place gives every stretch a sliver, however short it was, while there is room.
func (l *life) place() {
	count, x := len(l.Stretches), 0
	for i := range l.Stretches {
		s, share := &l.Stretches[i], 1.0
		if total := l.end().Sub(l.start()); total > 0 {
			share = float64(s.End.Sub(l.start())) / float64(total)
		}
		sliver := min(3, lifeWidth/2/count)
		edge := (i+1)*sliver + int(math.Round(float64(lifeWidth-count*sliver)*share))
		s.X, s.Width, x = x, max(edge-x, 0), edge
	}
}

func (l *life) start() time.Time { return l.Stretches[0].Start }

func (l *life) end() time.Time { return l.Stretches[len(l.Stretches)-1].End }

func (l *life) total(kind lifeKind) (total time.Duration) {
	for _, s := range l.Stretches {
		if s.Kind == kind {
			total += s.End.Sub(s.Start)
		}
	}
	return total
}

// growing reports the kind of the stretch that is still going on.
func (l *life) growing(kind lifeKind) bool {
	return !l.Over && l.Stretches[len(l.Stretches)-1].Kind == kind
}
