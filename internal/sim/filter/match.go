package filter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The logical operators.
const (
	And = "AND"
	Or  = "OR"
	Not = "NOT"
)

// Filter is a logical operator and its parts, or else a comparison of a field with some text.
type Filter struct {
	Op          string
	Parts       []*Filter
	Field, Text string

	pattern *regexp.Regexp
	time    time.Time
}

// Value is a field of the item that is being matched. The zero value is a field that the item lacks.
type Value struct {
	Text    string
	Time    time.Time
	Unknown bool // it may be anything
}

// Fields looks a field up by its dotted path.
type Fields func(path string) Value

var severities = []string{"DEFAULT", "DEBUG", "INFO", "NOTICE", "WARNING", "ERROR", "CRITICAL", "ALERT", "EMERGENCY"}

func compare(field, op, text string) (f *Filter, err error) {
	f = &Filter{Op: op, Field: field, Text: text}
	switch {
	case op == "=~" || op == "!~":
		f.pattern, err = regexp.Compile(text)
	case field == "timestamp" || field == "receiveTimestamp":
		if f.time, err = time.Parse(time.DateOnly, text); err != nil {
			f.time, err = time.Parse(time.RFC3339, text)
		}
	case field == "severity":
		f.Text = strings.ToUpper(text)
		if !slices.Contains(severities, f.Text) {
			err = fmt.Errorf("it is not one of %s", strings.Join(severities, ", "))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("invalid value for %s: %w", field, err)
	}
	return f, nil
}

// Comparisons returns every comparison in the filter. Changing one changes the filter.
func (f *Filter) Comparisons() (all []*Filter) {
	if f.Field != "" {
		return []*Filter{f}
	}
	for _, part := range f.Parts {
		all = append(all, part.Comparisons()...)
	}
	return all
}

// Required returns the text that a field must equal for the filter to match, if there is one.
func (f *Filter) Required(field string) string {
	if f.Op == "=" && f.Field == field {
		return f.Text
	}
	for _, part := range f.Parts {
		if text := part.Required(field); text != "" && f.Op == And {
			return text
		}
	}
	return ""
}

// verdict is ordered so that AND is a minimum, and OR a maximum.
type verdict int

const (
	no verdict = iota
	maybe
	yes
)

// Matches reports whether an item passes. With unknown fields it reports whether it might, which rules out many items at once.
func (f *Filter) Matches(fields Fields) bool { return f.judge(fields) != no }

func (f *Filter) judge(fields Fields) verdict {
	switch f.Op {
	case Not:
		return yes - f.Parts[0].judge(fields)
	case And:
		result := yes
		for i := 0; i < len(f.Parts) && result != no; i++ {
			result = min(result, f.Parts[i].judge(fields))
		}
		return result
	case Or:
		result := no
		for i := 0; i < len(f.Parts) && result != yes; i++ {
			result = max(result, f.Parts[i].judge(fields))
		}
		return result
	}
	switch v := fields(f.Field); {
	case v.Unknown:
		return maybe
	case (v.Text != "" || !v.Time.IsZero()) && f.holds(v):
		return yes
	}
	return no
}

func (f *Filter) holds(v Value) bool {
	switch f.Op {
	case "=~", "!~":
		return f.pattern.MatchString(v.Text) == (f.Op == "=~")
	case ":":
		return strings.Contains(strings.ToLower(v.Text), strings.ToLower(f.Text))
	case "=", "!=":
		return (v.Time.Equal(f.time) && (!v.Time.IsZero() || v.Text == f.Text)) == (f.Op == "=")
	}
	order := f.order(v)
	return (order < 0 && f.Op[0] == '<') || (order > 0 && f.Op[0] == '>') || (order == 0 && len(f.Op) == 2)
}

func (f *Filter) order(v Value) int {
	if !v.Time.IsZero() {
		return v.Time.Compare(f.time)
	}
	if f.Field == "severity" {
		return cmp.Compare(slices.Index(severities, v.Text), slices.Index(severities, f.Text))
	}
	a, errA := strconv.ParseFloat(v.Text, 64)
	b, errB := strconv.ParseFloat(f.Text, 64)
	if errA == nil && errB == nil {
		return cmp.Compare(a, b)
	}
	return strings.Compare(v.Text, f.Text)
}
