package sim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// decode reads a call's body as Google's front end does. encoding/json alone would not do: it ignores
// case, cannot say where an unknown field was, and knows nothing of versions, enums and oneofs.
func decode[T any](c *call, root string) (T, *Status) {
	var value T
	if len(bytes.TrimSpace(c.body)) == 0 {
		return value, nil
	}
	if !json.Valid(c.body) {
		return value, badField("", "Invalid JSON payload received. Unexpected token.")
	}
	refusal := c.version.decodeValue(c.body, reflect.ValueOf(&value).Elem(), root)
	return value, refusal
}

func (v version) decodeValue(raw json.RawMessage, dst reflect.Value, at string) *Status {
	_, scalar := reflect.TypeAssert[json.Unmarshaler](dst.Addr())
	switch kind := dst.Kind(); {
	case kind == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		return v.decodeValue(raw, dst.Elem(), at)
	case kind == reflect.Struct && !scalar:
		return v.decodeObject(raw, dst, at)
	case kind == reflect.Slice:
		return v.decodeList(raw, dst, at)
	case dst.CanInt(): // Protobuf takes integers quoted or bare.
		raw = bytes.Trim(raw, `"`)
	}
	if json.Unmarshal(raw, dst.Addr().Interface()) != nil {
		return badValue(at, raw)
	}
	return nil
}

func (v version) decodeList(raw json.RawMessage, dst reflect.Value, at string) *Status {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		return badValue(at, raw)
	}
	dst.Set(reflect.MakeSlice(dst.Type(), len(items), len(items)))
	for i, item := range items {
		if refusal := v.decodeValue(item, dst.Index(i), at+"["+strconv.Itoa(i)+"]"); refusal != nil {
			return refusal
		}
	}
	return nil
}

func (v version) decodeObject(raw json.RawMessage, dst reflect.Value, at string) *Status {
	var members map[string]json.RawMessage
	if json.Unmarshal(raw, &members) != nil {
		return badValue(at, raw)
	}
	chosen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		field, ok := v.field(dst.Type(), name)
		if !ok {
			where := ""
			if at != "" {
				where = " at '" + at + "'"
			}
			return badField(at, fmt.Sprintf("Invalid JSON payload received. Unknown name %q%s: Cannot find field.", name, where))
		}
		if field.Tag.Get("output") != "" || string(members[name]) == "null" {
			continue
		}
		if group := field.Tag.Get("oneof"); group != "" {
			if chosen[group] {
				return badField(at, fmt.Sprintf("Invalid value at '%s' (oneof), oneof field '%s' is already set. Cannot set '%s'", at, group, name))
			}
			chosen[group] = true
		}
		value, path := dst.FieldByIndex(field.Index), strings.TrimPrefix(at+"."+snake(name), ".")
		if refusal := v.decodeValue(members[name], value, path); refusal != nil {
			return refusal
		}
		if enum := field.Tag.Get("enum"); enum != "" {
			switch slices.Index(strings.Fields(enum), value.String()) {
			case -1:
				return badValue(path, members[name])
			case 0: // The unspecified value is the same as none.
				value.SetZero()
			}
		}
	}
	return nil
}

func (v version) field(t reflect.Type, name string) (reflect.StructField, bool) {
	for f := range t.Fields() {
		camel, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == camel || name == snake(camel) {
			only := f.Tag.Get("only")
			return f, only == "" || only == v.String()
		}
	}
	return reflect.StructField{}, false
}

func snake(camel string) string {
	var out []rune
	for _, r := range camel {
		if unicode.IsUpper(r) {
			out = append(out, '_')
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}

func badValue(at string, raw json.RawMessage) *Status {
	return badField(at, fmt.Sprintf("Invalid value at '%s', %.100s", at, string(raw)))
}

func badField(at, message string) *Status {
	return &Status{Code: codeInvalid, Message: message, Details: []Detail{{
		Type:            rpcType + "BadRequest",
		FieldViolations: []Violation{{Field: at, Description: message}},
	}}}
}
