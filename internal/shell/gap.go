package shell

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const firstMark = 0x100000 // the last private-use plane

// Gaps records the values that the paste does not give, such as an unset variable. Each is written as a mark:
// one private-use character, which passes through variables, quoting and JSON like any other text.
// So the caller need report only the gaps that end up in a value that it uses.
type Gaps struct {
	reasons map[rune]string
	marks   map[string]rune
	pasted  map[rune]bool // private-use characters in the paste itself, which cannot serve as marks
	last    rune
}

func newGaps(paste string) *Gaps {
	g := &Gaps{reasons: map[rune]string{}, marks: map[string]rune{}, pasted: map[rune]bool{}, last: firstMark - 1}
	for _, r := range paste {
		if r >= firstMark {
			g.pasted[r] = true
		}
	}
	return g
}

// Markf returns the mark for a gap. The reason is a clause that can follow "because".
func (g *Gaps) Markf(format string, args ...any) string {
	reason := fmt.Sprintf(format, args...)
	mark, known := g.marks[reason]
	if !known {
		for mark = g.last + 1; g.pasted[mark]; {
			mark++
		}
		g.last = mark
		if mark >= unicode.MaxRune {
			mark, reason = unicode.MaxRune, "the paste leaves too many values open"
		}
		g.marks[reason], g.reasons[mark] = mark, reason
	}
	return string(mark)
}

func (g *Gaps) isMark(r rune) bool { return r >= firstMark && g.reasons[r] != "" }

// first is the first mark in any of the texts, or empty.
func (g *Gaps) first(texts ...string) string {
	for _, text := range texts {
		for _, r := range text {
			if g.isMark(r) {
				return string(r)
			}
		}
	}
	return ""
}

// In reports whether any of the texts holds a gap.
func (g *Gaps) In(texts ...string) bool { return g.first(texts...) != "" }

// Why joins the reasons for the first few gaps in text. It is empty when there are none.
func (g *Gaps) Why(text string) string {
	var reasons []string
	for _, r := range text {
		if g.isMark(r) && len(reasons) < 5 && !slices.Contains(reasons, g.reasons[r]) {
			reasons = append(reasons, g.reasons[r])
		}
	}
	return strings.Join(reasons, " and ")
}

// Hide replaces each mark with an ellipsis, for showing text to a person.
func (g *Gaps) Hide(text string) string {
	return strings.Map(func(r rune) rune {
		if g.isMark(r) {
			return '…'
		}
		return r
	}, text)
}
