package fleet

import (
	"slices"
	"sort"
	"time"
)

// Period is a span of time that includes its start and excludes its end.
type Period struct{ Start, End time.Time }

func (p Period) Length() time.Duration { return max(p.End.Sub(p.Start), 0) }

func (p Period) Empty() bool { return !p.Start.Before(p.End) }

// Within is the part that lies in the other period.
func (p Period) Within(other Period) Period {
	return Period{Later(p.Start, other.Start), Earlier(p.End, other.End)}
}

func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Periods are in order, and do not overlap.
type Periods []Period

// Union sorts periods, and joins those that overlap.
func Union(periods []Period) (union Periods) {
	slices.SortFunc(periods, func(a, b Period) int { return a.Start.Compare(b.Start) })
	for _, p := range periods {
		switch last := len(union) - 1; {
		case p.Empty():
		case last >= 0 && !p.Start.After(union[last].End):
			union[last].End = Later(union[last].End, p.End)
		default:
			union = append(union, p)
		}
	}
	return union
}

// CutFrom returns what is left of p without these periods.
func (all Periods) CutFrom(p Period) (parts Periods) {
	first := sort.Search(len(all), func(i int) bool { return all[i].End.After(p.Start) })
	for _, cut := range all[first:] {
		if !cut.Start.Before(p.End) {
			break
		}
		if cut.Start.After(p.Start) {
			parts = append(parts, Period{p.Start, cut.Start})
		}
		p.Start = cut.End
	}
	if !p.Empty() {
		parts = append(parts, p)
	}
	return parts
}

func (all Periods) Length() (total time.Duration) {
	for _, p := range all {
		total += p.Length()
	}
	return total
}
