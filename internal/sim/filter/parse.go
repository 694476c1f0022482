// Package filter reads the filters of the simulated Logging and Monitoring APIs, whose languages share a grammar.
//
// NOT binds tightest, then OR, and then AND, which may be left out.
package filter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var tokenPattern = regexp.MustCompile(`^(?:[(),]|=~|!~|!=|>=|<=|[=:<>]|(?:"(?:[^"\\]|\\.)*"|[^\s(),=!:<>"])+)`)

var operators = []string{"=", "!=", ":", ">", ">=", "<", "<=", "=~", "!~"}

const maxDepth = 64

type parser struct {
	tokens []string
	depth  int
}

// Parse reads a filter. An empty one matches everything.
func Parse(text string) (*Filter, error) {
	var p parser
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		token := tokenPattern.FindString(text)
		if token == "" {
			return nil, fmt.Errorf("syntax error at %.20q", text)
		}
		p.tokens, text = append(p.tokens, token), text[len(token):]
	}
	if len(p.tokens) == 0 {
		return &Filter{Op: And}, nil
	}
	f, err := p.conjunction(p.comparison)
	if err == nil && len(p.tokens) > 0 {
		return nil, p.unexpected()
	}
	return f, err
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) take(token string) bool {
	if p.peek() != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) unexpected() error {
	if len(p.tokens) == 0 {
		return errors.New("syntax error: the filter ends too soon")
	}
	return fmt.Errorf("syntax error at token '%.40s'", p.peek())
}

// word takes a path or a value.
func (p *parser) word() (string, error) {
	token := p.peek()
	if slices.Contains([]string{"", "(", ")", ",", And, Or, Not}, token) || slices.Contains(operators, token) {
		return "", p.unexpected()
	}
	p.take(token)
	return unquote(token), nil
}

var quotedPart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// unquote leaves an unknown escape as it is, because regular expressions are full of them.
func unquote(token string) string {
	return quotedPart.ReplaceAllStringFunc(token, func(part string) string {
		if text, err := strconv.Unquote(part); err == nil {
			return text
		}
		return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(part[1 : len(part)-1])
	})
}

// leaf reads what the logical operators join: comparisons, or the values of one field in parentheses.
type leaf func() (*Filter, error)

func (p *parser) conjunction(next leaf) (*Filter, error) {
	all := &Filter{Op: And}
	for {
		either := &Filter{Op: Or}
		for more := true; more; more = p.take(Or) {
			term, err := p.term(next)
			if err != nil {
				return nil, err
			}
			either.Parts = append(either.Parts, term)
		}
		all.Parts = append(all.Parts, either.simplified())
		if !p.take(And) && (p.peek() == "" || p.peek() == ")") {
			return all.simplified(), nil
		}
	}
}

func (f *Filter) simplified() *Filter {
	if len(f.Parts) == 1 {
		return f.Parts[0]
	}
	return f
}

func (p *parser) term(next leaf) (*Filter, error) {
	p.depth++
	defer func() { p.depth-- }()
	if rest, ok := strings.CutPrefix(p.peek(), "-"); ok && rest != "" {
		p.tokens = slices.Replace(p.tokens, 0, 1, Not, rest)
	}
	switch {
	case p.depth > maxDepth:
		return nil, fmt.Errorf("the filter is nested more than %d deep", maxDepth)
	case p.take(Not) || p.take("-"):
		inner, err := p.term(next)
		return &Filter{Op: Not, Parts: []*Filter{inner}}, err
	case p.take("("):
		inner, err := p.conjunction(next)
		if err == nil && !p.take(")") {
			return nil, p.unexpected()
		}
		return inner, err
	}
	return next()
}

func (p *parser) comparison() (*Filter, error) {
	field, err := p.word()
	if err != nil {
		return nil, err
	}
	if field == "log_id" && p.take("(") {
		return p.function("logName", field)
	}
	op := p.peek()
	if !slices.Contains(operators, op) {
		return nil, p.unexpected()
	}
	p.take(op)
	value := func() (*Filter, error) {
		quoted := strings.HasPrefix(p.peek(), `"`)
		text, err := p.word()
		switch {
		case err != nil:
			return nil, err
		case !quoted && op == "=" && p.take("("):
			return p.function(field, text)
		case !quoted && op == ":" && text == "*":
			text = ""
		}
		return compare(field, op, text)
	}
	if p.peek() == "(" {
		return p.term(value)
	}
	return value()
}

// function reads the arguments of a function, whose opening parenthesis has been taken.
func (p *parser) function(field, name string) (*Filter, error) {
	either := &Filter{Op: Or}
	for more := true; more; more = p.take(",") {
		argument, err := p.word()
		if err != nil {
			return nil, err
		}
		literal := regexp.QuoteMeta(argument)
		pattern, ok := map[string]string{
			"starts_with": "^" + literal, "ends_with": literal + "$", "has_substring": "(?i)" + literal, "one_of": "^" + literal + "$",
			"monitoring.regex.full_match": "^(?:" + argument + ")$", "log_id": "/logs/" + strings.ReplaceAll(literal, "/", "%2F") + "$",
		}[name]
		if !ok {
			return nil, fmt.Errorf("unknown function '%.40s'", name)
		}
		part, err := compare(field, "=~", pattern)
		if err != nil {
			return nil, err
		}
		either.Parts = append(either.Parts, part)
	}
	if !p.take(")") {
		return nil, p.unexpected()
	}
	return either.simplified(), nil
}
