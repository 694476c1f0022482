package text

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90m", "1d12h", "PT1.5H", "2 hours, 3 mins", "99999999999999999999w", "0.000000001s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		d, err := ParseDuration(typed)
		if err != nil {
			return
		}
		if again, err := ParseDuration(ExactDuration(d)); err != nil || d < 0 || (again-d).Abs() > time.Microsecond {
			t.Fatalf("%q reads as %v, and that as %v: %v", typed, d, again, err)
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2031-05-02 17:00 UTC", "2031/5/2, 5:00:01.5 pm +2", "2031-05-02T17:00:00Z", "2031-05-02 17:00 Europe/Berlin"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		moment, err := ParseTime(typed, time.UTC)
		if err != nil || moment.Year() < 0 || moment.Year() > 9999 {
			return
		}
		if again, err := ParseTime(UTCText(moment), nil); err != nil || !again.Equal(moment) {
			t.Fatalf("%q reads as %v, and that as %v: %v", typed, moment, again, err)
		}
	})
}
