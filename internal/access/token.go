package access

import "time"

// Token is a personal API token, or the secret of a display link. Only its hash is kept.
type Token struct {
	Key     int64
	Display bool
	Owner   string
	Label   string
	// Projects are those that a display link shows. Nil means all.
	Projects          []string
	Created, LastUsed time.Time
}

func (t *Token) Noun() string {
	if t.Display {
		return "display link"
	}
	return "API token"
}
