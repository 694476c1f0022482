package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Order is a table's sort: a column's key, with a leading minus for descending.
// The empty order puts trouble first and is otherwise the snapshot's own.
type Order string

func (o Order) Key() string { return strings.TrimPrefix(string(o), "-") }

func (o Order) Descending() bool { return strings.HasPrefix(string(o), "-") }

// comparison is nil for the empty order, and for a key that is not known.
func (o Order) comparison(now time.Time) func(a, b *Entry) int {
	compare := ascending(o.Key(), now)
	if compare == nil || !o.Descending() {
		return compare
	}
	return func(a, b *Entry) int { return compare(b, a) }
}

func ascending(key string, now time.Time) func(a, b *Entry) int {
	switch key {
	case "name":
		return compareNames
	case "state":
		return compareStates
	case "for":
		return func(a, b *Entry) int { return b.StateSince.Compare(a.StateSince) }
	case "type":
		return func(a, b *Entry) int { return CompareNatural(a.Shape.Type, b.Shape.Type) }
	case "chips":
		return by(func(e *Entry) int { return e.Shape.Chips })
	case "tier":
		return by((*Entry).EffectiveTier)
	case "project":
		return by(func(e *Entry) string { return e.Name.Project })
	case "zone":
		return by(func(e *Entry) string { return e.Name.Zone })
	case "owner":
		return by((*Entry).Owner)
	case "request":
		return by(func(e *Entry) string { return e.Node.RequestID })
	case "health":
		return by(func(e *Entry) Level { return -e.Health(now).Level })
	}
	return nil
}

func by[K cmp.Ordered](key func(*Entry) K) func(a, b *Entry) int {
	return func(a, b *Entry) int { return cmp.Compare(key(a), key(b)) }
}

// alarmsFirst orders troubled entries. An acknowledged alarm ranks with the notices.
func alarmsFirst(troubled []*Entry, now time.Time) {
	var alarms, notices []*Entry
	for _, e := range troubled {
		if e.Health(now).Level == Alarm && e.Acknowledged(now) == nil {
			alarms = append(alarms, e)
		} else {
			notices = append(notices, e)
		}
	}
	copy(troubled, slices.Concat(alarms, notices))
}
