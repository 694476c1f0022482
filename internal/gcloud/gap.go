package gcloud

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const firstMark = 0x100000 // the last private-use plane

// gaps stands one private-use character in for each value that the paste does not settle. The mark travels
// through variables, quoting and JSON like any text, so a gap is reported only where it reaches a request.
type gaps struct {
	reasons map[rune]string
	marks   map[string]rune
	pasted  map[rune]bool
	last    rune
}

func newGaps(paste string) *gaps {
	g := &gaps{reasons: map[rune]string{}, marks: map[string]rune{}, pasted: map[rune]bool{}, last: firstMark - 1}
	for _, r := range paste {
		if r >= firstMark {
			g.pasted[r] = true
		}
	}
	return g
}

// markf takes the reason as a clause that can follow "because".
func (g *gaps) markf(format string, args ...any) string {
	reason := fmt.Sprintf(format, args...)
	mark, known := g.marks[reason]
	if !known {
		for mark = g.last + 1; g.pasted[mark]; {
			mark++
		}
		if g.last = mark; mark >= unicode.MaxRune {
			mark, reason = unicode.MaxRune, "the paste leaves too many values open"
		}
		g.marks[reason], g.reasons[mark] = mark, reason
	}
	return string(mark)
}

func (g *gaps) isMark(r rune) bool { return r >= firstMark && g.reasons[r] != "" }

// first is the first mark in any of the texts, or empty.
func (g *gaps) first(texts ...string) string {
	for _, text := range texts {
		for _, r := range text {
			if g.isMark(r) {
				return string(r)
			}
		}
	}
	return ""
}

func (g *gaps) in(texts ...string) bool { return g.first(texts...) != "" }

// why joins the reasons for the first few gaps in text. It is empty when there are none.
func (g *gaps) why(text string) string {
	var reasons []string
	for _, r := range text {
		if g.isMark(r) && len(reasons) < 5 && !slices.Contains(reasons, g.reasons[r]) {
			reasons = append(reasons, g.reasons[r])
		}
	}
	return strings.Join(reasons, " and ")
}

func (g *gaps) hide(text string) string {
	return strings.Map(func(r rune) rune {
		if g.isMark(r) {
			return '…'
		}
		return r
	}, text)
}
