package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBraces = 16
	maxValue  = 1 << 20
)

// quoting is where a part of a word stands. The words are put together here, and not by expand.Fields,
// because that cannot be stopped midway, cannot tell unset from empty, and looks up ~user on the server.
type quoting int

const (
	unquoted quoting = iota
	operand          // unquoted, inside ${x:-…}
	doubleQuoted
	hereDocument
)

// words collects the result of an expansion.
type words struct {
	done    []string
	current strings.Builder
	started bool
	whole   bool // the result is not split into words, as in an assignment
}

func (w *words) finish() {
	if w.started {
		w.done = append(w.done, w.current.String())
	}
	w.current.Reset()
	w.started = false
}

// fields expands the words of a command.
func (s *interpreter) fields(list ...*syntax.Word) []string {
	var out words
	for _, word := range list {
		if word == nil {
			continue
		}
		braces := 0
		for _, part := range word.Parts {
			if literal, ok := part.(*syntax.Lit); ok {
				braces += strings.Count(literal.Value, "{")
			}
		}
		copied := *word // SplitBraces changes its argument, and a loop comes here again
		if braces > maxBraces {
			s.stop("a word has too many braces")
		} else if braces > 0 {
			syntax.SplitBraces(&copied)
		}
		for each, err := range expand.BracesSeq(nil, &copied) {
			if err != nil {
				s.stop("braces expand to too many words")
			}
			if !s.spend(costOfWord) {
				return nil
			}
			s.expand(&out, each.Parts, unquoted)
			out.finish()
		}
	}
	return out.done
}

// text expands a word without splitting it.
func (s *interpreter) text(word *syntax.Word) string { return s.textIn(word, unquoted) }

func (s *interpreter) textIn(word *syntax.Word, within quoting) string {
	out := words{whole: true}
	if word != nil {
		s.expand(&out, word.Parts, within)
	}
	return out.current.String()
}

func (s *interpreter) expand(out *words, parts []syntax.WordPart, within quoting) {
	defer s.ascend()
	if !s.descend() {
		return
	}
	for _, part := range parts {
		if !s.spend(costOfWord) {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			s.put(out, unescape(part.Value, within), within == operand)
		case *syntax.SglQuoted:
			text, _ := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}}) // quoted text cannot fail
			s.put(out, text, false)
		case *syntax.DblQuoted:
			out.started = out.started || len(part.Parts) == 0
			s.expand(out, part.Parts, doubleQuoted)
		case *syntax.ParamExp:
			s.parameter(out, part, within)
		case *syntax.ArithmExp:
			s.put(out, s.arithmetic(part.X), false)
		case *syntax.CmdSubst:
			s.put(out, s.substitute(part.Stmts), within < doubleQuoted)
		case *syntax.ProcSubst:
			s.put(out, s.substituteFile(part), false)
		case *syntax.ExtGlob:
			s.put(out, part.Op.String()+part.Pattern.Value+")", false)
		}
	}
}

// put adds text to the current word. With split, a separator in the text starts a new word.
func (s *interpreter) put(out *words, text string, split bool) {
	if out.current.Len()+len(text) > maxValue {
		s.stop("a value grows past 1 MiB")
	}
	if !s.spend(len(text)) {
		return
	}
	for split && !out.whole {
		separators := s.separators()
		at := strings.IndexAny(text, separators)
		if at < 0 || !s.spend(costOfWord) {
			break
		}
		s.put(out, text[:at], true)
		out.finish()
		text = text[at+1:]
	}
	out.current.WriteString(text)
	out.started = out.started || text != "" || !split
}

// separators is $IFS if that is a few ASCII characters, and otherwise the default.
func (s *interpreter) separators() string {
	ifs := s.vars["IFS"]
	if text := ifs.text(); len(ifs.items) > 0 && len(text) < 8 && len(text) == len([]rune(text)) {
		return text
	}
	return " \t\n"
}

func unescape(text string, within quoting) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	escapable := "$`\\"
	if within == doubleQuoted {
		escapable += `"`
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (within < doubleQuoted || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
