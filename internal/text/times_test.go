package text

import (
	"strings"
	"testing"
	"time"
)

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{"90m", "1h30m", " 1H 30M ", "5400s", "1.5h", "1 hour, 30 minutes", "PT1H30M", "90 min"} {
		if got, err := ParseDuration(text); err != nil || got != 90*time.Minute {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"90": "no unit", "": "not a duration", "-1h": "not a duration", "1h soon": "not a duration", "1mo": "not a duration", "P1M": "months",
		strings.Repeat("9", 400) + "d": "ten years",
	} {
		if _, err := ParseDuration(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v, want %q", text, err, cause)
		}
	}
	equal(t, []string{ExactDuration(36 * time.Hour), ExactDuration(61500 * time.Millisecond)}, []string{"1d12h", "1m1.5s"})
}

func TestAWaitIsRefusedAsNeitherADurationNorATime(t *testing.T) {
	for _, text := range []string{"3h", " In 3 hours", "for 3h"} {
		if got, err := ParseWait(text); err != nil || got != 3*time.Hour {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{"Jan 3": `"Jan 3" is not a duration such as 90m, or a time`, "in 5": "no unit", "P1M": "months"} {
		if _, err := ParseWait(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v, want %q", text, err, cause)
		}
	}
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	want := time.Date(2031, 5, 2, 17, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2031-05-02T17:00:00Z", "2031-05-02t17:00:00.000z", " 2031-05-02 17:00 utc ", "2031/5/2 5:00 PM GMT", "2031-05-02 19:00+02:00",
		"2031-05-02 10:00 -0700", "2031-05-02 19:00 UTC+2", "2031-05-02 19:00 Europe/Berlin", "2031-05-02 20:00", UTCText(want),
	} {
		if got, err := ParseTime(text, time.FixedZone("", 3*3600)); err != nil || !got.Equal(want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for text, cause := range map[string]string{
		"2031-05-02 17:00": "no zone", "05/02/2031 17:00 UTC": "year first", "2031-05-02": "no time of day",
		"2031-02-30 17:00 UTC": "calendar", "2031-05-02 17:00 CST": "ambiguous",
	} {
		if _, err := ParseTime(text, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: %v, want %q", text, err, cause)
		}
	}
}
