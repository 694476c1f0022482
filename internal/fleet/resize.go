package fleet

import (
	"encoding/json"
	"fmt"
	"time"

	"tpuboard/internal/text"
)

// Resize is a change of a group's size.
type Resize struct {
	Time     time.Time
	Previous Shape
}

// ResizeEvent reports a group whose chips have changed. A size that only now became known is no change: it holds for the past too.
func ResizeEvent(before *Facts, after *Resource) (Event, bool) {
	if before == nil || after.Name.Collection != Groups || before.Shape.Chips == after.Shape.Chips {
		return Event{}, false
	}
	if !before.Shape.Known() && !before.EmptyPool() && before.Shape.Family == "" {
		return Event{}, false
	}
	from, _ := json.Marshal(before.Shape) // strings and numbers cannot fail
	to, _ := json.Marshal(after.Shape)
	return Event{Kind: Resized, From: string(from), To: string(to)}, true
}

func storedShape(stored string) (shape Shape) {
	_ = json.Unmarshal([]byte(stored), &shape) // what cannot be read is a shape of unknown size
	return shape
}

func resizeText(e Event) string {
	return fmt.Sprintf("Resized from %s to %s", text.Number(storedShape(e.From).Chips), text.Count(storedShape(e.To).Chips, "chip"))
}

// ShapeAt is its size at a moment.
func (l Life) ShapeAt(moment time.Time) Shape {
	for _, resize := range l.Resizes {
		if resize.Time.After(moment) {
			return resize.Previous
		}
	}
	return l.Shape
}

// BySize cuts periods wherever the size changed.
func (l Life) BySize(periods Periods) Periods {
	if len(l.Resizes) == 0 {
		return periods
	}
	var parts Periods
	for _, rest := range periods {
		for _, resize := range l.Resizes {
			if resize.Time.After(rest.Start) && resize.Time.Before(rest.End) {
				parts = append(parts, Period{rest.Start, resize.Time})
				rest.Start = resize.Time
			}
		}
		parts = append(parts, rest)
	}
	return parts
}

// GroupAt is Group with the size that it had at a moment.
func (l Life) GroupAt(owner string, moment time.Time) Group {
	group := l.Group(owner)
	group.Shape = l.ShapeAt(moment)
	return group
}

// GroupOf is the group of one of its waits or runs, by the size with which that ended.
func (l Life) GroupOf(owner string, timing Timing) Group {
	return l.GroupAt(owner, timing.End.Add(-time.Nanosecond))
}
