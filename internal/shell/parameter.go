package shell

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const maxPattern = 200

// parameter expands $x and ${x…}.
func (s *interpreter) parameter(out *words, param *syntax.ParamExp, within quoting) {
	if param.Param == nil {
		s.put(out, s.unsupported("{}"), false)
		return
	}
	name := param.Param.Value
	items, spread := s.lookup(param)
	if s.fallback(out, param, items, within) {
		return
	}
	if items == nil {
		items = []string{s.unset(name)}
	}
	items = s.transform(param, items, spread != "")
	switch {
	case spread == "*" && within >= doubleQuoted:
		separators := s.separators()
		items = []string{strings.Join(items, separators[:min(1, len(separators))])}
	case spread == "" || out.whole:
		items = []string{strings.Join(items, " ")}
	}
	for i, item := range items {
		if i > 0 {
			out.finish()
		}
		s.put(out, item, within < doubleQuoted)
	}
}

func (s *interpreter) unset(name string) string {
	if syntax.ValidName(name) {
		return s.gaps.Markf("%s is not set in the paste", displayName(name))
	}
	return s.gaps.Markf("%s is known only when the script runs", displayName(name))
}

// lookup returns nil items if the value is unknown, and empty items if it is known to be unset.
// spread is @ or * when a whole array is meant.
func (s *interpreter) lookup(param *syntax.ParamExp) (items []string, spread string) {
	name := param.Param.Value
	value, key := s.vars[name], "0"
	if word, ok := param.Index.(*syntax.Word); ok && (word.Lit() == "@" || word.Lit() == "*") {
		spread = word.Lit()
	} else if param.Index != nil {
		key = s.subscript(value, param.Index)
	}
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		value, key = s.vars[arguments], strconv.Itoa(position-1)
	} else if name == "@" || name == "*" || name == "#" {
		value, spread = s.vars[arguments], name
	}
	s.spend(value.size())
	at := value.find(key)
	switch gap := s.gaps.first(key) + s.gaps.first(value.items...); {
	case value.items == nil:
		return nil, spread
	case name == "#":
		return []string{gap + strconv.Itoa(len(value.items))}, ""
	case spread != "" && param.Excl:
		return append(keysOf(value), strings.Fields(gap)...), spread
	case spread != "":
		return value.items, spread
	case at >= 0:
		return value.items[at : at+1], ""
	case gap != "":
		return []string{gap}, ""
	}
	return []string{}, ""
}

func keysOf(array variable) []string {
	keys := append([]string{}, array.keys...)
	for i := len(keys); i < len(array.items); i++ {
		keys = append(keys, strconv.Itoa(i))
	}
	return keys
}

// fallback expands ${x:-…}, ${x:=…}, ${x:+…} and ${x:?…}. It returns false if the result is just the value of x.
func (s *interpreter) fallback(out *words, param *syntax.ParamExp, items []string, within quoting) bool {
	if param.Exp == nil || param.Excl {
		return false
	}
	name, operator := param.Param.Value, param.Exp.Op.String()
	missing := len(items) == 0 || strings.HasPrefix(operator, ":") && len(items) == 1 && items[0] == ""
	operator = strings.TrimPrefix(operator, ":")
	switch {
	case operator == "+" && items == nil: // ${X:+--flag} is a gap, since X may be set outside the paste
		s.put(out, s.unset(name), false)
	case operator == "+" && len(items) == 1 && items[0] != "" && s.gaps.first(items[0]) == items[0]:
		s.put(out, items[0], false)
	case operator == "+" && missing:
		s.put(out, "", within < doubleQuoted)
	case operator == "+", operator == "-" && missing:
		out.started = out.started || within >= doubleQuoted && param.Exp.Word == nil
		if param.Exp.Word != nil {
			s.expand(out, param.Exp.Word.Parts, max(within, operand))
		}
	case operator == "=" && missing:
		s.vars[name] = scalar(s.text(param.Exp.Word))
		s.put(out, s.vars[name].text(), within < doubleQuoted)
	case operator == "?" && missing:
		s.put(out, s.unset(name), false)
	default:
		return false
	}
	return true
}

// transform applies the forms that compute on a value, such as ${#x}, ${x:1} and ${x%.*}.
func (s *interpreter) transform(param *syntax.ParamExp, items []string, isList bool) []string {
	edits := param.Repl != nil || param.Exp != nil && !strings.ContainsAny(param.Exp.Op.String(), "-=?+")
	switch gap := s.gaps.first(items...); {
	case !edits && param.Slice == nil && !param.Length && (!param.Excl || isList):
		return items
	case gap != "":
		return []string{gap}
	case param.Length && isList:
		return []string{strconv.Itoa(len(items))}
	case param.Length:
		return []string{strconv.Itoa(utf8.RuneCountInString(strings.Join(items, "")))}
	case param.Excl && param.Names == 0 && param.Exp == nil && len(items) == 1 && s.vars[items[0]].items != nil:
		return []string{s.vars[items[0]].text()}
	case param.Slice != nil && param.Param.Value == arguments && param.Slice.Length == nil:
		if from, err := strconv.Atoi(s.arithmetic(param.Slice.Offset)); err == nil && from > 0 {
			return items[min(from-1, len(items)):]
		}
	case !param.Excl && (param.Slice == nil || !isList):
		edited := make([]string, len(items))
		for i, item := range items {
			edited[i] = s.edit(param, item)
		}
		return edited
	}
	return []string{s.unsupported(param.Param.Value)}
}

// edit has the library cut, replace or recase one value, with operands that are already expanded and known to be small.
func (s *interpreter) edit(param *syntax.ParamExp, value string) string {
	var operands string
	word := func(text string) *syntax.Word {
		operands += text
		return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{}, &syntax.Lit{Value: text}}} // the empty first part stops the library from looking up ~user
	}
	plain := &syntax.ParamExp{Param: &syntax.Lit{Value: "x"}}
	switch {
	case param.Slice != nil:
		plain.Slice = &syntax.Slice{Offset: word(s.arithmetic(param.Slice.Offset))}
		if param.Slice.Length != nil {
			plain.Slice.Length = word(s.arithmetic(param.Slice.Length))
		}
	case param.Repl != nil:
		plain.Repl = &syntax.Replace{All: param.Repl.All, Orig: word(s.text(param.Repl.Orig)), With: word(s.text(param.Repl.With))}
	case param.Exp.Op != syntax.OtherParamOps:
		plain.Exp = &syntax.Expansion{Op: param.Exp.Op, Word: word(s.text(param.Exp.Word))}
	default:
		return s.unsupported(param.Param.Value)
	}
	if gap := s.gaps.first(operands); gap != "" {
		return gap
	}
	anchored := param.Repl != nil && strings.IndexAny(operands, "#%") == 0 // the library takes these literally
	if anchored || len(operands) > maxPattern || !s.spend(costOfCall+costOfWord*len(value)*(len(operands)+1)) {
		return s.unsupported(param.Param.Value)
	}
	edited, ok := tryExpansion(func() (string, error) {
		return expand.Literal(&expand.Config{Env: expand.ListEnviron("x=" + value)}, &syntax.Word{Parts: []syntax.WordPart{plain}})
	})
	if !ok {
		return s.unsupported(param.Param.Value)
	}
	return edited
}

// tryExpansion reports whether an expansion worked. The library panics on some odd patterns and operands.
func tryExpansion[T any](expansion func() (T, error)) (result T, ok bool) {
	defer func() { _ = recover() }()
	result, err := expansion()
	return result, err == nil
}
