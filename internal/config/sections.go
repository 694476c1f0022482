package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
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
		return value, fmt.Errorf("%s: %s; the docs show its form", key, decodeFault(err))
	}
	return value, nil
}

// decodeFault speaks of the file, and not of the JSON and the Go types that it is read through.
func decodeFault(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "json: ")
	}
	wanted := "a number"
	switch mismatch.Type.Kind() {
	case reflect.String:
		wanted = "text, in quotes if it looks like anything else"
	case reflect.Int:
		wanted = "a whole number"
	case reflect.Slice:
		wanted = "a list"
	case reflect.Map, reflect.Struct:
		wanted = "pairs of `key: value`"
	}
	if mismatch.Field == "" {
		return "expected " + wanted
	}
	return fmt.Sprintf("`%s` must be %s", strings.ToLower(mismatch.Field), wanted)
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
