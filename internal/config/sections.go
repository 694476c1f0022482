package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// sections are the keys that only the file can hold, as they are too nested for a flag.
var sections = []string{"roles", "limits", "owners", "service-accounts", "contact", "quotas", "prices", "grants", "webhooks", "chat-ids"}

// section decodes one of the sections. An unknown key inside it is an error.
func section[T any](settings map[string]json.RawMessage, key string) (value T, err error) {
	text, set := settings[normalKey(key)]
	if !set {
		return value, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, fmt.Errorf("%s: %s; the docs show its form", key, strings.TrimPrefix(err.Error(), "json: "))
	}
	return value, nil
}

// entries reads a section that is a list, and names the entry that is at fault.
func entries[Entry, Value any](settings map[string]json.RawMessage, key string, read func(Entry) (Value, error)) ([]Value, error) {
	written, err := section[[]Entry](settings, key)
	var values []Value
	for i, entry := range written {
		value, fault := read(entry)
		if fault != nil {
			return nil, cmp.Or(err, fmt.Errorf("%s, entry %d: %w", key, i+1, fault))
		}
		values = append(values, value)
	}
	return values, err
}

// words is a list, which people also write as one comma-separated string.
type words []string

func (w *words) UnmarshalJSON(text []byte) error {
	var one string
	if json.Unmarshal(text, &one) == nil {
		*w = strings.Split(one, ",")
	} else if err := json.Unmarshal(text, (*[]string)(w)); err != nil {
		return err
	}
	*w = append(words{}, cleanList(*w)...)
	return nil
}
