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

// Manages reports whether the person may delete a template, and see the metadata in it.
func (p Person) Manages(t *Template) bool {
	return t.Author == p.Name || p.Unlimited || p.Roles[t.Fields[FieldProject]] == Admin
}
