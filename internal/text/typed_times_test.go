package text

import (
	"testing"
	"time"
)

func TestTwelveHourTimesAndOffsetsKeepTheirZone(t *testing.T) {
	want := time.Date(2031, 5, 2, 11, 30, 0, 0, time.UTC)
	for typed, shown := range map[string]string{
		"2031-05-02 5pm UTC+5:30":           "2031-05-02 17:00 UTC+5:30",
		"2031-05-02 at 5 P.M. utc + 5:30":   "2031-05-02 17:00 UTC+5:30",
		"2031-05-02, 5:00\u202fPM GMT+0530": "2031-05-02 17:00 UTC+05:30",
		"2031-05-02 17:00 (UTC+05:30)":      "2031-05-02 17:00 UTC+05:30",
		"2031-05-02 5pm +530":               "2031-05-02 17:00 UTC+5:30",
		"2031-05-02 8am UTC−3:30":           "2031-05-02 08:00 UTC-3:30",
		"2031-05-02 7.30am America/Toronto": "2031-05-02 07:30 America/Toronto",
		"2031-05-02 7:30 America/Toronto":   "2031-05-02 07:30 America/Toronto",
	} {
		got, err := ParseZonedTime(typed, nil)
		if err != nil || !got.Equal(want) || ZonedText(got) != shown {
			t.Errorf("%q: %s, %v", typed, ZonedText(got), err)
		}
	}
	for _, typed := range []string{"2031-05-02 5 UTC", "2031-05-02 13pm UTC", "2031-05-02 5pm UTC+5:70", "2031-05-02 5pm UTC+5.5", "2031-05-02 5pm UTC+25"} {
		if got, err := ParseTime(typed, time.UTC); err == nil {
			t.Errorf("%q was read as %v", typed, got)
		}
	}
}

func TestATimeOfDayIsTheNextOneInItsZone(t *testing.T) {
	now := time.Date(2031, 5, 31, 12, 0, 0, 0, time.UTC)
	for typed, want := range map[string]string{
		"5pm": "2031-05-31 17:00 UTC", "at 12 PM": "2031-06-01 12:00 UTC", "12am": "2031-06-01 00:00 UTC", "5pm UTC+5:30": "2031-06-01 17:00 UTC+5:30",
		"17:00 UTC": "2031-05-31 17:00 UTC", "Today 9:30": "2031-05-31 09:30 UTC", "tomorrow at 5pm UTC+13": "2031-06-02 17:00 UTC+13:00",
		"Friday 5pm": "2031-06-06 17:00 UTC", "until Tues, 9:30": "2031-06-03 09:30 UTC", "sat 1pm": "2031-05-31 13:00 UTC", "on Saturday at noon": "2031-06-07 12:00 UTC",
		"Midnight": "2031-06-01 00:00 UTC", "noon UTC-7": "2031-05-31 12:00 UTC-7:00", "until 5pm": "2031-05-31 17:00 UTC",
	} {
		got, err := ParseTimeOfDay(typed, now, time.UTC)
		if !IsTimeOfDay(typed) || err != nil || ZonedText(got) != want {
			t.Errorf("%q: %s, %v", typed, ZonedText(got), err)
		}
	}
	for _, typed := range []string{"1:30", "24:00:00", "17pm", "tomorrow", "Friday", "friday midnight", "friday 5"} {
		if got, err := ParseTimeOfDay(typed, now, time.UTC); err == nil {
			t.Errorf("%q was read as %v", typed, got)
		}
	}
	for _, typed := range []string{"", "5m", "1.25h", "90 min", "2031-05-02 5pm", "20.05.2031", "month", "sunny 5pm"} {
		if IsTimeOfDay(typed) {
			t.Errorf("%q is taken for a time of day", typed)
		}
	}
}
