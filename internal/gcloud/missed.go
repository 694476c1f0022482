package gcloud

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/shell"
	"tpuboard/internal/tpuspec"
)

var (
	curlCreate = regexp.MustCompile(`(?i)/queuedResources?\?.*resource_?id=`)
	wordBreaks = regexp.MustCompile(`[^\w-]+`)
	assignment = regexp.MustCompile(`^\s*(?:(?:export|local|readonly|alias|declare(?: -\w+)?) +)?\w+\+?=["'(]`)
)

// pastedLine is a line of the paste, with those that backslashes join to it.
type pastedLine struct {
	first, last int
	text        string
}

func pastedLines(paste string) (lines []pastedLine) {
	first := 1
	var joined strings.Builder
	all := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste), "\n")
	for i, line := range all {
		text, continues := strings.CutSuffix(strings.TrimSpace(line), `\`)
		joined.WriteString(text + " ")
		if !continues || strings.HasPrefix(text, "#") || i == len(all)-1 {
			lines = append(lines, pastedLine{first, i + 1, joined.String()})
			first = i + 2
			joined.Reset()
		}
	}
	return lines
}

// looksLikeCreate allows for misspelling. It passes over comments, and prose that names the command without any argument of it.
func (l pastedLine) looksLikeCreate() bool {
	text, _, _ := strings.Cut(strings.ToLower(l.text), " #")
	if strings.HasPrefix(text, "#") || !strings.ContainsAny(text, "$=") && !strings.Contains(text, "--") {
		return false
	}
	words := wordBreaks.Split(text, -1)
	for i := 1; i < len(words); i++ {
		if resembles(words[i], "create", 2) && (resembles(words[i-1], "queued-resources", 4) || resembles(words[i-1], "resources", 1)) {
			return true
		}
	}
	return curlCreate.MatchString(text)
}

func resembles(word, meant string, edits int) bool {
	return len(word) <= len(meant)+edits && len(word) >= len(meant)-edits && distance(word, meant) <= edits
}

// reportMissed names each line that looks like a create and was never read as one.
func (r *reader) reportMissed(paste string, documents []shell.Document) {
	missed := slices.DeleteFunc(r.unreadCreates(paste), func(line pastedLine) bool {
		return slices.ContainsFunc(documents, func(d shell.Document) bool {
			return line.first >= d.Line && line.first < d.Line+strings.Count(d.Text, "\n")
		})
	})
	missed = missed[:min(len(missed), maxProblems+1)]
	for _, data := range r.createsInMetadata() {
		missed = slices.DeleteFunc(missed, func(line pastedLine) bool { return strings.Contains(line.text, data) })
	}
	for _, line := range missed {
		r.Problems.Addf("", "What looks like a create on line %d gave no draft. It is misspelt, or the script does not reach it. If you want it, paste it by itself.", line.first)
	}
}

func (r *reader) unreadCreates(paste string) (unread []pastedLine) {
	elsewhere := maps.Clone(r.readAt) // the creates that were read at a line that does not look like one
	for _, line := range createLines(paste) {
		before := len(elsewhere)
		for number := line.first; number <= line.last; number++ {
			delete(elsewhere, number)
		}
		if len(elsewhere) == before {
			unread = append(unread, line)
		}
	}
	// Such a create is kept in a variable, or its words come further down: in a string that ssh runs, or after the body of a curl call.
	isAssignment := func(line pastedLine) bool { return assignment.MatchString(line.text) }
	if len(elsewhere) > 0 && slices.ContainsFunc(unread, isAssignment) {
		return slices.DeleteFunc(unread, isAssignment)
	}
	for _, number := range slices.Sorted(maps.Keys(elsewhere)) {
		next, _ := slices.BinarySearchFunc(unread, number, func(line pastedLine, number int) int { return line.first - number })
		unread = slices.Delete(unread, next, min(next+elsewhere[number], len(unread)))
	}
	return unread
}

// createsInMetadata are lines of a startup script, say, which the paste carries as data.
func (r *reader) createsInMetadata() (lines []string) {
	for _, request := range r.Requests {
		for _, line := range createLines(strings.Join(slices.Collect(maps.Values(tpuspec.FirstNode(request.Spec).Metadata)), "\n")) {
			lines = append(lines, strings.TrimSpace(line.text[:min(len(line.text), 60)]))
		}
	}
	return lines
}

func createLines(text string) []pastedLine {
	return slices.DeleteFunc(pastedLines(text), func(line pastedLine) bool { return !line.looksLikeCreate() })
}
