package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Arguments, files, aliases and programs' settings are kept with the variables, so that branches treat them alike.
// Their keys are names that no variable can have, worded to be shown in messages.
const (
	arguments   = "@"
	filePrefix  = "the file "
	aliasPrefix = "the alias "
)

type scope map[string]variable

// variable is a string, as one item, or an array. It is never changed in place, because branches share it.
// Nil items mean that the value is unknown, and empty items that the script has unset it.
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

// displayName is how a message shows a key of the scope.
func displayName(name string) string {
	if strings.Contains(name, " ") {
		return excerpt(name)
	}
	return "$" + excerpt(name)
}

// runtimeInput is the gap for a variable that read or select fills.
func (s *interpreter) runtimeInput(name string) string {
	return s.gaps.Markf("%s is read in when the script runs", displayName(name))
}

func (s *interpreter) assign(assign *syntax.Assign) {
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
		value = scalar(s.unsupported(name))
	case assign.Index != nil:
		value = s.withItem(name, value, assign.Index, s.text(assign.Value))
	case assign.Append:
		value = scalar(value.text() + s.text(assign.Value))
	default:
		value = scalar(s.text(assign.Value))
	}
	s.vars[name] = value
}

func (s *interpreter) withItem(name string, array variable, index syntax.ArithmExpr, item string) variable {
	s.spend(costOfWord * len(array.items))
	key := s.subscript(array, index)
	at := array.find(key)
	switch {
	case s.gaps.In(key):
	case at >= 0:
		return variable{items: slices.Replace(slices.Clone(array.items), at, at+1, item), keys: array.keys}
	case array.keys != nil:
		return variable{items: append(slices.Clip(array.items), item), keys: append(slices.Clip(array.keys), key)}
	case key == strconv.Itoa(len(array.items)):
		return variable{items: append(slices.Clip(array.items), item)}
	}
	return scalar(s.unsupported(name))
}

func (s *interpreter) subscript(array variable, index syntax.ArithmExpr) string {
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
	return s.gaps.Markf("an array key on line %d is not followed here", s.line)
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

// unsupported is the gap for a value changed in a way that this package does not work out.
func (s *interpreter) unsupported(name string) string {
	return s.gaps.Markf("what line %d does with %s is not followed here", s.line, displayName(name))
}

// declare follows export, local, readonly and declare.
func (s *interpreter) declare(clause *syntax.DeclClause) {
	options, variant := "", clause.Variant.Value
	for _, arg := range clause.Args {
		if arg.Name == nil {
			for _, word := range s.fields(arg.Value) {
				if strings.HasPrefix(word, "-") {
					options += word
				} else if !s.assignWord(word) && s.gaps.In(word) { // as in export $(cat .env)
					s.sourced = append(s.sourced, "what line "+strconv.Itoa(s.line)+" exports")
				}
			}
			continue
		}
		name := arg.Name.Value
		local := s.locals != nil && variant != "export" && variant != "readonly" && !strings.Contains(options, "g")
		if _, shadowed := s.locals[name]; local && !shadowed {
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
			s.vars[name] = scalar(s.unsupported(name))
		}
	}
}

// assignWord follows a NAME=value that results from expansion, as in export "$pair".
func (s *interpreter) assignWord(word string) bool {
	name, value, ok := strings.Cut(word, "=")
	if !ok || !syntax.ValidName(name) {
		return false
	}
	s.vars[name] = scalar(value)
	return true
}
