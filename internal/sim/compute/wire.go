package compute

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// header holds the fields that every resource has.
type header struct {
	Kind     string `json:"kind,omitempty"`
	ID       string `json:"id,omitempty"`
	Created  string `json:"creationTimestamp,omitempty"`
	Name     string `json:"name,omitempty"`
	Zone     string `json:"zone,omitempty"`
	Region   string `json:"region,omitempty"`
	SelfLink string `json:"selfLink,omitempty"`
}

// long is a 64-bit number, which is sent in a string and accepted either way.
type long int64

func (n long) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `"%d"`, int64(n)), nil }

func (n *long) UnmarshalJSON(data []byte) error {
	parsed, err := strconv.ParseInt(string(bytes.Trim(data, `"`)), 10, 64)
	*n = long(parsed)
	return err
}

type duration struct {
	Seconds long `json:"seconds"`
	Nanos   int  `json:"nanos,omitempty"`
}

func (d *duration) value() time.Duration {
	if d == nil {
		return 0
	}
	return time.Duration(min(d.Seconds, 1<<32)) * time.Second
}

// stamp writes a time with an offset, as Compute Engine does.
func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(time.FixedZone("", -8*60*60)).Format("2006-01-02T15:04:05.000-07:00")
}

func utcStamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("sim: %T is not a wire type: %v", value, err))
	}
	return data
}

func decode[T any](body []byte) (T, *Error) {
	var value T
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, failure(http.StatusBadRequest, "parseError", "", "Invalid JSON payload received. %v", err)
	}
	return value, nil
}

// object and array join values that are JSON already, without reading them again.
func object(members map[string]json.RawMessage) []byte {
	out := []byte{'{'}
	for i, name := range slices.Sorted(maps.Keys(members)) {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, encode(name)...), ':'), members[name]...)
	}
	return append(out, '}')
}

func array(items [][]byte) []byte {
	return slices.Concat([]byte{'['}, bytes.Join(items, []byte{','}), []byte{']'})
}
