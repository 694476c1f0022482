package fleet

import (
	"cmp"
	"maps"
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
		return func(a, b *Entry) int { return compareNames(a.Resource, b.Resource) }
	case "state":
		return func(a, b *Entry) int { return compareStates(a.Resource, b.Resource) }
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

// Resort brings a snapshot's order up to date, sorting only what has changed. A nil change is a deletion.
func Resort(sorted []*Resource, changes map[Name]*Resource) []*Resource {
	kept := slices.DeleteFunc(slices.Clone(sorted), func(r *Resource) bool { _, changed := changes[r.Name]; return changed })
	fresh := slices.DeleteFunc(slices.Collect(maps.Values(changes)), func(r *Resource) bool { return r == nil })
	slices.SortFunc(fresh, compareByDefault)
	merged := make([]*Resource, 0, len(kept)+len(fresh))
	for _, r := range fresh {
		before, _ := slices.BinarySearchFunc(kept, r, compareByDefault)
		merged, kept = append(append(merged, kept[:before]...), r), kept[before:]
	}
	return append(merged, kept...)
}

func compareByDefault(a, b *Resource) int {
	switch {
	case a.Name.Collection != b.Name.Collection:
		return cmp.Compare(a.Name.Collection, b.Name.Collection)
	case a.Name.IsNode():
		return compareNames(a, b)
	}
	return compareStates(a, b)
}

func compareStates(a, b *Resource) int {
	if a.State != b.State {
		return cmp.Or(cmp.Compare(a.State.Rank(), b.State.Rank()), cmp.Compare(a.State, b.State))
	}
	if order := b.StateSince.Compare(a.StateSince); order != 0 {
		return order
	}
	return compareNames(a, b)
}

func compareNames(a, b *Resource) int {
	return cmp.Or(CompareNatural(a.Name.ID, b.Name.ID), cmp.Compare(a.Name.Zone, b.Name.Zone), cmp.Compare(a.Name.Project, b.Name.Project))
}

// CompareNatural puts run-2 before run-10, and v6e-8 before v6e-16.
func CompareNatural(a, b string) int {
	stemA, stemB := strings.TrimRight(a, "0123456789"), strings.TrimRight(b, "0123456789")
	if stemA != stemB {
		return cmp.Or(cmp.Compare(strings.ToLower(stemA), strings.ToLower(stemB)), cmp.Compare(stemA, stemB))
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
