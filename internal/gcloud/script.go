package gcloud

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell follows a script as far as its text settles things. It starts with no variables and no files.
type shell struct {
	*reader
	budget
	vars      scope
	locals    scope // what the current function's local variables hide; nil outside a function
	functions map[string]*syntax.Stmt
	called    map[string]bool
	dead      bool // this path has left by exit, return, break or continue
	waiting   map[jump][]scope
	searching bool // the script as written reached no create, so every path is tried
	line      int
	quoted    int      // how many strings deep, as in bash -c, the current statement is
	piped     *string  // the current command's input, where the paste spells it out
	notes     []string // comments for the next create
	sourced   []string // files that may have set variables
	latest    *invocation
}

func (r *reader) readScript(script string) {
	r.follow(script, false)
	if len(r.Requests) > 0 || len(r.Problems) > 0 || !mentionsCreate(script) {
		return
	}
	if r.follow(script, true); len(r.Requests) > 0 {
		r.Problems.Addf("", "Run as it stands, the script would not reach its create, so it was read as if it did. Check the values.")
	}
}

func (r *reader) follow(script string, searching bool) {
	s := &shell{
		reader: r, searching: searching,
		vars: scope{}, functions: map[string]*syntax.Stmt{}, called: map[string]bool{}, waiting: map[jump][]scope{},
	}
	for _, stmt := range s.parse(script) {
		s.statement(stmt)
		s.dead = false // people paste several scripts in a row, and checks that stop a script meant for editing
	}
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if searching && !s.called[name] {
			s.callFunction(name, variable{})
			s.dead = false
		}
	}
	s.settle()
	if s.exceeded != "" {
		r.Problems.Addf("", "Reading stopped at line %d, because %s. Paste the create with its values written out.", s.line, s.exceeded)
	}
}

// parse returns the statements before the first error.
func (s *shell) parse(script string) []*syntax.Stmt {
	var stmts []*syntax.Stmt
	var failure error
	parser := syntax.NewParser(syntax.KeepComments(true))
	for stmt, err := range parser.StmtsSeq(shallowReader{strings.NewReader(script)}) {
		if failure == nil && err == nil {
			stmts = append(stmts, stmt)
		} else if failure == nil {
			failure = err
		}
	}
	if parseError, ok := errors.AsType[syntax.ParseError](failure); ok {
		s.Problems.Addf("", "The script was not read from line %d on: %s. Fix or remove that line.", s.lineOf(parseError.Pos), short(parseError.Text))
	} else if langError, ok := errors.AsType[syntax.LangError](failure); ok {
		s.Problems.Addf("", "The script was not read from line %d on, which is not Bash. Fix or remove that line.", s.lineOf(langError.Pos))
	} else if failure != nil {
		s.Problems.Addf("", "The script is nested too deeply to read. Paste the create by itself.")
	}
	return stmts
}

func (s *shell) lineOf(pos syntax.Pos) int {
	if s.quoted > 0 {
		return s.line
	}
	return int(pos.Line())
}

// evaluate follows a script held in a string.
func (s *shell) evaluate(script string) {
	if s.spend(costOfParsing * len(script)) {
		s.quoted++
		s.statements(s.parse(script))
		s.quoted--
	}
}

func (s *shell) live() bool { return !s.dead && !s.full && s.exceeded == "" }

func (s *shell) statements(stmts []*syntax.Stmt) verdict {
	result := yes
	for _, stmt := range stmts {
		if !s.live() {
			break
		}
		result = s.statement(stmt)
	}
	return result
}

func (s *shell) statement(stmt *syntax.Stmt) verdict {
	defer s.ascend()
	if !s.descend() || !s.live() {
		return maybe
	}
	s.line = s.lineOf(stmt.Pos())
	for _, comment := range stmt.Comments {
		if text := strings.TrimSpace(comment.Text); s.spend(costOfWord+len(text)) && isNote(text) {
			s.notes = append(s.notes, text)
		}
	}
	result := s.command(stmt)
	s.redirect(stmt)
	switch {
	case s.searching:
		return maybe
	case stmt.Negated:
		return result.not()
	}
	return result
}

func (s *shell) command(stmt *syntax.Stmt) verdict {
	switch command := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return s.call(stmt, command)
	case *syntax.DeclClause:
		s.declare(command)
		return yes
	case *syntax.BinaryCmd:
		return s.chain(command)
	case *syntax.Block:
		return s.statements(command.Stmts)
	case *syntax.Subshell:
		s.subshell(func() { s.statements(command.Stmts) })
	case *syntax.IfClause:
		s.ifClause(command)
	case *syntax.CaseClause:
		s.caseItems(s.text(command.Word), command.Items)
	case *syntax.WhileClause:
		s.whileClause(command)
	case *syntax.ForClause:
		s.forClause(command)
	case *syntax.TestClause:
		return s.test(command.X)
	case *syntax.ArithmCmd:
		return s.nonZero(command.X)
	case *syntax.LetClause:
		for _, expr := range command.Exprs {
			s.arithmetic(expr)
		}
	case *syntax.FuncDecl:
		if command.Name != nil {
			s.functions[command.Name.Value] = command.Body
		}
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return s.statement(command.Stmt)
		}
	case *syntax.CoprocClause:
		s.statement(command.Stmt)
	}
	return maybe
}
