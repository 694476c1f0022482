package shell

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// interpreter works out what a script would do, as far as its text shows. It starts with no variables and no files.
type interpreter struct {
	*reader
	budget
	vars        scope
	locals      scope // the outer values of the current function's local variables; nil outside a function
	functions   map[string]*syntax.Stmt
	called      map[string]bool
	exited      bool             // this path has left by exit, return, break or continue
	earlyExits  map[jump][]scope // the variables of each path that left early, until its loop or function ends
	tryAllPaths bool             // every condition counts as unknown, because the script as written reached no wanted command
	line        int
	evalDepth   int      // how many strings, as in eval or bash -c, enclose the current statement
	piped       *string  // the current command's input, if the paste contains it
	notes       []Note   // comments for the next wanted command
	sourced     []string // files outside the paste that may have set variables
	pending     *Command // held back, because the next line may be more of its flags
}

// readScript tries every path if the script mentions a wanted command and does not reach it.
func (r *reader) readScript(script string) {
	r.follow(script, false)
	if r.foundAny || len(r.problems) > 0 || !r.opts.Mention.MatchString(script) {
		return
	}
	r.follow(script, true)
	if r.foundAny {
		r.reportf("Run as it stands, the script would not reach its %s, so it was read as if it did. Check the values.", r.opts.Noun)
	}
}

func (r *reader) follow(script string, tryAllPaths bool) {
	s := &interpreter{
		reader: r, tryAllPaths: tryAllPaths,
		vars: scope{}, functions: map[string]*syntax.Stmt{}, called: map[string]bool{}, earlyExits: map[jump][]scope{},
	}
	for _, stmt := range s.parse(script) {
		s.statement(stmt)
		s.exited = false // read on after an exit: a paste may hold several scripts, or a check that fails until the script is edited
	}
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if tryAllPaths && !s.called[name] {
			s.callFunction(name, variable{})
			s.exited = false
		}
	}
	s.flushPending()
	if s.exceeded != "" {
		r.reportf("Reading stopped at line %d, because %s. Paste the %s with its values written out.", s.line, s.exceeded, r.opts.Noun)
	}
}

// parse returns the statements before the first error.
func (s *interpreter) parse(script string) []*syntax.Stmt {
	var stmts []*syntax.Stmt
	var failure error
	parser := syntax.NewParser(syntax.KeepComments(true))
	for stmt, err := range parser.StmtsSeq(depthLimitedReader{strings.NewReader(script)}) {
		if failure == nil && err == nil {
			stmts = append(stmts, stmt)
		} else if failure == nil {
			failure = err
		}
	}
	if parseError, ok := errors.AsType[syntax.ParseError](failure); ok {
		s.reportf("The script was not read from line %d on, %s. Fix or remove that line.", s.lineOf(parseError.Pos), syntaxFault(parseError))
	} else if langError, ok := errors.AsType[syntax.LangError](failure); ok {
		s.reportf("The script was not read from line %d on, which is not Bash. Fix or remove that line.", s.lineOf(langError.Pos))
	} else if failure != nil {
		s.reportf("The script is nested too deeply to read. Paste the %s by itself.", s.opts.Noun)
	}
	return stmts
}

// syntaxFault stands in for the parser's own message, which quotes grammar that is not in the paste.
func syntaxFault(err syntax.ParseError) string {
	switch {
	case strings.Contains(err.Text, "quote"):
		return "where a quote is not closed"
	case err.Incomplete:
		return "where something begins that does not end"
	}
	return "which is not Bash"
}

// lineOf is the line of the paste. A script held in a string takes the line of the command that runs it.
func (s *interpreter) lineOf(pos syntax.Pos) int {
	if s.evalDepth > 0 {
		return s.line
	}
	return int(pos.Line())
}

// evaluate follows a script held in a string.
func (s *interpreter) evaluate(script string) {
	if s.spend(costOfParsing * len(script)) {
		s.evalDepth++
		s.statements(s.parse(script))
		s.evalDepth--
	}
}

func (s *interpreter) running() bool { return !s.exited && !s.stopped && s.exceeded == "" }

func (s *interpreter) statements(stmts []*syntax.Stmt) verdict {
	result := yes
	for _, stmt := range stmts {
		if !s.running() {
			break
		}
		result = s.statement(stmt)
	}
	return result
}

func (s *interpreter) statement(stmt *syntax.Stmt) verdict {
	defer s.ascend()
	if !s.descend() || !s.running() {
		return maybe
	}
	s.line = s.lineOf(stmt.Pos())
	for _, comment := range stmt.Comments {
		if text := strings.TrimSpace(comment.Text); s.spend(costOfWord+len(text)) && s.opts.IsNote(text) {
			s.notes = append(s.notes, Note{Text: text, IsComment: true})
		}
	}
	result := s.command(stmt)
	s.redirect(stmt)
	switch {
	case s.tryAllPaths:
		return maybe
	case stmt.Negated:
		return result.not()
	}
	return result
}

func (s *interpreter) command(stmt *syntax.Stmt) verdict {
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
