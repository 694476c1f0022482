package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"time"

	"tpuboard/internal/fleet"
)

// The types here convert Go values to and from their columns. They take any because sql.Scanner does.

// nanos stores a time as Unix nanoseconds, and the zero time as 0.
type nanos struct{ time *time.Time }

func at(t time.Time) nanos { return nanos{&t} }

func (n nanos) Value() (driver.Value, error) {
	if n.time.IsZero() {
		return int64(0), nil
	}
	return n.time.UnixNano(), nil
}

func (n nanos) Scan(source any) error {
	var stored sql.NullInt64
	if err := stored.Scan(source); err != nil || stored.Int64 == 0 {
		return err
	}
	*n.time = time.Unix(0, stored.Int64).UTC()
	return nil
}

// jsonText stores a value as JSON, and null as the empty string.
type jsonText[T any] struct{ value *T }

func asJSON[T any](value *T) jsonText[T] { return jsonText[T]{value} }

func (j jsonText[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(j.value)
	if string(text) == "null" {
		return "", err
	}
	return string(text), err
}

func (j jsonText[T]) Scan(source any) error {
	var stored sql.NullString
	if err := stored.Scan(source); err != nil || stored.String == "" {
		return err
	}
	return json.Unmarshal([]byte(stored.String), j.value)
}

type fullName struct{ name *fleet.Name }

func (f fullName) Scan(source any) error {
	var stored sql.NullString
	if err := stored.Scan(source); err != nil {
		return err
	}
	return f.name.UnmarshalText([]byte(stored.String))
}
