package fleet

import (
	"slices"
	"time"

	"tpuboard/internal/text"
)

// MaxAcknowledgement keeps a problem from being silenced and then forgotten.
const MaxAcknowledgement = 30 * text.Day

// Acknowledgement says that someone knows of one problem, so that it stops asking for attention for a time, or until it ends.
type Acknowledgement struct {
	// Subject is the full name of a resource that has no parent, or the Location of a stale zone or project.
	Subject string
	// Finding is the key of what it covers. Problem and Detail are how that read at the time.
	Finding         string
	Problem, Detail string
	By, Note        string
	Time, Until     time.Time
}

// Acknowledgements are those of one subject, by the key of the finding.
type Acknowledgements map[string]*Acknowledgement

// Covering returns the one in force for a finding, or nil.
func (all Acknowledgements) Covering(finding Finding, now time.Time) *Acknowledgement {
	if len(all) == 0 {
		return nil
	}
	if a := all[finding.Key()]; a != nil && now.Before(a.Until) {
		return a
	}
	return nil
}

// Known lists the acknowledgements of the entry's current problems.
func (e *Entry) Known(now time.Time) (known []*Acknowledgement) {
	if len(e.Acknowledgements) == 0 {
		return nil
	}
	for _, finding := range e.Findings(now) {
		if a := e.Acknowledgements.Covering(finding, now); a != nil {
			known = append(known, a)
		}
	}
	return known
}

// Unacknowledged lists the entry's other problems, worst first.
func (e *Entry) Unacknowledged(now time.Time) []Finding {
	return slices.DeleteFunc(e.Findings(now), func(f Finding) bool { return e.Acknowledgements.Covering(f, now) != nil })
}

// Raised is the worst problem that still asks for attention. Its level is below Notice if there is none.
func (e *Entry) Raised(now time.Time) Verdict { return worstOf(e.Unacknowledged(now)) }

// Headline is the verdict to show: the worst that is not acknowledged, or else its health.
func (e *Entry) Headline(now time.Time) Verdict {
	if raised := e.Raised(now); raised.Level >= Notice {
		return raised
	}
	return e.Health(now)
}

// EndAcknowledged reports a request whose end has been acknowledged.
func (e *Entry) EndAcknowledged(now time.Time) bool {
	return e.hasEnded() && e.Acknowledgements.Covering(e.endFinding(), now) != nil
}
