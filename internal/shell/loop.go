package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

const maxIterations = 1000

// jump is the command by which a path leaves early.
type jump string

const (
	breaks    jump = "break"
	continues jump = "continue"
	returns   jump = "return"
)

func (s *interpreter) exitEarly(by jump) {
	s.earlyExits[by] = append(s.earlyExits[by], s.snapshot())
	s.exited = true
}

// joinEarlyExits runs a loop, an iteration or a function, and joins the paths that left it early.
func (s *interpreter) joinEarlyExits(by jump, run func()) {
	outer, line := s.earlyExits[by], s.line
	s.earlyExits[by] = nil
	run()
	for _, vars := range s.earlyExits[by] {
		s.join(vars, line)
	}
	s.earlyExits[by] = outer
}

func (s *interpreter) iterate(body []*syntax.Stmt) {
	s.joinEarlyExits(continues, func() { s.statements(body) })
}

// repeat iterates while the condition is known to hold, up to a limit. After that it follows two more iterations:
// the first turns each variable that changes into a gap, and the second shows whether a wanted command uses one.
func (s *interpreter) repeat(limit int, condition func() verdict, iterate func()) {
	s.joinEarlyExits(breaks, func() {
		for iterations, tries := 0, 0; s.running() && tries < 2; iterations++ {
			again := condition()
			if again == no {
				return
			}
			if again == maybe || iterations >= limit {
				again = maybe
				tries++
			}
			s.branch(again, iterate, func() {})
		}
	})
}

func (s *interpreter) whileClause(clause *syntax.WhileClause) {
	limit := maxIterations
	if isConstant(clause.Cond) {
		limit = 1
	}
	s.repeat(limit, func() verdict {
		if clause.Until {
			return s.statements(clause.Cond).not()
		}
		return s.statements(clause.Cond)
	}, func() { s.iterate(clause.Do) })
}

func isConstant(condition []*syntax.Stmt) bool {
	if len(condition) != 1 {
		return false
	}
	call, ok := condition[0].Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && slices.Contains([]string{"true", "false", ":"}, call.Args[0].Lit())
}

func (s *interpreter) forClause(clause *syntax.ForClause) {
	switch loop := clause.Loop.(type) {
	case *syntax.CStyleLoop:
		s.arithmetic(loop.Init)
		s.repeat(maxIterations, func() verdict { return s.nonZero(loop.Cond) }, func() {
			s.iterate(clause.Do)
			s.arithmetic(loop.Post)
		})
	case *syntax.WordIter:
		items := s.fields(loop.Items...)
		if clause.Select {
			items = []string{s.runtimeInput(loop.Name.Value)}
		} else if !loop.InPos.IsValid() {
			items = s.fields(&syntax.Word{Parts: []syntax.WordPart{&syntax.DblQuoted{Parts: []syntax.WordPart{
				&syntax.ParamExp{Param: &syntax.Lit{Value: arguments}},
			}}}})
		}
		s.joinEarlyExits(breaks, func() {
			for _, item := range items {
				if s.running() {
					s.vars[loop.Name.Value] = scalar(item)
					s.iterate(clause.Do)
				}
			}
		})
	}
}
