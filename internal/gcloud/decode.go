package gcloud

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// location is a place in a QueuedResource.
type location struct {
	path, key string
	field     fleet.Field
}

func (l location) child(key string) location {
	return location{strings.TrimPrefix(l.path+"."+key, "."), key, cmp.Or(formField(key), l.field)}
}

func (l location) label() string { return "The field " + l.path }

// decode fills a generated type from JSON as loosely as Google reads it: snake_case keys, a lone value for a list,
// numbers as strings. encoding/json does none of that, and stops at the first unknown field where this names each.
func (d *draft) decode(target reflect.Value, value json.RawMessage, at location) {
	switch kind := target.Kind(); {
	case string(value) == "null":
		if at.field == fleet.FieldTier && kind == reflect.Pointer && at.key != "schedulingConfig" {
			d.Problems.Addf(at.field, "%s is empty, which Google takes as absent. To ask for that tier, write %s: {}.", at.label(), at.key)
		}
	case kind == reflect.Slice:
		d.decodeList(target, value, at)
	case kind != reflect.Pointer && kind != reflect.Struct && kind != reflect.Map:
		d.decodeScalar(target, value, at)
	case !isObject(value):
		if d.checkKnown(at.field, at.label(), string(value)) {
			d.Problems.Addf(at.field, "%s must be an object, such as {}, so it was not applied.", at.label())
		}
	case kind == reflect.Map:
		target.Set(reflect.ValueOf(d.decodeMap(value, at)))
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decodeObject(target.Elem(), value, at)
	default:
		d.decodeObject(target, value, at)
	}
}

func (d *draft) decodeList(target reflect.Value, value json.RawMessage, at location) {
	items := elements(value)
	if len(items) > tpuspec.MaxSlices {
		d.Problems.Addf(at.field, "%s has more than %d items, so it was not read.", at.label(), tpuspec.MaxSlices)
		return
	}
	for _, item := range items {
		element := reflect.New(target.Type().Elem()).Elem()
		d.decode(element, item, at)
		if !element.IsZero() {
			target.Set(reflect.Append(target, element))
		}
	}
}

func (d *draft) decodeObject(target reflect.Value, object json.RawMessage, at location) {
	seen := map[string]bool{}
	for _, member := range members(object) {
		key := strings.Replace(normalizeKey(member.key), "multisliceparams", "multinodeparams", 1)
		field, known := target.Type().FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, key) })
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case isOutput(at.key, key):
		case !d.checkKnown(at.field, "A field's name", member.key):
		case !known || name == "-" || name == "":
			d.Problems.Addf(at.field, "%s is not part of a queued resource, so it was not applied. Correct or remove it.", at.child(excerpt(member.key)).label())
		case seen[key]:
			d.Problems.Addf(at.child(name).field, "%s is given twice, and only the first was read. Keep one.", at.child(name).label())
		default:
			seen[key] = true
			d.decode(target.FieldByIndex(field.Index), member.value, at.child(name))
		}
	}
}

// isOutput lists what Google adds to a reply, including fields that are in no published schema.
func isOutput(parent, key string) bool {
	switch parent {
	case "":
		return slices.Contains([]string{"@type", "createtime", "state", "protectiontier", "trace"}, key)
	case "node":
		return slices.Contains([]string{
			"name", "id", "createtime", "apiversion", "queuedresource", "state", "health", "healthdescription", "symptoms",
			"multislicenode", "networkendpoints", "upcomingmaintenance", "protectiontier", "bootdisk", "usetpuvm",
		}, key)
	}
	return key == "terminationtimestamp"
}

func (d *draft) decodeMap(object json.RawMessage, at location) map[string]string {
	entries, seen := map[string]string{}, map[string]bool{}
	for _, member := range members(object) {
		entry := location{at.path + "." + excerpt(member.key), at.key, at.field}
		if seen[member.key] {
			d.Problems.Addf(at.field, "%s is given twice. Keep one.", entry.label())
		}
		seen[member.key] = true
		text, ok := d.decodeText(member.value, entry)
		if !ok || !d.checkKnown(at.field, "A key of "+at.path, member.key) {
			continue
		}
		if at.field == fleet.FieldMetadata {
			d.addMetadata(entries, member.key, text)
		} else if label := d.identifier(at.field, entry.label(), text); label != "" || text == "" {
			entries[member.key] = label
		}
	}
	return entries
}

// decodeText accepts only a string. Anything else may differ from what was written: YAML has already turned no into false, and 1.10 into 1.1.
func (d *draft) decodeText(value json.RawMessage, at location) (string, bool) {
	text, isString := scalarText(value)
	if !isString && d.checkKnown(at.field, at.label(), text) {
		d.Problems.Addf(at.field, "%s must be text, so it was not applied. Put its value in quotes.", at.label())
	}
	return text, isString
}

func scalarText(value json.RawMessage) (text string, isString bool) {
	if json.Unmarshal(value, &text) != nil {
		return string(value), false
	}
	return text, true
}

func (d *draft) decodeScalar(target reflect.Value, value json.RawMessage, at location) {
	if target.Kind() == reflect.String {
		target.SetString(d.decodeString(value, at))
		return
	}
	text, _ := scalarText(value)
	if isObject(value) || strings.HasPrefix(text, "[") {
		d.Problems.Addf(at.field, "%s takes a single value, so it was not applied.", at.label())
		return
	}
	text = d.identifier(at.field, at.label(), text)
	if target.Kind() == reflect.Bool {
		target.SetBool(d.parseBool(at.field, at.label(), text))
	} else if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		target.SetInt(number)
	} else if text != "" {
		d.Problems.Addf(at.field, "%s is a whole number, not %q.", at.label(), excerpt(text))
	}
}

func (d *draft) decodeString(value json.RawMessage, at location) string {
	isDuration, isTime := strings.HasSuffix(at.key, "Duration"), strings.HasSuffix(at.key, "Time")
	if isObject(value) && (isDuration || isTime) { // Google's samples write these as protocol buffers do
		var parts struct {
			Seconds int64 `json:"seconds"`
			Nanos   int64 `json:"nanos"`
		}
		before := len(d.Problems)
		d.decodeObject(reflect.ValueOf(&parts).Elem(), value, at)
		if len(d.Problems) > before {
			return ""
		}
		if isTime {
			return wireTime(time.Unix(parts.Seconds, parts.Nanos))
		}
		return wireDuration(d.parseDuration(at.field, at.label(), strconv.FormatFloat(float64(parts.Seconds)+float64(parts.Nanos)/1e9, 'f', -1, 64)+"s"))
	}
	if text, isString := scalarText(value); !isString && isInteger(text) && at.key == "workerIds" {
		return text
	}
	text, ok := d.decodeText(value, at)
	switch {
	case !ok:
		return ""
	case at.key == "name" || at.key == "parent": // readResource checks its project, zone and id
		return strings.TrimSpace(text)
	case at.key == "description":
		text, _ = d.freeText(at.field, at.label(), text)
		return text
	case strings.HasSuffix(text, "_UNSPECIFIED"):
		return ""
	}
	text = d.identifier(at.field, at.label(), text)
	switch {
	case isDuration:
		return wireDuration(d.parseDuration(at.field, at.label(), text))
	case isTime:
		return wireTime(d.parseTime(at.field, at.label(), text))
	case slices.Contains([]string{"provisioningModel", "workloadType", "mode", "type"}, at.key):
		return enum(text)
	case at.key == "acceleratorType" || at.key == "topology":
		return strings.ToLower(text)
	}
	return text
}
