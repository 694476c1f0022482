package form

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

var spacedSign = regexp.MustCompile(`[ \t]*[=:][ \t]*`)

// labels takes key=value or key: value, separated by commas, spaces or lines.
func (b *builder) labels() map[string]string {
	labels := map[string]string{}
	for _, pair := range words(spacedSign.ReplaceAllString(b.Draft[fleet.FieldLabels], "=")) {
		key, value, paired := strings.Cut(pair, "=")
		if _, twice := labels[key]; twice {
			b.problems.Addf(fleet.FieldLabels, "The label %q is given twice.", key)
		} else if !paired {
			b.problems.Addf(fleet.FieldLabels, "%q is not key=value. A value cannot hold spaces or commas.", pair)
		} else {
			labels[key] = value
		}
	}
	return labels
}

// metadata takes one key=value on each line. A value in double quotes may hold escapes, such as a newline.
// Its messages give line numbers and never text, which may be a token.
func (b *builder) metadata() map[string]string {
	metadata := map[string]string{}
	if b.Text(fleet.FieldStartup) != "" {
		metadata[tpuspec.StartupScriptKey] = b.Draft[fleet.FieldStartup]
	}
	for i, line := range strings.Split(b.Draft[fleet.FieldMetadata], "\n") {
		key, value, paired := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		var err error
		if strings.HasPrefix(value, `"`) {
			value, err = strconv.Unquote(value)
		}
		switch _, twice := metadata[key]; {
		case !paired && key == "":
		case !paired:
			b.problems.Addf(fleet.FieldMetadata, `Line %d is not key=value. For a value of several lines, write key="one\ntwo".`, i+1)
		case err != nil:
			b.problems.Addf(fleet.FieldMetadata, "The value on line %d opens a double quote, but is not one quoted string.", i+1)
		case twice:
			b.problems.Addf(fleet.FieldMetadata, "The key on line %d is given twice.", i+1)
		default:
			metadata[key] = value
		}
	}
	return metadata
}

// settings reads "a=1,b=2" for the given keys. A bare first value belongs to the first key.
func (b *builder) settings(field fleet.Field, line string, keys ...string) map[string]string {
	set := map[string]string{}
	for i, part := range strings.Split(line, ",") {
		key, value, paired := strings.Cut(part, "=")
		if !paired && i == 0 {
			key, value = keys[0], part
		}
		key = text.Keyword(key)
		if slices.Contains(keys, key) && strings.TrimSpace(value) != "" {
			set[key] = strings.TrimSpace(value)
		} else if key != "" {
			b.problems.Addf(field, "%q is not understood. Write key=value, where the keys are %s.", strings.TrimSpace(part), strings.Join(keys, ", "))
		}
	}
	return set
}

func (b *builder) boolean(field fleet.Field, text string) bool {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true
	case "", "false", "no", "off":
	default:
		b.problems.Addf(field, "%q is neither true nor false.", text)
	}
	return false
}

// pairLines writes a map so that labels and metadata read it back.
func pairLines(pairs map[string]string) string {
	var written []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		value := pairs[key]
		if strings.HasPrefix(value, `"`) || value != strings.TrimSpace(value) || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) }) {
			value = strconv.Quote(value)
		}
		written = append(written, key+"="+value)
	}
	return strings.Join(written, "\n")
}

// settingsLine is the reverse of settings. It takes keys and values in turn, and leaves out empty values.
func settingsLine(keysAndValues ...string) string {
	var parts []string
	for pair := range slices.Chunk(keysAndValues, 2) {
		if pair[1] != "" {
			parts = append(parts, pair[0]+"="+pair[1])
		}
	}
	return strings.Join(parts, ",")
}

// FieldShareStartup is ticked in a template whose author lets every reader have its startup script.
const FieldShareStartup fleet.Field = "share_startup_script"

// WithholdMetadata empties the inputs that may hold secrets, and returns their keys. It never returns the text of an unreadable line.
func (d Draft) WithholdMetadata() []string {
	b := &builder{Draft: d}
	metadata := b.metadata()
	if d.Ticked(FieldShareStartup) && d.Text(fleet.FieldStartup) != "" {
		delete(metadata, tpuspec.StartupScriptKey)
	} else {
		delete(d, fleet.FieldStartup)
	}
	keys := slices.Sorted(maps.Keys(metadata))
	if len(b.problems) > 0 {
		keys = append(keys, "lines that could not be read")
	}
	delete(d, fleet.FieldMetadata)
	return keys
}
