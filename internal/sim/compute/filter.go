package compute

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// filter reports whether a list keeps a resource.
type filter func(resource) bool

var filterTerm = regexp.MustCompile(`^([\w.-]+)(?:\s+(eq|ne)\s+|\s*(!=|<=|>=|=|<|>|:)\s*)("(?:[^"\\]|\\.)*"|'[^']*'|[^\s()"']+)`)

// filterParser reads both of Compute Engine's notations: regular expressions with eq and ne, and comparisons with AND and OR.
type filterParser struct {
	engine           *Engine
	rest             string
	regular, compare bool // which notations it has met
	broken           bool
}

func (e *Engine) parseFilter(text string) (filter, *Error) {
	p := &filterParser{engine: e, rest: strings.TrimSpace(text)}
	if p.rest == "" {
		return func(resource) bool { return true }, nil
	}
	f := p.all()
	if p.broken || p.rest != "" || (p.regular && p.compare) {
		return nil, invalid("filter", text, "Invalid list filter expression.")
	}
	return f, nil
}

func (p *filterParser) take(token string) bool {
	rest, ok := strings.CutPrefix(p.rest, token)
	p.rest = strings.TrimSpace(rest)
	return ok
}

func (p *filterParser) all() filter {
	terms := []filter{p.either()}
	for !p.broken && p.rest != "" && p.rest[0] != ')' {
		p.take("AND")
		terms = append(terms, p.either())
	}
	return func(r resource) bool { return !slices.ContainsFunc(terms, func(f filter) bool { return !f(r) }) }
}

// either binds more tightly than all, as in Google's filters.
func (p *filterParser) either() filter {
	terms := []filter{p.term()}
	for p.take("OR") {
		p.compare = true
		terms = append(terms, p.term())
	}
	return func(r resource) bool { return slices.ContainsFunc(terms, func(f filter) bool { return f(r) }) }
}

func (p *filterParser) term() filter {
	if p.take("(") {
		inner := p.all()
		p.broken = !p.take(")") || p.broken
		return inner
	}
	m := filterTerm.FindStringSubmatch(p.rest)
	if m == nil {
		p.broken = true
		return nil
	}
	p.take(m[0])
	field, want := m[1], m[4]
	if want[0] == '"' || want[0] == '\'' {
		want = want[1 : len(want)-1]
	}
	test := p.test(m[2]+m[3], want)
	if quirk := p.engine.host.Quirks().MachineFilter; field == "machineType" && quirk != "" {
		p.broken = p.broken || quirk == "refused"
		return func(resource) bool { return quirk == "ignored" }
	}
	return func(r resource) bool { return test(p.engine.field(r, field)) }
}

func (p *filterParser) test(operator, want string) func(string) bool {
	if operator != "eq" && operator != "ne" {
		p.compare = true
		return func(got string) bool { return compares(got, operator, want) }
	}
	pattern, err := regexp.Compile("^(?:" + want + ")$")
	p.regular, p.broken = true, p.broken || err != nil
	seen := map[string]bool{} // thousands of VMs share a few machine types
	return func(got string) bool {
		if _, ok := seen[got]; !ok {
			seen[got] = pattern.MatchString(got) == (operator == "eq")
		}
		return seen[got]
	}
}

func compares(got, operator, want string) bool {
	if operator == ":" {
		return got == want || (want == "*" && got != "")
	}
	order := cmp.Compare(got, want)
	a, errA := time.Parse(time.RFC3339, got)
	b, errB := time.Parse(time.RFC3339, want)
	if errA == nil && errB == nil {
		order = a.Compare(b)
	}
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(operator, []string{"<", "=", ">"}[order+1])
}

// field returns the value at a dotted path as text. The fields of the common filters need no encoding.
func (e *Engine) field(r resource, path string) string {
	if v, ok := r.(*vm); ok && path == "machineType" {
		return v.machineLink
	}
	if op, ok := r.(*operation); ok {
		switch path {
		case "operationType":
			return op.verb
		case "targetId":
			return strconv.FormatUint(op.target.id, 10)
		case "clientOperationId":
			return op.requestID
		}
	}
	value := json.RawMessage(r.encode(e))
	for name := range strings.SplitSeq(path, ".") {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(value, &members) // What is no object has no members.
		value = members[name]
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // What is no string stays as it is written.
	return text
}
