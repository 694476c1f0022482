package query

import (
	"iter"
	"strings"

	"tpuboard/internal/fleet"
)

// trigrams narrows a search down to a few entries. Every three letters in a row hash to one of its sets, which
// holds the entries that have them. An entry that matches a term is therefore in the sets of all the term's trigrams.
type trigrams [256]positions

func hashedTrigrams(text string) iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for i := 2; i < len(text); i++ {
			three := uint32(text[i-2])<<16 | uint32(text[i-1])<<8 | uint32(text[i])
			if !yield(uint8(three * 0x9E3779B1 >> 24)) {
				return
			}
		}
	}
}

func (t *trigrams) next(change *splice) *trigrams {
	next := &trigrams{}
	for i, set := range t {
		next[i] = change.move(set)
	}
	for _, i := range change.added {
		next.addEntry(i, change.entries[i])
		for _, member := range change.entries[i].Nodes {
			next.addEntry(i, member)
		}
	}
	return next
}

// addEntry must cover every text that searchTerm.finds looks at, except the full name.
func (t *trigrams) addEntry(i int, e *fleet.Entry) {
	t.add(i, e.SearchText(), e.OwnedBy, string(e.EffectiveTier()), e.Shape.Family, strings.ToLower(e.State.Word), strings.ToLower(plainState(e)))
	for _, worker := range e.Node.Workers {
		t.add(i, worker.InternalIP, worker.ExternalIP, worker.OtherIPs)
	}
}

func (t *trigrams) add(i int, texts ...string) {
	for _, text := range texts {
		for hash := range hashedTrigrams(text) {
			t[hash].add(i)
		}
	}
}

// narrow removes candidates that cannot match the term.
func (t *trigrams) narrow(candidates positions, term searchTerm) {
	text := term.text
	if term.isFullName() {
		text = fleet.LastSegment(text)
	}
	for hash := range hashedTrigrams(text) {
		candidates.keepOnly(t[hash])
	}
}
