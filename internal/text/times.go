package text

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([a-z]+)[\s,]*`)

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

var timePattern = regexp.MustCompile(`(?i)^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:t|,?\s+)(\d\d?):(\d\d)(:\d\d(?:\.\d+)?)?\s*([ap]m\b)?)?\s*(\S*)$`)

// ParseTime takes a date with the year first, a time, and a zone: Z, UTC, +02:00 or
// Europe/Berlin. Without a zone it uses local, and where that is nil it refuses to guess.
func ParseTime(text string, local *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	part := timePattern.FindStringSubmatch(text)
	if part == nil {
		return time.Time{}, invalid("%q is not a time with the year first, such as 2031-05-02 17:00 UTC.", text)
	}
	if part[4] == "" {
		return time.Time{}, invalid("%q has no time of day. Add one, as in %s-%s-%s 17:00 UTC.", text, part[1], part[2], part[3])
	}
	zone, err := parseZone(part[8], local)
	if err != nil {
		return time.Time{}, err
	}
	layout, clock := "2006-1-2 15:04", fmt.Sprintf("%s-%s-%s %s:%s%s", part[1], part[2], part[3], part[4], part[5], part[6])
	if part[6] != "" {
		layout += ":05"
	}
	if part[7] != "" {
		layout, clock = strings.Replace(layout, "15", "3", 1)+"PM", clock+strings.ToUpper(part[7])
	}
	moment, err := time.ParseInLocation(layout, clock, zone)
	if err != nil {
		return time.Time{}, invalid("%q is not on the calendar.", text)
	}
	return moment.UTC(), nil
}

func parseZone(text string, local *time.Location) (*time.Location, error) {
	offset := strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(text), "UTC"), "GMT")
	switch {
	case text == "" && local == nil:
		return nil, invalid("The time has no zone. End it with UTC, an offset such as +02:00, or a name such as Europe/Berlin.")
	case text == "":
		return local, nil
	case offset == "" || offset == "Z":
		return time.UTC, nil
	case strings.Contains(text, "/"):
		if zone, err := time.LoadLocation(text); err == nil {
			return zone, nil
		}
	}
	if len(offset) == 2 {
		offset = offset[:1] + "0" + offset[1:]
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, offset); err == nil {
			_, seconds := t.Zone()
			return time.FixedZone("", seconds), nil
		}
	}
	return nil, invalid("The time zone %q is unknown or ambiguous. Use UTC, an offset such as +02:00, or a name such as Europe/Berlin.", text)
}

// UTCText is a time as people read it, and as ParseTime reads it back.
func UTCText(t time.Time) string {
	return strings.TrimSuffix(t.UTC().Format("2006-01-02 15:04:05.999999999"), ":00") + " UTC"
}
