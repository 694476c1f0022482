package gcloud

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

const maxTurns = 1000

// jump is the command by which a path leaves early.
type jump string

const (
	breaks    jump = "break"
	continues jump = "continue"
	returns   jump = "return"
)

func (s *shell) leave(by jump) {
	s.waiting[by] = append(s.waiting[by], s.snapshot())
	s.dead = true
}

// catch runs a loop, a turn or a function, and joins the paths that left it early.
func (s *shell) catch(by jump, run func()) {
	outer, line := s.waiting[by], s.line
	s.waiting[by] = nil
	run()
	for _, vars := range s.waiting[by] {
		s.join(vars, line)
	}
	s.waiting[by] = outer
}

func (s *shell) turn(body []*syntax.Stmt) { s.catch(continues, func() { s.statements(body) }) }

// repeat turns while the condition is certain, up to a limit. After that it tries two more turns:
// the first makes a gap of whatever changes between turns, and the second shows whether a create uses it.
func (s *shell) repeat(limit int, condition func() verdict, turn func()) {
	s.catch(breaks, func() {
		for turns, tries := 0, 0; s.live() && tries < 2; turns++ {
			again := condition()
			if again == no {
				return
			}
			if again == maybe || turns >= limit {
				again = maybe
				tries++
			}
			s.choose(again, turn, func() {})
		}
	})
}

func (s *shell) whileClause(clause *syntax.WhileClause) {
	limit := maxTurns
	if isConstant(clause.Cond) {
		limit = 1
	}
	s.repeat(limit, func() verdict {
		if clause.Until {
			return s.statements(clause.Cond).not()
		}
		return s.statements(clause.Cond)
	}, func() { s.turn(clause.Do) })
}

func isConstant(condition []*syntax.Stmt) bool {
	if len(condition) != 1 {
		return false
	}
	call, ok := condition[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && slices.Contains([]string{"true", "false", ":"}, call.Args[0].Lit())
}

func (s *shell) forClause(clause *syntax.ForClause) {
	switch loop := clause.Loop.(type) {
	case *syntax.CStyleLoop:
		s.arithmetic(loop.Init)
		s.repeat(maxTurns, func() verdict { return s.nonZero(loop.Cond) }, func() {
			s.turn(clause.Do)
			s.arithmetic(loop.Post)
		})
	case *syntax.WordIter:
		items := s.fields(loop.Items...)
		if clause.Select {
			items = []string{s.typed(loop.Name.Value)}
		} else if !loop.InPos.IsValid() {
			items = s.fields(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: []syntax.WordPart{
				&syntax.ParamExp{Param: &syntax.Lit{Value: arguments}},
			}}}})
		}
		s.catch(breaks, func() {
			for _, item := range items {
				if s.live() {
					s.vars[loop.Name.Value] = scalar(item)
					s.turn(clause.Do)
				}
			}
		})
	}
}
