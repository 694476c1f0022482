package query

import (
	"cmp"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Order is a table's sort: a column's key, with a leading minus for descending.
// The empty order puts trouble first and is otherwise the snapshot's own.
type Order string

func (o Order) Key() string { return strings.TrimPrefix(string(o), "-") }

func (o Order) Descending() bool { return strings.HasPrefix(string(o), "-") }

// comparison is nil for the empty order, and for a key that is not known.
func (o Order) comparison(now time.Time) func(a, b *fleet.Entry) int {
	if o.Key() == "use" {
		return byUse(o.Descending(), now)
	}
	compare := ascending(o.Key(), now)
	if compare == nil || !o.Descending() {
		return compare
	}
	return func(a, b *fleet.Entry) int { return compare(b, a) }
}

func ascending(key string, now time.Time) func(a, b *fleet.Entry) int {
	switch key {
	case "name":
		return func(a, b *fleet.Entry) int { return compareNames(a.Resource, b.Resource) }
	case "state":
		return func(a, b *fleet.Entry) int { return compareStates(a.Resource, b.Resource) }
	case "for":
		return func(a, b *fleet.Entry) int { return b.ShownSince().Compare(a.ShownSince()) }
	case "type":
		return func(a, b *fleet.Entry) int { return text.CompareNatural(a.Shape.Type, b.Shape.Type) }
	case "chips":
		return by(func(e *fleet.Entry) int { return e.Shape.Chips })
	case "tier":
		return by((*fleet.Entry).EffectiveTier)
	case "project":
		return by(func(e *fleet.Entry) string { return e.Name.Project })
	case "zone":
		return by(func(e *fleet.Entry) string { return e.ShownZone() })
	case "owner":
		return by((*fleet.Entry).Owner)
	case "request":
		return by(func(e *fleet.Entry) string { return e.PartOf.ID })
	case "health":
		return by(func(e *fleet.Entry) fleet.Level { return -e.Health(now).Level })
	}
	return nil
}

func by[K cmp.Ordered](key func(*fleet.Entry) K) func(a, b *fleet.Entry) int {
	return func(a, b *fleet.Entry) int { return cmp.Compare(key(a), key(b)) }
}

// alarmsFirst orders troubled entries.
func alarmsFirst(troubled []*fleet.Entry, now time.Time) {
	alarms, notices := partition(troubled, raisesAlarm(now))
	copy(troubled, append(alarms, notices...))
}

// raisesAlarm is false for an acknowledged alarm, which ranks with the notices.
func raisesAlarm(now time.Time) func(*fleet.Entry) bool {
	return func(e *fleet.Entry) bool { return e.Raised(now).Level == fleet.Alarm }
}

func partition(entries []*fleet.Entry, test func(*fleet.Entry) bool) (passed, rest []*fleet.Entry) {
	for _, e := range entries {
		if test(e) {
			passed = append(passed, e)
		} else {
			rest = append(rest, e)
		}
	}
	return passed, rest
}

// compareByDefault is the snapshot's own order. No two entries tie, so a binary search finds each.
func compareByDefault(a, b *fleet.Entry) int { return compareResources(a.Resource, b.Resource) }

func compareResources(a, b *fleet.Resource) int {
	switch {
	case a.Name.Collection != b.Name.Collection:
		return cmp.Compare(a.Name.Collection, b.Name.Collection)
	case a.Name.Collection == fleet.Instances && a.Standalone() != b.Standalone():
		return fleet.CountTrue(b.Standalone()) - fleet.CountTrue(a.Standalone())
	case a.Name.Collection == fleet.Instances && a.Standalone():
	case a.Name.HasWorkers():
		return compareNames(a, b)
	}
	return compareStates(a, b)
}

func compareStates(a, b *fleet.Resource) int {
	if a.State != b.State {
		if order := compareStateOrder(a.State, b.State); order != 0 {
			return order
		}
	}
	if order := b.StateSince.Compare(a.StateSince); order != 0 {
		return order
	}
	return compareNames(a, b)
}

func compareNames(a, b *fleet.Resource) int {
	if order := text.CompareNatural(a.Name.ID, b.Name.ID); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Name.Zone, b.Name.Zone), cmp.Compare(a.Name.Project, b.Name.Project))
}

func compareStateOrder(a, b fleet.State) int {
	return cmp.Or(cmp.Compare(a.Rank(), b.Rank()), cmp.Compare(a.Word, b.Word))
}
