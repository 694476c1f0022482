package shell

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	continuation        = regexp.MustCompile(`^\\(?:[\t\p{Zs}]+(?:#.*)?)?(?:\n|$)`)
	windowsContinuation = regexp.MustCompile("^[`^][ \t]*\n[ \t]*-") // PowerShell and cmd
	heredocStart        = regexp.MustCompile(`^<<-?[ \t]*['"\\]?([A-Za-z_][\w.-]*)['"]?`)
	placeholderPattern  = regexp.MustCompile(`^(?:<\pL(?:[\pL\d_ .,:/|@-]{0,80}[\pL\d.])?>|\[--[^][\n']{1,200}\]|\$?\{\{ ?[\w. |-]{1,80}\}\})`)
	longFlagName        = regexp.MustCompile(`^[A-Za-z]{2}`)
)

// tidier undoes what terminals, documents and chat do to a script. It follows the quoting,
// because text inside plain quotes or a here-document is data, and must arrive as it was written.
type tidier struct {
	*reader
	rest      string
	out       strings.Builder
	last      rune
	line      int
	open      []rune   // the quotes and parentheses not yet closed; $ stands for $'
	heredocs  []string // the words that will end the here-documents of this line
	indent    int      // of the current command
	prompted  bool     // whether the current command followed a prompt
	documents []Document
}

// tidy splits blocks of pasted text into a script, with its line numbers unchanged, and the YAML or JSON between its commands.
func (r *reader) tidy(blocks []string) (string, []Document) {
	t := &tidier{reader: r, line: 1}
	for _, block := range blocks {
		t.rest, t.open, t.heredocs = block, nil, nil
		hasDocument := r.opts.DocumentHint.MatchString(block)
		t.write(" ")
		for t.rest != "" {
			if len(t.open) == 0 {
				t.startCommand(hasDocument)
			}
			t.finishLine()
		}
	}
	return t.out.String(), t.documents
}

func (t *tidier) write(text string) {
	if text != "" {
		t.out.WriteString(text)
		t.last, _ = utf8.DecodeLastRuneInString(text)
		t.line += strings.Count(text, "\n")
	}
}

func (t *tidier) replace(size int, text string) {
	t.rest = t.rest[size:]
	t.write(text)
}

func (t *tidier) keep(size int) { t.replace(size, t.rest[:size]) }

func (t *tidier) inside() rune {
	if len(t.open) == 0 {
		return '('
	}
	return t.open[len(t.open)-1]
}

func (t *tidier) push(opener rune, size int, text string) {
	t.open = append(t.open, opener)
	t.replace(size, text)
}

func (t *tidier) pop(size int, text string) {
	t.open = t.open[:max(len(t.open)-1, 0)]
	t.replace(size, text)
}

// finishLine copies up to the first line end that is neither quoted nor escaped.
func (t *tidier) finishLine() {
	for t.rest != "" {
		switch r, size := utf8.DecodeRuneInString(t.rest); {
		case t.inside() != '(':
			t.quoted(r, size)
		case r == '\n':
			t.keep(1)
			t.copyHeredocs()
			return
		case r > unicode.MaxASCII:
			t.typographic(r, size)
		default:
			t.unquoted(r)
		}
	}
}

func (t *tidier) unquoted(r rune) {
	switch wordStart := unicode.IsSpace(t.last); {
	case r == '\\':
		t.backslash(wordStart)
	case r == '#' && (wordStart || t.last == ';'):
		comment := firstLine(t.rest)
		t.replace(len(comment), strings.TrimRight(comment, `\`)) // the parser would continue the line, where a shell does not
	case r == '\'' && t.last == '$':
		t.push('$', 1, "'")
	case r == '\'' || r == '"' || r == '(':
		t.push(r, 1, string(r))
	case r == ')':
		t.pop(1, ")")
	case (r == '`' || r == '^') && wordStart && windowsContinuation.MatchString(t.rest):
		t.replace(len(firstLine(t.rest))+1, "\\\n")
	case strings.HasPrefix(t.rest, "<<<"):
		t.keep(3)
	case r == '<' && heredocStart.MatchString(t.rest):
		start := heredocStart.FindStringSubmatch(t.rest)
		t.heredocs = append(t.heredocs, start[1])
		t.keep(len(start[0]))
	case strings.ContainsRune("<[{$", r) && placeholderPattern.MatchString(t.rest):
		// Unquoted, <name> would be two redirections and [--a|--b] a pipe.
		placeholder := placeholderPattern.FindString(t.rest)
		t.replace(len(placeholder), "'"+placeholder+"'")
	default:
		t.keep(1)
	}
}

func (t *tidier) backslash(wordStart bool) {
	_, next := utf8.DecodeRuneInString(t.rest[1:])
	switch end := continuation.FindString(t.rest); {
	case strings.HasSuffix(end, "\n"):
		t.replace(len(end), "\\\n")
		if after, ok := strings.CutPrefix(t.rest, "> "); ok && (t.prompted || strings.HasPrefix(strings.TrimLeft(after, " "), "-")) {
			t.rest = after
		}
	case end != "":
		t.replace(len(end), "")
	case wordStart && t.rest[1] == ' ': // a continuation whose line end was lost in copying
		t.replace(1, "")
	default:
		t.keep(1 + next)
	}
}

// typographic replaces the spaces, quotes and dashes of word processors with those of the shell.
func (t *tidier) typographic(r rune, size int) {
	switch {
	case unicode.IsSpace(r):
		t.replace(size, " ")
	case strings.ContainsRune("\u200b\u2060\ufeff\u00ad\u200e\u200f", r):
		t.replace(size, "")
	case straightQuote(r) == '"':
		t.push('“', size, `"`)
	case straightQuote(r) == '\'' && !unicode.IsLetter(t.last):
		t.push('‘', size, "'")
	case (r == '–' || r == '—') && unicode.IsSpace(t.last) && longFlagName.MatchString(t.rest[size:]):
		t.replace(size, "--")
	case strings.ContainsRune("‐‑‒–—−", r):
		t.replace(size, "-")
	default:
		t.keep(size)
	}
}

func (t *tidier) quoted(r rune, size int) {
	opener := t.inside()
	closer := straightQuote(opener)
	if opener == '$' {
		closer = '\''
	} else if opener != closer { // an editor that made the outer quotes curly did the same to the inner ones
		r = straightQuote(r)
	}
	switch {
	case r == closer:
		t.pop(size, string(r))
	case r == '\\' && (closer == '"' || opener == '$'):
		_, next := utf8.DecodeRuneInString(t.rest[1:])
		t.keep(1 + next)
	case closer == '"' && strings.HasPrefix(t.rest, "$("):
		t.push('(', 2, "$(")
	default:
		t.replace(size, string(r))
	}
}

func straightQuote(r rune) rune {
	switch r {
	case '“', '”', '„':
		return '"'
	case '‘', '’', '‚':
		return '\''
	}
	return r
}
