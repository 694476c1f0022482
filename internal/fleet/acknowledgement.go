package fleet

import "time"

// MaxAcknowledgement keeps a problem from being silenced and then forgotten.
const MaxAcknowledgement = 30 * Day

// Acknowledgement says that someone knows of a problem, so that it stops asking for attention for a time.
type Acknowledgement struct {
	// Subject is a resource's full name, or the Location of a stale zone or project.
	Subject     string
	Problem     string
	By, Note    string
	Time, Until time.Time
}

// Acknowledged returns what covers the resource's present trouble, or nil. Trouble of another kind, or in a later incarnation, is news again.
func (e *Entry) Acknowledged(now time.Time) *Acknowledgement {
	if a := e.acknowledgement; a != nil && now.Before(a.Until) && !a.Time.Before(e.CreateTime) && a.Problem == e.Health(now).Text {
		return a
	}
	return nil
}

// AcknowledgedOutage returns what covers a stale zone, or a whole project with AllZones, or nil. A good read since then ends it.
func (s *Snapshot) AcknowledgedOutage(source Source, now time.Time) *Acknowledgement {
	if a := s.acknowledgements[Location(source.Project, source.Zone)]; a != nil && now.Before(a.Until) && !source.LastSuccess.After(a.Time) {
		return a
	}
	return nil
}
