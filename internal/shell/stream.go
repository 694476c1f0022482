package shell

import (
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	leadingTabs = regexp.MustCompile(`(?m)^\t+`)
	fileName    = regexp.MustCompile(`^[\w./~-]{1,80}$`)
)

// input is what a statement reads: a here-document, a here-string, a file or a pipe.
func (s *interpreter) input(stmt *syntax.Stmt) *string {
	text := s.piped
	s.piped = nil
	for _, redirect := range stmt.Redirs {
		switch redirect.Op {
		case syntax.Hdoc:
			text = new(s.heredoc(redirect))
		case syntax.DashHdoc:
			text = new(leadingTabs.ReplaceAllString(s.heredoc(redirect), ""))
		case syntax.WordHdoc:
			text = new(s.text(redirect.Word) + "\n")
		case syntax.RdrIn:
			text = new(s.file(s.text(redirect.Word), nil))
		}
	}
	return text
}

func (s *interpreter) heredoc(redirect *syntax.Redirect) string {
	if end := redirect.Word.Lit(); redirect.Hdoc != nil && (end == "" || strings.Contains(end, `\`)) {
		text := redirect.Hdoc.Lit() // a quoted end word turns expansion off
		s.spend(len(text))
		return text
	}
	return s.textIn(redirect.Hdoc, hereDocument)
}

func fileKey(name string) string { return filePrefix + strings.TrimPrefix(name, "./") }

// file is the content of a file that the script wrote, and otherwise a gap. It never opens a real file.
func (s *interpreter) file(name string, input *string) string {
	text := s.vars[fileKey(name)].items
	if input != nil && (name == "-" || name == "/dev/stdin") {
		text = []string{*input}
	}
	if len(text) > 0 && s.spend(len(text[0])) {
		return text[0]
	}
	return s.gaps.Markf("the file %s is not in the paste", excerpt(name)) + s.gaps.first(name)
}

// output is what cat or a plain echo would print. What any other command prints is unknown.
func (s *interpreter) output(stmt *syntax.Stmt) *string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	switch name := call.Args[0].Lit(); {
	case name == "cat" && len(call.Args) == 1:
		return s.input(stmt)
	case name == "cat" && len(call.Args) == 2:
		return new(s.file(s.text(call.Args[1]), s.input(stmt)))
	case name == "echo" && len(call.Args) == 2:
		return new(strings.Join(s.fields(call.Args[1]), " ") + "\n")
	}
	return nil
}

// redirect remembers what a statement writes to a file.
func (s *interpreter) redirect(stmt *syntax.Stmt) {
	for _, redirect := range stmt.Redirs {
		if redirect.Op != syntax.RdrOut && redirect.Op != syntax.AppOut || redirect.N != nil {
			continue
		}
		name := s.text(redirect.Word)
		if name == "/dev/null" {
			continue
		}
		text := s.output(stmt)
		if text == nil {
			text = new(s.unsupported(fileKey(name)))
		} else if redirect.Op == syntax.AppOut {
			text = new(s.file(name, nil) + *text)
		}
		s.vars[fileKey(name)] = scalar(*text)
	}
}

func (s *interpreter) pipe(command *syntax.BinaryCmd) {
	s.subshell(func() { s.statement(command.X) })
	s.subshell(func() {
		s.piped = s.output(command.X)
		s.statement(command.Y)
		s.piped = nil
	})
}

// substitute stands in for $(…). The commands inside are followed, since a wanted command may be one of them.
func (s *interpreter) substitute(stmts []*syntax.Stmt) string {
	if len(stmts) == 0 {
		return ""
	}
	pending, name := s.pending, ""
	s.pending = nil // this is part of a word, and does not end the command before
	s.subshell(func() { s.statements(stmts) })
	s.flushPending()
	s.pending = pending

	var text *string
	switch command := stmts[0].Cmd.(type) {
	case nil: // $(<file)
		text = s.input(stmts[0])
	case *syntax.CallExpr:
		if len(command.Args) > 0 {
			name = command.Args[0].Lit()
		}
		if name == "cat" {
			text = s.output(stmts[0])
		}
	}
	if text != nil && len(stmts) == 1 {
		return strings.TrimRight(*text, "\n")
	}
	if !fileName.MatchString(name) {
		return s.gaps.Markf("the $(…) on line %d is not run here", s.line)
	}
	return s.gaps.Markf("$(%s …) is not run here", name) // its arguments could be secret
}

// substituteFile stands in for <(…), as the name of a file.
func (s *interpreter) substituteFile(process *syntax.ProcSubst) string {
	name := "/dev/fd/" + strconv.Itoa(int(process.Pos().Offset()))
	s.vars[fileKey(name)] = scalar(s.substitute(process.Stmts) + "\n")
	return name
}
