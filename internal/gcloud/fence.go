package gcloud

import (
	"regexp"
	"slices"
	"strings"
)

const fence = "```"

var (
	createWords   = regexp.MustCompile(`(?i)(queued.resources|tpu.vm)[\s\\\p{Zs}]+create\b|/queuedResources\?`)
	wholeCreate   = regexp.MustCompile("(?i)queued-resources[\\s\\\\]+create\\s[^`]*--")
	specKeys      = regexp.MustCompile(`(?i)\b(node_?spec|accelerator_?type|runtime_?version)\W?\s*:`)
	documentKeys  = regexp.MustCompile(specKeys.String() + `|/queuedResources/`)
	fenceLanguage = regexp.MustCompile("^`*[ \t]*[\\w-]*[ \t]*\n")
)

func mentionsCreate(text string) bool { return createWords.MatchString(text) }

// unfence returns the code blocks of Markdown or chat text, and any other text whole.
// The prose between blocks leaves its line ends behind, so that line numbers stay true.
func (r *reader) unfence(text string) []string {
	pieces := strings.Split(text, fence)
	if len(pieces) == 1 || specKeys.MatchString(pieces[0]) { // a fence within a description is part of its metadata
		return []string{unquote(text)}
	}
	var blocks []string
	var prose strings.Builder
	for i, piece := range pieces {
		if i%2 == 0 {
			prose.WriteString(piece + "`")
			blocks = append(blocks, lineEnds(piece))
			continue
		}
		blocks = append(blocks, unquote(fenceLanguage.ReplaceAllString(piece, "\n")))
	}
	if !slices.ContainsFunc(blocks, func(block string) bool { return mentionsCreate(block) || documentKeys.MatchString(block) }) {
		return []string{unquote(text)}
	}
	if wholeCreate.MatchString(prose.String()) {
		r.Problems.Addf("", "A create outside the code fences was not read. Paste it by itself.")
	}
	return blocks
}

func lineEnds(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }

// unquote takes off the > that mail and Markdown put before every line.
func unquote(text string) string {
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
