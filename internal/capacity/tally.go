package capacity

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// Spell is a range of ages during which one subject was watched. Ended is set when the event being timed happened at To.
// Otherwise the subject is censored at To: all that is known is that it lasted that long.
type Spell struct {
	From, To time.Duration
	Ended    bool
	// Failed means that the event can no longer happen. Censoring would assume that the subject does as well as the rest.
	Failed bool
}

type move uint8

const (
	enters move = iota
	isCensored
	ends
)

// mark counts the subjects that made one move at one age.
type mark struct {
	age   time.Duration
	count int32
	move  move
}

const (
	// exactMarks is how many different marks a tally keeps before it rounds their ages.
	exactMarks = 256
	// ageBits is how many binary digits a rounded age keeps, which puts it within 1.6%.
	ageBits = 6
)

// Tally counts subjects by age. Its size is bounded, however many there are.
type Tally struct {
	subjects, failed int
	marks            []mark
	rounded          bool
}

// Add takes the spells of one subject. It is at risk at an age in (From, To], so ages at which it was not watched count for nothing.
// One that failed stays at risk for ever.
func (t *Tally) Add(spells []Spell) {
	t.subjects += min(len(spells), 1)
	for _, spell := range spells {
		t.mark(spell.From, enters)
		switch {
		case spell.Failed:
			t.failed++
		case spell.Ended:
			t.mark(spell.To, ends)
		default:
			t.mark(spell.To, isCensored)
		}
	}
}

func (t *Tally) mark(age time.Duration, m move) {
	// Most subjects are watched from their start.
	if len(t.marks) > 0 && t.marks[0].age == age && t.marks[0].move == m {
		t.marks[0].count++
		return
	}
	if len(t.marks) == cap(t.marks) && len(t.marks) > exactMarks {
		t.compact()
		t.marks = slices.Grow(t.marks, len(t.marks)/2)
	}
	t.marks = append(t.marks, mark{age, 1, m})
}

func (t *Tally) merge(other Tally) {
	t.subjects, t.failed, t.rounded = t.subjects+other.subjects, t.failed+other.failed, t.rounded || other.rounded
	t.marks = append(t.marks, other.marks...)
}

// trim gives back the room that was kept for more subjects.
func (t *Tally) trim() {
	t.compact()
	t.marks = slices.Clone(t.marks)
}

// compact sorts the marks and joins equal ones.
func (t *Tally) compact() {
	slices.SortFunc(t.marks, func(a, b mark) int {
		if t.rounded {
			a.age, b.age = roundAge(a.age), roundAge(b.age)
		}
		return cmp.Compare(a.age*4+time.Duration(a.move), b.age*4+time.Duration(b.move))
	})
	joined := t.marks[:0]
	for _, m := range t.marks {
		if t.rounded {
			m.age = roundAge(m.age)
		}
		if last := len(joined) - 1; last >= 0 && joined[last].age == m.age && joined[last].move == m.move {
			joined[last].count += m.count
		} else {
			joined = append(joined, m)
		}
	}
	t.marks = joined
	if len(t.marks) > exactMarks && !t.rounded {
		t.rounded = true
		t.compact()
	}
}

func roundAge(age time.Duration) time.Duration {
	return age.Round(1 << max(bits.Len64(uint64(age))-ageBits, 0))
}
