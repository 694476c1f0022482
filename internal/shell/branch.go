package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// branch follows one path if the condition is known. Otherwise it follows both, and variables that end up different become gaps.
func (s *interpreter) branch(condition verdict, then, otherwise func()) {
	defer s.ascend()
	switch {
	case !s.descend() || !s.running():
	case condition == yes:
		then()
	case condition == no:
		otherwise()
	default:
		line, before := s.line, s.snapshot()
		then()
		after, ended := s.vars, s.exited
		s.vars, s.exited = before, false
		otherwise()
		if !ended {
			s.join(after, line)
		}
	}
}

func (s *interpreter) snapshot() scope {
	s.spend(costOfVariable * len(s.vars))
	return maps.Clone(s.vars)
}

// join merges the variables of another path that arrives at the same place.
func (s *interpreter) join(other scope, line int) {
	if s.exited {
		s.vars, s.exited = other, false
		return
	}
	s.spend(costOfVariable * len(s.vars))
	for name := range other {
		if _, both := s.vars[name]; !both {
			s.vars[name] = variable{}
		}
	}
	for name, ours := range s.vars {
		theirs := other[name]
		if s.spend(ours.size()/costOfWord) && (!slices.Equal(ours.items, theirs.items) || !slices.Equal(ours.keys, theirs.keys)) {
			s.spend(ours.size())
			s.vars[name] = mergeValues(ours, theirs, s.gaps.Markf("%s depends on which way the script goes at line %d", displayName(name), line))
		}
	}
}

// mergeValues keeps the start that two values share and puts a gap after it, because scripts build their flags by appending.
func mergeValues(a, b variable, gap string) variable {
	if a.keys != nil || b.keys != nil {
		return scalar(gap)
	}
	if len(a.items) != 1 || len(b.items) != 1 {
		return variable{items: append(slices.Clone(a.items[:sharedStart(a.items, b.items)]), gap)}
	}
	shorter, longer := a.items[0], b.items[0]
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	shared := sharedStart([]byte(shorter), []byte(longer))
	if shared == len(shorter) {
		shared++ // the separator that the addition starts with
	}
	return scalar(longer[:strings.LastIndexAny(longer[:shared], " ,")+1] + gap)
}

func sharedStart[T comparable](a, b []T) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (s *interpreter) ifClause(clause *syntax.IfClause) {
	if clause != nil {
		s.branch(s.statements(clause.Cond), func() { s.statements(clause.Then) }, func() { s.ifClause(clause.Else) })
	}
}

func (s *interpreter) caseItems(subject string, items []*syntax.CaseItem) {
	for i, item := range items {
		matched := no
		for _, pattern := range item.Patterns {
			matched = max(matched, s.matches(subject, s.text(pattern)))
		}
		if s.tryAllPaths {
			matched = maybe
		}
		if matched != no {
			s.branch(matched, func() { s.caseArm(subject, items[i:]) }, func() { s.caseItems(subject, items[i+1:]) })
			return
		}
	}
}

func (s *interpreter) caseArm(subject string, items []*syntax.CaseItem) {
	for i, item := range items {
		s.spend(costOfWord)
		s.statements(item.Stmts)
		if item.Op == syntax.Resume {
			s.caseItems(subject, items[i+1:])
		}
		if item.Op != syntax.Fallthrough {
			return
		}
	}
}

// chain follows a && b || c from the left, so that a later step sees what the steps it depends on have set.
func (s *interpreter) chain(last *syntax.BinaryCmd) verdict {
	if isPipe(last) {
		s.pipe(last)
		return maybe
	}
	links := []*syntax.BinaryCmd{last}
	for {
		earlier, ok := links[len(links)-1].X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(earlier) || !s.spend(costOfWord) {
			break
		}
		links = append(links, earlier)
	}
	slices.Reverse(links)
	return s.links(s.statement(links[0].X), links)
}

func (s *interpreter) links(result verdict, links []*syntax.BinaryCmd) verdict {
	for i, link := range links {
		if result == maybe {
			var passed, failed verdict
			s.branch(maybe, func() { passed = s.links(yes, links[i:]) }, func() { failed = s.links(no, links[i:]) })
			if passed != failed {
				return maybe
			}
			return passed
		}
		if s.spend(1) && (result == yes) == (link.Op == syntax.AndStmt) {
			result = s.statement(link.Y)
		}
	}
	return result
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

// subshell discards the variables that run sets. Files and programs' settings are kept.
func (s *interpreter) subshell(run func()) {
	before, earlyExits, line := s.snapshot(), s.earlyExits, s.line
	s.earlyExits = map[jump][]scope{}
	run()
	for name, value := range s.vars {
		if strings.HasPrefix(name, filePrefix) || s.isSetting(name) {
			before[name] = value
		}
	}
	s.vars, s.earlyExits, s.line, s.exited = before, earlyExits, line, false
}
