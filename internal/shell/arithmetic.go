package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// calculation is the environment of one $((…)). The library takes an unknown value for 0, so the first gap is recorded here.
type calculation struct {
	script *interpreter
	gap    string
}

// arithmetic returns a number or a gap.
func (s *interpreter) arithmetic(expr syntax.ArithmExpr) string {
	if expr == nil {
		return "0"
	}
	defer s.ascend()
	if pair, ok := expr.(*syntax.BinaryArithm); s.descend() && ok {
		if pair.Op == syntax.Comma {
			s.arithmetic(pair.X)
			return s.arithmetic(pair.Y)
		}
		// The library reads a variable even to replace it, so i=0 would give a gap while i is unset.
		if name, ok := pair.X.(*syntax.Word); ok && pair.Op == syntax.Assgn && name.Lit() != "" {
			value := s.arithmetic(pair.Y)
			s.vars[name.Lit()] = scalar(value)
			return value
		}
	}
	c := &calculation{script: s}
	plain := c.resolve(expr)
	number, ok := tryExpansion(func() (int, error) { return expand.Arithm(&expand.Config{Env: c}, plain) })
	if !ok {
		c.fail()
	}
	return cmp.Or(c.gap, strconv.Itoa(number))
}

func (c *calculation) fail() {
	c.gap = cmp.Or(c.gap, c.script.gaps.Markf("the arithmetic on line %d is not followed here", c.script.line))
}

// resolve copies an expression with its words expanded, so that the library meets only names and numbers.
func (c *calculation) resolve(expr syntax.ArithmExpr) syntax.ArithmExpr {
	defer c.script.ascend()
	text := ""
	if c.script.descend() {
		switch expr := expr.(type) {
		case *syntax.BinaryArithm:
			return &syntax.BinaryArithm{Op: expr.Op, X: c.resolve(expr.X), Y: c.resolve(expr.Y)}
		case *syntax.UnaryArithm:
			return &syntax.UnaryArithm{Op: expr.Op, Post: expr.Post, X: c.resolve(expr.X)}
		case *syntax.ParenArithm:
			return c.resolve(expr.X)
		case *syntax.Word:
			text = strings.TrimSpace(c.script.text(expr))
		}
	}
	if !syntax.ValidName(text) {
		text = c.number(text)
	}
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

func (c *calculation) number(text string) string {
	if isInteger(text) {
		return text
	}
	c.gap = cmp.Or(c.gap, c.script.gaps.first(text))
	c.fail()
	return "1"
}

func isInteger(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

func (c *calculation) Get(name string) expand.Variable {
	if name == "IFS" { // the library always asks
		return expand.Variable{}
	}
	value := c.script.vars[name]
	if value.items == nil {
		value = scalar(c.script.unset(name))
	}
	c.script.spend(len(value.text()))
	return expand.Variable{Set: true, Kind: expand.String, Str: c.number(cmp.Or(value.text(), "0"))}
}

func (c *calculation) Set(name string, value expand.Variable) error {
	c.script.vars[name] = scalar(cmp.Or(c.gap, value.Str))
	return nil
}

func (c *calculation) Each(func(string, expand.Variable) bool) {}
