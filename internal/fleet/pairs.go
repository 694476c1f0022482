package fleet

import (
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"
)

// Google's rules for labels and metadata are the same in every API.
const (
	StartupScriptKey = "startup-script"

	maxLabels        = 63 // Google's 64, less ActionLabel
	maxMetadataValue = 256 << 10
	maxMetadata      = 512 << 10
)

var (
	labelKey    = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]*$`)
	labelValue  = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]*$`)
	metadataKey = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,127}$`)
)

func (p *Problems) CheckLabels(labels map[string]string) {
	if len(labels) > maxLabels {
		p.Addf(FieldLabels, "There is room for %d labels, beside the one that tpuboard adds.", maxLabels)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if !fitsLabel(labelKey, key) {
			p.Addf(FieldLabels, "The label key %q must start with a lower-case letter, and hold up to 63 lower-case letters, digits, - and _.", key)
		} else if !fitsLabel(labelValue, labels[key]) {
			p.Addf(FieldLabels, "The value %q of label %s may hold up to 63 lower-case letters, digits, - and _.", labels[key], key)
		}
	}
}

// CheckMetadata never quotes a value: they often hold tokens.
func (p *Problems) CheckMetadata(metadata map[string]string) {
	total := 0
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		field := FieldMetadata
		if key == StartupScriptKey {
			field = FieldStartup
		}
		if !metadataKey.MatchString(key) {
			p.Addf(field, "A metadata key may hold up to 127 letters, digits, - and _.")
		} else if len(metadata[key]) > maxMetadataValue {
			p.Addf(field, "The value of %s is over Google's limit of 256 KiB.", key)
		}
		total += len(key) + len(metadata[key])
	}
	if total > maxMetadata {
		p.Addf(FieldMetadata, "The metadata is over Google's limit of 512 KiB in all.")
	}
}

// fitsLabel counts apart from the pattern, as a counted repeat of Unicode classes takes megabytes to compile at each start.
func fitsLabel(pattern *regexp.Regexp, text string) bool {
	return utf8.RuneCountInString(text) <= 63 && pattern.MatchString(text)
}
