package apireport

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// tally is what one probe found: how many cases could have shown the behaviour, and how many did.
type tally struct {
	cases, seen int
	words       map[string]int
}

func (t *tally) count(seen bool) {
	t.cases++
	if seen {
		t.seen++
	}
}

// countWords counts one case, which shows the behaviour if there are words for it.
// They are printed, so each must be tpuboard's own or have passed through printable.
func (t *tally) countWords(words ...string) {
	t.count(len(words) > 0)
	if t.words == nil {
		t.words = map[string]int{}
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		t.words[word]++
	}
}

func (t *tally) verdict() string {
	switch {
	case t.cases == 0:
		return "nothing to tell by"
	case t.seen == 0:
		return "not seen"
	}
	return "seen"
}

func (t *tally) counts() string {
	if t.cases == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", t.seen, t.cases)
}

func (t *tally) details() string {
	var parts []string
	for _, word := range slices.SortedFunc(maps.Keys(t.words), text.CompareNatural) {
		parts = append(parts, fmt.Sprintf("%s (%d)", word, t.words[word]))
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}

var (
	enumWord  = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,63}$`)
	camelWord = regexp.MustCompile(`^[a-z][A-Za-z0-9]{0,63}$`)
)

// printable returns a word from Google only if it matches form, so that no name or message reaches the report.
func printable(word string, form *regexp.Regexp) string {
	if form.MatchString(word) {
		return word
	}
	return "<withheld>"
}

// classOf is how tpuboard sorted a failure, without its text.
func classOf(failure *fleet.Error) string {
	if failure.Subkind == "" {
		return string(failure.Kind)
	}
	return string(failure.Kind) + "/" + string(failure.Subkind)
}
