package sim

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// version is an API version, and an index into an encodings.
type version int

const (
	stable version = iota
	alpha
)

func (v version) String() string {
	if v == alpha {
		return "v2alpha1"
	}
	return "v2"
}

// encodings caches an item's JSON in each version. The bytes are never changed in place.
type encodings [2][]byte

func (e *encodings) reset() { *e = encodings{} }

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("sim: %T is not a wire type: %v", value, err))
	}
	return data
}

// edited returns a changed copy, because specs are shared between versions, slices and nodes.
func edited[T any](original *T, change func(*T)) *T {
	if original == nil {
		return nil
	}
	c := *original
	change(&c)
	return &c
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

type empty struct{}

// timestamp is a google.protobuf.Timestamp.
type timestamp struct{ time.Time }

func (t timestamp) String() string {
	return t.UTC().Format("2006-01-02T15:04:05") + fraction(t.Nanosecond()) + "Z"
}

func (t timestamp) MarshalJSON() ([]byte, error) { return []byte(`"` + t.String() + `"`), nil }

// duration is a google.protobuf.Duration: seconds, never Go's "1h30m".
type duration struct{ time.Duration }

var durationPattern = regexp.MustCompile(`^"(-?\d+(\.\d{1,9})?s)"$`)

func (d duration) MarshalJSON() ([]byte, error) {
	return []byte(`"` + strconv.FormatInt(int64(d.Duration/time.Second), 10) + fraction(int(d.Duration%time.Second)) + `s"`), nil
}

func (d *duration) UnmarshalJSON(data []byte) (err error) {
	m := durationPattern.FindSubmatch(data)
	if m == nil {
		return fmt.Errorf("%s is not a number of seconds", data)
	}
	d.Duration, err = time.ParseDuration(string(m[1]))
	return err
}

// fraction has 0, 3, 6 or 9 digits, as protobuf's JSON does.
func fraction(nanos int) string {
	text := fmt.Sprintf(".%09d", nanos)
	for strings.HasSuffix(text, "000") {
		text = strings.TrimSuffix(text, "000")
	}
	return strings.TrimSuffix(text, ".")
}
