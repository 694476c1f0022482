package gcloud

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Whatever a branch can change lives in the scope, under names that no variable can have.
const (
	arguments     = "@"
	filePrefix    = "the file "
	settingPrefix = "gcloud's "
	aliasPrefix   = "the alias "
)

type scope map[string]variable

// variable is a string, as one item, or an array. It is never changed in place, because branches share it.
// With nil items, the paste has said nothing of it.
type variable struct {
	items []string
	keys  []string // not nil for an associative array
}

func scalar(text string) variable { return variable{items: []string{text}} }

func list(items []string) variable { return variable{items: append([]string{}, items...)} }

func (v variable) text() string {
	if len(v.items) == 0 {
		return ""
	}
	return v.items[0]
}

func (v variable) size() int {
	size := 0
	for _, item := range v.items {
		size += costOfWord + len(item)
	}
	return size
}

// spoken is a name in the scope as a message gives it.
func spoken(name string) string {
	if strings.Contains(name, " ") {
		return short(name)
	}
	return "$" + short(name)
}

func (s *shell) typed(name string) string {
	return s.gaps.markf("%s is read in when the script runs", spoken(name))
}

func (s *shell) assign(assign *syntax.Assign) {
	name := assign.Name.Value
	value := s.vars[name]
	if assign.Append && value.items == nil {
		value.items = []string{} // scripts commonly start a list of flags by appending to nothing
	}
	s.spend(value.size())
	switch {
	case assign.Array != nil:
		if !assign.Append {
			value = variable{items: []string{}, keys: value.keys[:0:0]}
		}
		for _, element := range assign.Array.Elems {
			if element.Index != nil {
				value = s.withItem(name, value, element.Index, s.text(element.Value))
			} else if s.spend(costOfWord * len(value.items)) {
				value = variable{items: append(slices.Clip(value.items), s.fields(element.Value)...)}
			}
		}
	case assign.Index != nil && assign.Append:
		value = scalar(s.unfollowed(name))
	case assign.Index != nil:
		value = s.withItem(name, value, assign.Index, s.text(assign.Value))
	case assign.Append:
		value = scalar(value.text() + s.text(assign.Value))
	default:
		value = scalar(s.text(assign.Value))
	}
	s.vars[name] = value
}

func (s *shell) withItem(name string, array variable, index syntax.ArithmExpr, item string) variable {
	s.spend(costOfWord * len(array.items))
	key := s.subscript(array, index)
	at := array.find(key)
	switch {
	case s.gaps.in(key):
	case at >= 0:
		return variable{items: slices.Replace(slices.Clone(array.items), at, at+1, item), keys: array.keys}
	case array.keys != nil:
		return variable{items: append(slices.Clip(array.items), item), keys: append(slices.Clip(array.keys), key)}
	case key == strconv.Itoa(len(array.items)):
		return variable{items: append(slices.Clip(array.items), item)}
	}
	return scalar(s.unfollowed(name))
}

func (s *shell) subscript(array variable, index syntax.ArithmExpr) string {
	if array.keys == nil {
		return s.arithmetic(index)
	}
	if word, ok := index.(*syntax.Word); ok {
		return s.text(word)
	}
	// The parser takes an unquoted key such as us-east5-a for a subtraction.
	if pair, ok := index.(*syntax.BinaryArithm); ok && pair.Op == syntax.Sub {
		defer s.ascend()
		if s.descend() {
			return s.subscript(array, pair.X) + "-" + s.subscript(array, pair.Y)
		}
	}
	return s.gaps.markf("an array key on line %d is not followed here", s.line)
}

// find returns the position of a key or an index, or -1.
func (v variable) find(key string) int {
	if v.keys != nil {
		return slices.Index(v.keys, key)
	}
	at, err := strconv.Atoi(key)
	if at < 0 {
		at += len(v.items)
	}
	if err != nil || at < 0 || at >= len(v.items) {
		return -1
	}
	return at
}

func (s *shell) unfollowed(name string) string {
	return s.gaps.markf("what line %d does with %s is not followed here", s.line, spoken(name))
}

// declare follows export, local, readonly and declare.
func (s *shell) declare(clause *syntax.DeclClause) {
	options, variant := "", clause.Variant.Value
	for _, arg := range clause.Args {
		if arg.Name == nil {
			for _, word := range s.fields(arg.Value) {
				if strings.HasPrefix(word, "-") {
					options += word
				} else if !s.assignWord(word) && s.gaps.in(word) { // as in export $(cat .env)
					s.sourced = append(s.sourced, "what line "+strconv.Itoa(s.line)+" exports")
				}
			}
			continue
		}
		name := arg.Name.Value
		local := s.locals != nil && variant != "export" && variant != "readonly" && !strings.Contains(options, "g")
		if _, hidden := s.locals[name]; local && !hidden {
			s.locals[name] = s.vars[name]
		}
		if strings.Contains(options, "A") {
			s.vars[name] = variable{items: []string{}, keys: []string{}}
		} else if arg.Naked && (local || strings.Contains(options, "a") && s.vars[name].items == nil) {
			s.vars[name] = list(nil)
		}
		if !arg.Naked {
			s.assign(arg)
		}
		if strings.ContainsAny(options, "nlu") || strings.Contains(options, "i") && !isInteger(s.vars[name].text()) {
			s.vars[name] = scalar(s.unfollowed(name))
		}
	}
}

// assignWord follows a NAME=value that is an argument, as of env.
func (s *shell) assignWord(word string) bool {
	name, value, ok := strings.Cut(word, "=")
	if ok = ok && syntax.ValidName(name); ok {
		s.vars[name] = scalar(value)
	}
	return ok
}
