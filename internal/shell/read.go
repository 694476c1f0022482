// Package shell finds the commands in pasted text, with their variables, loops and branches worked out.
// It runs nothing, and reads no real file or environment variable.
//
// It covers the scripts that people commonly paste, and is not meant to grow: anything else becomes a gap (see Gaps).
package shell

import (
	"fmt"
	"regexp"
	"strings"
)

// Options says which commands the caller wants, and how to recognise them. Every pattern and function is required.
type Options struct {
	Programs []Program
	Noun     string // what messages call a wanted command

	Mention      *regexp.Regexp // text that names a wanted command, even in a comment
	WholeCommand *regexp.Regexp // a wanted command with its flags, as opposed to prose about one

	DocumentKey   *regexp.Regexp // a key that occurs only in the YAML or JSON that the caller reads
	DocumentHint  *regexp.Regexp // any sign that text holds such a document
	DocumentStart *regexp.Regexp // a first line of one, besides JSON and YAML keys that start in lower case

	IsNote      func(comment string) bool // whether to pass a comment on with the next wanted command
	IsFlag      func(word string) bool    // whether a word is a flag of a wanted command
	URLPrefixes []string                  // a line that starts with one belongs to the command before it, as a flag does
	PathScripts []string                  // names of files that only set PATH, so that sourcing them needs no warning
}

// Document is YAML or JSON, and the line of the paste on which it starts.
type Document struct {
	Text string
	Line int
}

// Result is what a paste holds besides its commands.
type Result struct {
	Script    string // the paste without prompts, prose, fences and documents
	Documents []Document
	Problems  []string // sentences about the paste as a whole, which may hold gaps
	Gaps      *Gaps
}

// reader holds what the steps of one Read share.
type reader struct {
	opts        Options
	programName *regexp.Regexp
	gaps        *Gaps
	problems    []string
	found       func(*Command) error
	foundAny    bool
	stopped     bool // found has returned an error
}

// Read calls found with each wanted command in a paste, in order. An error from found is added to
// the problems and ends the reading, though a command that was already begun is still passed to found.
func Read(paste string, opts Options, found func(*Command) error) Result {
	r := &reader{opts: opts, programName: namePattern(opts.Programs), gaps: newGaps(paste), found: found}
	paste = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(paste, "\ufeff"))
	script, documents := r.tidy(r.codeBlocks(paste))
	r.readScript(script)
	return Result{Script: script, Documents: documents, Problems: r.problems, Gaps: r.gaps}
}

// namePattern matches the name of any of the programs, with the backtick that may open inline code before it.
func namePattern(programs []Program) *regexp.Regexp {
	var names []string
	for _, program := range programs {
		names = append(names, regexp.QuoteMeta(program.Name))
	}
	return regexp.MustCompile("(?i)`?\\b(?:" + strings.Join(names, "|") + ") ")
}

func (r *reader) reportf(format string, args ...any) {
	r.problems = append(r.problems, fmt.Sprintf(format, args...))
}

// excerpt shortens pasted text for a message.
func excerpt(text string) string {
	const longest = 80
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}
