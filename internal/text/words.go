// Package text reads and writes numbers, durations, times and quoted words.
package text

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Number groups thousands: 1,864.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count names the unit: "1 chip", "1,864 chips".
func Count(n int, unit string) string { return Number(n) + " " + Plural(n, unit, unit+"s") }

func Plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Sentence turns one of our own ASCII keywords, such as on-demand, into "On demand".
func Sentence(keyword string) string {
	if keyword == "" {
		return ""
	}
	return strings.ToUpper(keyword[:1]) + strings.ReplaceAll(keyword[1:], "-", " ")
}

// Listed joins names as prose, and counts those past the third.
func Listed(names []string) string {
	const shown = 3
	switch {
	case len(names) < 2:
		return strings.Join(names, "")
	case len(names) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

const Day = 24 * time.Hour

// Span rounds a duration down to its two largest units. static/app.js ticks with the same rule.
func Span(d time.Duration) string {
	d = max(d, 0)
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < Day:
		return fmt.Sprintf("%dh %02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd %dh", d/Day, d%Day/time.Hour)
}

// BriefSpan is the first part of Span: "6d" for "6d 4h".
func BriefSpan(d time.Duration) string {
	brief, _, _ := strings.Cut(Span(d), " ")
	return brief
}

// Keyword folds the ways that people type one word: FLEX_START, flex-start, "Flex start".
func Keyword(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r == ' ' || r == '_' || r == '-' || r == '\t'
	}), "-")
}

// JSONFault describes a decoder's error without the names of Go types.
func JSONFault(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "json: ")
	}
	field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
	return cmp.Or(field, "the whole") + " cannot be a JSON " + mismatch.Value
}

// CompareNatural puts run-2 before run-10, and v6e-8 before v6e-16.
func CompareNatural(a, b string) int {
	stemA, stemB := strings.TrimRight(a, "0123456789"), strings.TrimRight(b, "0123456789")
	if stemA != stemB {
		return cmp.Or(cmp.Compare(strings.ToLower(stemA), strings.ToLower(stemB)), cmp.Compare(stemA, stemB))
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
