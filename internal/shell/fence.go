package shell

import (
	"regexp"
	"slices"
	"strings"
)

const fence = "```"

var fenceLanguage = regexp.MustCompile("^`*[ \t]*[\\w-]*[ \t]*\n")

// codeBlocks returns the code blocks of Markdown or chat text, and any other text whole.
// The prose between blocks is replaced by its line ends, so that line numbers still match the paste.
func (r *reader) codeBlocks(text string) []string {
	pieces := strings.Split(text, fence)
	if len(pieces) == 1 || r.opts.DocumentKey.MatchString(pieces[0]) { // a fence inside a document is part of one of its values
		return []string{stripMailQuotes(text)}
	}
	var blocks []string
	var prose strings.Builder
	for i, piece := range pieces {
		if i%2 == 0 {
			prose.WriteString(piece + "`")
			blocks = append(blocks, lineEnds(piece))
			continue
		}
		blocks = append(blocks, stripMailQuotes(fenceLanguage.ReplaceAllString(piece, "\n")))
	}
	if !slices.ContainsFunc(blocks, func(block string) bool {
		return r.opts.Mention.MatchString(block) || r.opts.DocumentHint.MatchString(block)
	}) {
		return []string{stripMailQuotes(text)}
	}
	if r.opts.WholeCommand.MatchString(prose.String()) {
		r.reportf("A %s outside the code fences was not read. Paste it by itself.", r.opts.Noun)
	}
	return blocks
}

func lineEnds(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

// stripMailQuotes takes off the > that mail and Markdown put before every line.
func stripMailQuotes(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(text) {
		rest, quoted := strings.CutPrefix(line, ">")
		if !quoted && strings.TrimSpace(line) != "" {
			return text
		}
		plain.WriteString(strings.TrimPrefix(rest, " "))
	}
	return plain.String()
}
