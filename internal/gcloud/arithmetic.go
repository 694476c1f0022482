package gcloud

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// calculation is the environment of one $((…)). The library counts what it does not know as 0, so this remembers a gap.
type calculation struct {
	shell *shell
	gap   string
}

// arithmetic returns a number or a gap.
func (s *shell) arithmetic(expr syntax.ArithmExpr) string {
	if expr == nil {
		return "0"
	}
	defer s.ascend()
	if pair, ok := expr.(*syntax.BinaryArithm); s.descend() && ok {
		if pair.Op == syntax.Comma {
			s.arithmetic(pair.X)
			return s.arithmetic(pair.Y)
		}
		// The library reads a variable even to replace it, which would make a gap of i=0.
		if name, ok := pair.X.(*syntax.Word); ok && pair.Op == syntax.Assgn && name.Lit() != "" {
			value := s.arithmetic(pair.Y)
			s.vars[name.Lit()] = scalar(value)
			return value
		}
	}
	c := &calculation{shell: s}
	plain := c.resolve(expr)
	number, ok := guarded(func() (int, error) { return expand.Arithm(&expand.Config{Env: c}, plain) })
	if !ok {
		c.fail()
	}
	return cmp.Or(c.gap, strconv.Itoa(number))
}

func (c *calculation) fail() {
	c.gap = cmp.Or(c.gap, c.shell.gaps.markf("the arithmetic on line %d is not followed here", c.shell.line))
}

// resolve copies an expression with its words expanded, so that the library meets only names and numbers.
func (c *calculation) resolve(expr syntax.ArithmExpr) syntax.ArithmExpr {
	defer c.shell.ascend()
	text := ""
	if c.shell.descend() {
		switch expr := expr.(type) {
		case *syntax.BinaryArithm:
			return &syntax.BinaryArithm{Op: expr.Op, X: c.resolve(expr.X), Y: c.resolve(expr.Y)}
		case *syntax.UnaryArithm:
			return &syntax.UnaryArithm{Op: expr.Op, Post: expr.Post, X: c.resolve(expr.X)}
		case *syntax.ParenArithm:
			return c.resolve(expr.X)
		case *syntax.Word:
			text = strings.TrimSpace(c.shell.text(expr))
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
	c.gap = cmp.Or(c.gap, c.shell.gaps.first(text))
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
	value := c.shell.vars[name]
	if value.items == nil {
		value = scalar(c.shell.unset(name))
	}
	c.shell.spend(len(value.text()))
	return expand.Variable{Set: true, Kind: expand.String, Str: c.number(cmp.Or(value.text(), "0"))}
}

func (c *calculation) Set(name string, value expand.Variable) error {
	c.shell.vars[name] = scalar(cmp.Or(c.gap, value.Str))
	return nil
}

func (c *calculation) Each(func(string, expand.Variable) bool) {}
