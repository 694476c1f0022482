package query

import (
	"iter"
	"math/bits"
	"slices"
)

// positions is a set of places in a list, one bit for each.
type positions []uint64

func noPositions(size int) positions { return make(positions, (size+63)/64) }

func (p positions) add(i int) { p[i/64] |= 1 << (i % 64) }

func (p positions) remove(i int) { p[i/64] &^= 1 << (i % 64) }

func (p positions) has(i int) bool { return p[i/64]&(1<<(i%64)) != 0 }

func (p positions) empty() bool {
	return !slices.ContainsFunc(p, func(word uint64) bool { return word != 0 })
}

func (p positions) addAll(other positions) {
	for i, word := range other {
		p[i] |= word
	}
}

func (p positions) removeAll(other positions) {
	for i, word := range other {
		p[i] &^= word
	}
}

func (p positions) keepOnly(other positions) {
	for i, word := range other {
		p[i] &= word
	}
}

func (p positions) firstIn(other positions) (first int, found bool) {
	for i, word := range other {
		if shared := p[i] & word; shared != 0 {
			return i*64 + bits.TrailingZeros64(shared), true
		}
	}
	return 0, false
}

func (p positions) count() (n int) {
	for _, word := range p {
		n += bits.OnesCount64(word)
	}
	return n
}

// countIn counts the places that both have. other may be nil.
func (p positions) countIn(other positions) (n int) {
	for i, word := range other {
		n += bits.OnesCount64(p[i] & word)
	}
	return n
}

func (p positions) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range p {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// copyFrom adds what another set has in a stretch of its list, at the place to which that stretch has moved.
func (p positions) copyFrom(old positions, s stretch) {
	from, to, end := uint(s.from), uint(s.to), uint(s.to+s.length)
	for to < end {
		word := old[from/64] >> (from % 64)
		if next := from/64 + 1; next < uint(len(old)) {
			word |= old[next] << (64 - from%64)
		}
		n := min(64-to%64, end-to)
		p[to/64] |= word & (1<<n - 1) << (to % 64)
		from, to = from+n, to+n
	}
}
