package shell

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const hostPrompt = `(?:\([\w.-]+\) )?(?:\[?[\w.-]+@[\w.-]+[^$#%\n]{0,120}[$#%]|(?:ba|z)?sh-[\d.]+[$#]|~[\w/.-]* ?[$%]|PS [^>\n]{1,120}>|[$%❯➜])`

var (
	prompt     = regexp.MustCompile(`^` + hostPrompt + `(?:[\t\p{Zs}]+|$)`)
	markupLine = regexp.MustCompile("^(?:%%.*|(?:```|~~~)[`~]*[\\w-]*[ \t]*$)")
	sentence   = regexp.MustCompile(`^(?:(?:\d+\.|[*-]) )?(?:[A-Z][a-z]*(?:['’][a-z]+)?,? \pL|[A-Z][A-Za-z]*:(?: |$)|[A-Za-z, ]*[a-z]['’](?:s|t|m|d|ve|re|ll) [^'"$=]*$)`)
	// prose has no character that the shell acts on, apart from a remark in parentheses, and ends as a sentence or a heading does.
	prose    = regexp.MustCompile(`^(?:(?:\d+[.)]|[*-]) )?\**\pL[\pL\d ,.'’/*:?!-]*(?: \([\pL\d][\pL\d ,.'’/-]*\)[\pL\d ,.'’*:?!-]*|[\pL\d][.:?!]\**)\s*$`)
	notebook = regexp.MustCompile(`^![\w$]`)

	documentStart = regexp.MustCompile(`^(?:\[\s*)?\{\s*(?:#.*\s*)?["'“‘]?\w+["'”’]?\s*:|^(?:- +)?["']?[a-z]\w*["']? *:(?:\s|$)`)
	documentEnd   = regexp.MustCompile(`^(?:` + hostPrompt + `(?:\s|$)|export |~~~|` + fence + `)`)
)

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// indentOf counts the blank characters that start a line, and returns what follows them.
func indentOf(line string) (int, string) {
	text := strings.TrimLeftFunc(line, unicode.IsSpace)
	return len([]rune(line[:len(line)-len(text)])), text
}

// startCommand removes a prompt, a notebook prefix, a fence, prose or a document from the start of a line.
func (t *tidier) startCommand(hasDocument bool) {
	whole := firstLine(t.rest)
	indent, line := indentOf(whole)
	if line == "" {
		return
	}
	if hasDocument && t.startsDocument(t.rest[len(whole)-len(line):]) {
		t.cutDocument(indent)
		return
	}
	shown := prompt.FindString(line)
	t.indent, t.prompted = indent, shown != ""
	line = line[len(shown):]
	t.rest = t.rest[len(whole)-len(line):]
	switch {
	case notebook.MatchString(line):
		t.replace(1, "")
	case strings.HasPrefix(line, "%env "):
		t.replace(len("%env"), "export")
	case markupLine.MatchString(line):
		t.replace(len(line), "")
	case sentence.MatchString(line), prose.MatchString(line) && !strings.Contains(line, " -") && !strings.Contains(line, "echo "):
		skip := len(line)
		if at := t.programName.FindStringIndex(line); at != nil && (at[0] == 0 || t.opts.WholeCommand.MatchString(line) || strings.HasSuffix(line, `\`)) {
			skip = at[0]
		}
		t.replace(skip, "")
	}
}

func (t *tidier) startsDocument(text string) bool {
	return documentStart.MatchString(text) || t.opts.DocumentStart.MatchString(text)
}

func (t *tidier) endsDocument(line string) bool {
	return documentEnd.MatchString(line) ||
		slices.ContainsFunc(t.opts.Programs, func(program Program) bool { return strings.HasPrefix(line, program.Name+" ") })
}

// cutDocument sets aside YAML or JSON, which runs until the next prompt or command.
func (t *tidier) cutDocument(indent int) {
	var text strings.Builder
	size := 0
	for line := range strings.Lines(t.rest) {
		depth, content := indentOf(strings.TrimSuffix(line, "\n"))
		if size > 0 && depth <= indent && t.endsDocument(content) {
			break
		}
		size += len(line)
		// Web pages indent with non-breaking spaces, and may indent the whole.
		margin := []rune(strings.ReplaceAll(line[:len(firstLine(line))-len(content)], "\u00a0", " "))
		text.WriteString(string(margin[min(indent, depth):]) + content + "\n")
	}
	t.documents = append(t.documents, Document{Text: text.String(), Line: t.line})
	t.replace(size, lineEnds(t.rest[:size]))
}

// copyHeredocs accepts an end word that was indented along with its command, or has spaces after it.
func (t *tidier) copyHeredocs() {
	for len(t.heredocs) > 0 && t.rest != "" {
		line := firstLine(t.rest)
		indent, text := indentOf(strings.TrimLeft(line, "\t"))
		if indent <= t.indent && strings.TrimSpace(text) == t.heredocs[0] {
			t.replace(len(line), t.heredocs[0])
			t.heredocs = t.heredocs[1:]
		} else {
			t.keep(len(line))
		}
		t.keep(min(1, len(t.rest)))
	}
}
