package text

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const weekdayPattern = `mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?`

var (
	datePattern   = regexp.MustCompile(`(?i)^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:t|,?\s+(?:at\s+)?)(.+))?$`)
	dayPattern    = regexp.MustCompile(`(?i)^(?:(?:until|till|on)\s+)?(?:(today|tomorrow|` + weekdayPattern + `)(?:,?\s+|$))?(?:at\s+)?(.*)$`)
	wordPattern   = regexp.MustCompile(`(?i)^(noon|midnight)\b`)
	clockPattern  = regexp.MustCompile(`(?i)^(\d\d?)(?:[:.](\d\d)(:\d\d(?:\.\d+)?)?)?\s*(?:([ap])\.?m\b\.?)?\s*(.*)$`)
	offsetPattern = regexp.MustCompile(`^(?:UTC|GMT)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?$`)
)

// typedClock is a time of day in its parts. half is A or P, for AM or PM.
type typedClock struct{ hour, minute, seconds, half, zone string }

// splitClock refuses a bare number, which is no time of day.
func splitClock(text string) (typedClock, bool) {
	part := clockPattern.FindStringSubmatch(text)
	if part == nil {
		return typedClock{}, false
	}
	clock := typedClock{hour: part[1], minute: part[2], seconds: part[3], half: strings.ToUpper(part[4]), zone: part[5]}
	return clock, clock.minute+clock.half != ""
}

// on takes a date written as 2031-5-2.
func (c typedClock) on(date string, zone *time.Location) (time.Time, error) {
	layout, value := "2006-1-2 15:04:05", date+" "+c.hour+":"+cmp.Or(c.minute, "00")+cmp.Or(c.seconds, ":00")
	if c.half != "" {
		layout, value = "2006-1-2 3:04:05PM", value+c.half+"M"
	}
	return time.ParseInLocation(layout, value, zone)
}

func foldSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }

// ParseTime takes a date with the year first, a time such as 17:00 or 5pm, and a zone: Z, UTC, +02:00, UTC+5:30 or
// Europe/Berlin. Without a zone it uses local, and where that is nil it refuses to guess.
func ParseTime(text string, local *time.Location) (time.Time, error) {
	moment, err := ParseZonedTime(text, local)
	return moment.UTC(), err
}

// ParseZonedTime is ParseTime with the result left in the zone that it was typed in.
func ParseZonedTime(text string, local *time.Location) (time.Time, error) {
	text = foldSpaces(text)
	part := datePattern.FindStringSubmatch(text)
	if part == nil {
		return time.Time{}, invalid("%q is not a time with the year first, such as 2031-05-02 17:00 UTC.", text)
	}
	date := strings.Join(part[1:4], "-")
	clock, found := splitClock(part[4])
	if !found {
		return time.Time{}, invalid("%q has no time of day. Add one, as in %s 17:00 UTC.", text, date)
	}
	zone, err := parseZone(clock.zone, local)
	if err != nil {
		return time.Time{}, err
	}
	moment, err := clock.on(date, zone)
	if err != nil {
		return time.Time{}, invalid("%q is not on the calendar.", text)
	}
	return moment, nil
}

// splitDay takes "Friday at noon" apart, into "friday" and "12pm". Midnight stays a word beside a day, as it could be that day's start or its end.
func splitDay(text string) (day, clock string) {
	part := dayPattern.FindStringSubmatch(foldSpaces(text))
	day, clock = strings.ToLower(part[1]), part[2]
	switch word := wordPattern.FindString(clock); {
	case strings.EqualFold(word, "noon"):
		clock = "12pm" + clock[len(word):]
	case word != "" && day == "":
		clock = "12am" + clock[len(word):]
	}
	return day, clock
}

// IsTimeOfDay is true of a time without a date, such as 5pm, 17:00 UTC or Friday 9am, and false of a duration such as 1.25h.
func IsTimeOfDay(text string) bool {
	day, rest := splitDay(text)
	clock, found := splitClock(rest)
	return day != "" || found && (clock.half != "" || strings.HasPrefix(rest, clock.hour+":"))
}

// ParseTimeOfDay reads what IsTimeOfDay accepts. Without "today" or "tomorrow" it is the next time that the zone's clocks show it.
func ParseTimeOfDay(text string, now time.Time, local *time.Location) (time.Time, error) {
	text = foldSpaces(text)
	day, rest := splitDay(text)
	clock, found := splitClock(rest)
	switch {
	case day != "" && !found:
		return time.Time{}, invalid("%q needs a time of day, as in %s 5pm or %s 23:59.", text, day, day)
	case day+clock.half+clock.zone == "":
		return time.Time{}, invalid("%q could be a duration or a time of day. Write it as 1h30m, 5:30pm or today 17:30.", text)
	}
	zone, err := parseZone(clock.zone, local)
	if err != nil {
		return time.Time{}, err
	}
	year, month, today := now.In(zone).Date()
	for ahead := 0; ; ahead++ {
		date := time.Date(year, month, today+ahead, 0, 0, 0, 0, time.UTC)
		moment, err := clock.on(date.Format(time.DateOnly), zone)
		if err != nil {
			return time.Time{}, invalid("%q is not a time of day.", text)
		}
		onTheDay := strings.HasPrefix(strings.ToLower(date.Weekday().String()), day)
		if day == "today" || day == "tomorrow" && ahead == 1 || onTheDay && moment.After(now) || ahead == 7 {
			return moment, nil
		}
	}
}

func parseZone(text string, local *time.Location) (*time.Location, error) {
	name := strings.Trim(text, "()")
	compact := strings.NewReplacer(" ", "", "−", "-", "–", "-").Replace(strings.ToUpper(name))
	switch {
	case text == "" && local == nil:
		return nil, invalid("The time has no zone. End it with UTC, an offset such as +02:00, or a name such as Europe/Berlin.")
	case text == "":
		return local, nil
	case compact == "UTC" || compact == "GMT" || compact == "Z":
		return time.UTC, nil
	case strings.Contains(name, "/"):
		if zone, err := time.LoadLocation(name); err == nil {
			return zone, nil
		}
	}
	if part := offsetPattern.FindStringSubmatch(compact); part != nil {
		return fixedZone(part[1], part[2], cmp.Or(part[3], "00")), nil
	}
	return nil, invalid("The time zone %q is unknown or ambiguous. Use UTC, an offset such as +02:00, or a name such as Europe/Berlin.", text)
}

func fixedZone(sign, hours, minutes string) *time.Location {
	h, _ := strconv.Atoi(sign + hours) // the pattern admits only digits
	m, _ := strconv.Atoi(sign + minutes)
	return time.FixedZone("UTC"+sign+hours+":"+minutes, h*3600+m*60)
}

// ZonedText is a time in its own zone, as people read it and as ParseTime reads it back.
func ZonedText(t time.Time) string {
	return strings.TrimSuffix(t.Format("2006-01-02 15:04:05.999999999"), ":00") + " " + t.Location().String()
}

// UTCText is ZonedText in UTC.
func UTCText(t time.Time) string { return ZonedText(t.UTC()) }
