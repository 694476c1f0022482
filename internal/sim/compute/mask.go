package compute

import (
	"encoding/json"
	"regexp"
	"strings"
)

// mask is a parsed fields parameter. A nil mask selects everything.
type mask map[string]mask

var maskName = regexp.MustCompile(`^\s*(\w+|\*)\s*`)

// Select keeps what a fields parameter names of some JSON, as every Google API does. It returns false if the parameter is malformed.
func Select(fields string, body []byte) ([]byte, bool) {
	m, ok := parseMask(fields)
	return m.apply(body), ok
}

func parseMask(text string) (mask, bool) {
	if text == "" {
		return nil, true
	}
	m := mask{}
	rest, ok := m.parseList(text)
	return m, ok && rest == ""
}

func (m mask) parseList(text string) (rest string, ok bool) {
	for more := true; more; text, more = strings.CutPrefix(text, ",") {
		text, ok = m.parsePath(text)
		if !ok {
			return "", false
		}
	}
	return text, true
}

func (m mask) parsePath(text string) (rest string, ok bool) {
	match := maskName.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	name, rest := match[1], text[len(match[0]):]
	if rest == "" || (rest[0] != '/' && rest[0] != '(') {
		m[name] = nil
		return rest, true
	}
	inner, known := m[name]
	if inner == nil {
		inner = mask{}
	}
	if !known {
		m[name] = inner
	}
	if rest[0] == '/' {
		return inner.parsePath(rest[1:])
	}
	rest, ok = inner.parseList(rest[1:])
	rest, closed := strings.CutPrefix(rest, ")")
	return rest, ok && closed
}

// below returns the mask of a member, and whether the member is selected at all.
func (m mask) below(name string) (mask, bool) {
	if inner, ok := m[name]; ok || m == nil {
		return inner, true
	}
	inner, ok := m["*"]
	return inner, ok
}

// set adds a member to an object, as far as the mask selects it.
func (m mask) set(members map[string]json.RawMessage, name string, value []byte) {
	if inner, ok := m.below(name); ok {
		members[name] = inner.apply(value)
	}
}

func (m mask) apply(value []byte) []byte {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case m == nil:
	case value[0] == '{' && json.Unmarshal(value, &members) == nil:
		kept := map[string]json.RawMessage{}
		for name, member := range members {
			m.set(kept, name, member)
		}
		return object(kept)
	case value[0] == '[' && json.Unmarshal(value, &items) == nil:
		kept := make([][]byte, len(items))
		for i, item := range items {
			kept[i] = m.apply(item)
		}
		return array(kept)
	}
	return value
}
