package query

import (
	"slices"

	"tpuboard/internal/fleet"
)

// splice is a sorted list after some changes, with where its entries came from.
type splice struct {
	entries []*fleet.Entry
	kept    []stretch
	added   []int
}

// stretch is a series of entries that has moved as a whole.
type stretch struct{ from, to, length int }

// newSplice looks only at the entries that a binary search meets, and copies the rest. It reorders added, and leaves old as it is.
func newSplice(old, removed, added []*fleet.Entry, compare func(a, b *fleet.Entry) int) splice {
	gaps := make([]int, len(removed))
	for i, e := range removed {
		gaps[i], _ = slices.BinarySearchFunc(old, e, compare)
	}
	slices.Sort(gaps)
	slices.SortFunc(added, compare)
	s, next := splice{entries: make([]*fleet.Entry, 0, len(old)-len(removed)+len(added))}, 0
	keepUpTo := func(end int) {
		for ; len(gaps) > 0 && gaps[0] < end; gaps = gaps[1:] {
			s.keep(old, next, gaps[0])
			next = gaps[0] + 1
		}
		s.keep(old, next, end)
		next = end
	}
	for _, e := range added {
		before, _ := slices.BinarySearchFunc(old, e, compare)
		keepUpTo(before)
		s.added, s.entries = append(s.added, len(s.entries)), append(s.entries, e)
	}
	keepUpTo(len(old))
	return s
}

func (s *splice) keep(old []*fleet.Entry, from, end int) {
	if from < end {
		s.kept = append(s.kept, stretch{from: from, to: len(s.entries), length: end - from})
		s.entries = append(s.entries, old[from:end]...)
	}
}

// move turns positions in the old list into positions in the new one.
func (s *splice) move(old positions) positions {
	moved := noPositions(len(s.entries))
	for _, kept := range s.kept {
		moved.copyFrom(old, kept)
	}
	return moved
}
