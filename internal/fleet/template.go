package fleet

import "time"

// Template is a create form that someone saved for the team. It is kept as it was
// typed, so it may be incomplete, and a duration in it counts from each use.
type Template struct {
	Key     int64
	Name    string
	Author  string
	Fields  map[Field]string
	SavedAt time.Time
}
