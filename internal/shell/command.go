package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var flagStart = regexp.MustCompile(`^\[?--?[A-Za-z]`)

// Command is one call of a Program. Its arguments, settings and files may hold gaps.
type Command struct {
	Args     []string          // expanded, without the program's name
	Line     int               // of the call, or of the last stray line that was joined to it
	Settings map[string]string // the value of each of Program.Settings at the time of the call
	Notes    []Note
	Gaps     *Gaps

	program Program
	input   *string // standard input, if the paste contains it
	script  *interpreter
	wanted  bool
}

// Note is a warning about how a command was read, or a comment that Options.IsNote picked.
type Note struct {
	Text      string
	IsComment bool
}

// File returns what the script has written to a file so far, or a gap. The name - means standard input.
// Call it from Program.Inspect, since later lines may change the file.
func (c *Command) File(name string) string { return c.script.file(name, c.input) }

// CountParsing counts the caller's parsing of a document against the limit on the work for one paste.
func (c *Command) CountParsing(document string) { c.script.spend(costOfWord * len(document)) }

// inspect asks the caller about a command, and holds it back until the next one.
func (s *interpreter) inspect(command *Command) {
	s.pending, command.Line = command, s.line
	if s.spend(costOfCall + costOfParsing*variable{items: command.Args}.size()) {
		wanted, problem := command.program.Inspect(command)
		command.wanted = wanted
		if problem != "" {
			s.problems = append(s.problems, problem)
		}
	}
	if !command.wanted {
		return
	}
	command.Notes = append(command.Notes, s.notes...)
	for _, source := range s.sourced {
		s.reportf("The script takes settings from %s, which is not in the paste. Paste those lines in its place, or check the values.", source)
	}
	s.notes, s.sourced = nil, nil
}

// joinStrayLine takes a line that starts with a flag or a known URL as the rest of the command before it.
// A real shell would run that command without the line, so joining it always leaves a warning.
func (s *interpreter) joinStrayLine(args []string) bool {
	isURL := slices.ContainsFunc(s.opts.URLPrefixes, func(prefix string) bool { return strings.HasPrefix(args[0], prefix) })
	if !isURL && !flagStart.MatchString(args[0]) {
		return false
	}
	name, _, _ := strings.Cut(args[0], "=")
	command := s.pending
	if command == nil {
		if s.opts.IsFlag(name) {
			s.reportf("Line %d starts with %s, but continues no %s. Join it to its command with a backslash.", s.line, excerpt(name), s.opts.Noun)
		}
		return true
	}
	command.Args = slices.Concat(command.Args, args)
	name, _, _ = strings.Cut(name, "?")
	warning := fmt.Sprintf("Line %d starts with %s, but a missing backslash, a blank line or a comment cuts it off from its command. It was read as part of it; check that you mean it.", s.line, excerpt(name))
	command.Notes = append(command.Notes, Note{Text: warning})
	s.inspect(command)
	return true
}

// flushPending passes on the command that was held back, once no further line can belong to it.
func (s *interpreter) flushPending() {
	command := s.pending
	s.pending = nil
	if command == nil || !command.wanted {
		return
	}
	s.foundAny = true
	if err := s.found(command); err != nil {
		s.stopped = true
		s.problems = append(s.problems, err.Error())
	}
}
