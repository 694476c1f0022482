package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// verdict is whether a command succeeds. The values are ordered so that min is "and" and max is "or".
type verdict int

const (
	no verdict = iota - 1
	maybe
	yes
)

func (v verdict) not() verdict { return -v }

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// test decides [[ … ]].
func (s *interpreter) test(expr syntax.TestExpr) verdict {
	defer s.ascend()
	if !s.descend() {
		return maybe
	}
	switch expr := expr.(type) {
	case *syntax.Word:
		return s.testWords(s.text(expr))
	case *syntax.ParenTest:
		return s.test(expr.X)
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return s.test(expr.X).not()
		}
		if operand, ok := expr.X.(*syntax.Word); ok {
			return s.testWords(expr.Op.String(), s.text(operand))
		}
	case *syntax.BinaryTest:
		return s.binaryTest(expr)
	}
	return maybe
}

func (s *interpreter) binaryTest(expr *syntax.BinaryTest) verdict {
	left, leftIsWord := expr.X.(*syntax.Word)
	right, rightIsWord := expr.Y.(*syntax.Word)
	switch {
	case expr.Op == syntax.AndTest:
		return min(s.test(expr.X), s.test(expr.Y))
	case expr.Op == syntax.OrTest:
		return max(s.test(expr.X), s.test(expr.Y))
	case !leftIsWord || !rightIsWord:
		return maybe
	case expr.Op == syntax.TsMatch || expr.Op == syntax.TsMatchShort:
		return s.matches(s.text(left), s.text(right))
	case expr.Op == syntax.TsNoMatch:
		return s.matches(s.text(left), s.text(right)).not()
	}
	return s.testWords(s.text(left), expr.Op.String(), s.text(right))
}

// testWords decides [ … ]. Tests of files are never certain.
func (s *interpreter) testWords(words ...string) verdict {
	switch {
	case s.gaps.In(words...) || len(words) > 4:
	case len(words) > 1 && words[0] == "!":
		return s.testWords(words[1:]...).not()
	case len(words) < 2:
		return verdictOf(len(words) == 1 && words[0] != "")
	case len(words) == 2 && (words[0] == "-n" || words[0] == "-z"):
		return verdictOf((words[1] == "") == (words[0] == "-z"))
	case len(words) == 3:
		return compare(words[0], words[1], words[2])
	}
	return maybe
}

func compare(left, operator, right string) verdict {
	if operator == "=" || operator == "==" || operator == "!=" {
		return verdictOf((left == right) == (operator != "!="))
	}
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	order := cmp.Compare(a, b)
	holds, known := map[string]bool{
		"-eq": order == 0, "-ne": order != 0, "-lt": order < 0, "-le": order <= 0, "-gt": order > 0, "-ge": order >= 0,
	}[operator]
	if errA != nil || errB != nil || !known {
		return maybe
	}
	return verdictOf(holds)
}

func (s *interpreter) matches(text, pattern string) verdict {
	if pattern == "*" {
		return yes
	}
	if s.gaps.In(text, pattern) || strings.Contains(pattern, "(") || strings.Contains(pattern, "[:") || !s.spend(len(text)*len(pattern)) {
		return maybe
	}
	// Unlike a path's, the shell's * crosses slashes.
	asPath := strings.NewReplacer("/", "\x00", "[!", "[^")
	matched, err := path.Match(asPath.Replace(pattern), strings.ReplaceAll(text, "/", "\x00"))
	if err != nil {
		return maybe
	}
	return verdictOf(matched || text == pattern)
}

func (s *interpreter) nonZero(expr syntax.ArithmExpr) verdict {
	value := s.arithmetic(expr)
	if expr == nil || s.gaps.In(value) {
		return maybe
	}
	return verdictOf(value != "0")
}
