package fleet

import (
	"time"

	"tpuboard/internal/text"
)

// MaxAcknowledgement keeps a problem from being silenced and then forgotten.
const MaxAcknowledgement = 30 * text.Day

// Acknowledgement says that someone knows of a problem, so that it stops asking for attention for a time.
type Acknowledgement struct {
	// Subject is a resource's full name, or the Location of a stale zone or project.
	Subject     string
	Problem     string
	By, Note    string
	Time, Until time.Time
}

// Acknowledged returns the acknowledgement of the resource's current problem, or nil. One made
// for another problem or an earlier incarnation does not count.
func (e *Entry) Acknowledged(now time.Time) *Acknowledgement {
	if a := e.Acknowledgement; a != nil && now.Before(a.Until) && !a.Time.Before(e.CreateTime) && a.Problem == e.Health(now).Text {
		return a
	}
	return nil
}
