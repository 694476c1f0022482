package text

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([a-z]+)[\s,]*`)
	numberFirst  = regexp.MustCompile(`^p?\d`)
)

const maxDuration = 10 * 366 * Day

// ParseDuration takes 90m, 1d12h, 3600s, "2 hours" and ISO 8601's P1DT12H.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	rest := strings.ToLower(text)
	if iso, ok := strings.CutPrefix(rest, "p"); ok {
		days, clock, _ := strings.Cut(iso, "t")
		if strings.Contains(days, "m") {
			return 0, invalid("%q counts months, which vary in length. Give days instead.", text)
		}
		rest = days + clock
	}
	if _, err := strconv.ParseUint(rest, 10, 64); err == nil {
		return 0, invalid("%q has no unit. Write %ss, %sm or %sh.", text, rest, rest, rest)
	}
	var total float64
	for first := true; first || rest != ""; first = false {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || durationUnit(part[2]) == 0 {
			return 0, invalid("%q is not a duration, such as 90m, 1d12h or 3600s.", text)
		}
		amount, _ := strconv.ParseFloat(part[1], 64) // the pattern admits only digits; an overflow is caught below
		total += amount * float64(durationUnit(part[2]))
		rest = rest[len(part[0]):]
	}
	if total > float64(maxDuration) {
		return 0, invalid("%q is longer than ten years.", text)
	}
	return time.Duration(math.Round(total)), nil
}

// ParseWait is ParseDuration for a field that also takes a time, so it allows "in" or "for" and names both in its refusal.
func ParseWait(text string) (time.Duration, error) {
	rest := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(foldSpaces(text)), "in "), "for ")
	d, err := ParseDuration(rest)
	if err != nil && !numberFirst.MatchString(rest) {
		return 0, invalid("%q is not a duration such as 90m, or a time such as Friday 5pm or 2031-05-02 17:00 UTC.", strings.TrimSpace(text))
	}
	return d, err
}

func durationUnit(word string) time.Duration {
	switch word {
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return Day
	case "w", "week", "weeks":
		return 7 * Day
	}
	return 0
}

// ExactDuration writes a duration so that ParseDuration reads it back: 1d12h.
func ExactDuration(d time.Duration) string {
	var text strings.Builder
	for _, unit := range []string{"d", "h", "m"} {
		if size := durationUnit(unit); d >= size {
			fmt.Fprintf(&text, "%d%s", d/size, unit)
			d %= size
		}
	}
	if d > 0 || text.Len() == 0 {
		text.WriteString(GoogleDuration(d))
	}
	return text.String()
}

// GoogleDuration is the wire form: seconds, ending in s.
func GoogleDuration(d time.Duration) string {
	return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + "s"
}

func GoogleTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// ReadDuration and ReadTime read Google's wire forms. What is absent or unreadable is zero.
func ReadDuration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

func ReadTime(text string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, text)
	return t.UTC()
}

// ParseTimeout is ParseDuration with the spellings that scripts use: 500ms, and a bare number of seconds.
func ParseTimeout(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	if _, err := strconv.ParseUint(text, 10, 64); err == nil {
		text += "s"
	}
	if d, err := time.ParseDuration(text); err == nil && d >= 0 {
		return d, nil
	}
	return ParseDuration(text)
}
