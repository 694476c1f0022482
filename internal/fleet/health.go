package fleet

import (
	"fmt"
	"time"
)

// Level is how much a verdict should worry someone.
type Level int

const (
	NoReport Level = iota
	Fine
	Notice
	Alarm
)

// HealthReport is what the source makes of a machine's health field. It is zero where Google reports none.
type HealthReport struct {
	Level Level  `json:"level"`
	Text  string `json:"text"`
}

// Verdict is the health of a machine, or the worst among a resource's members.
type Verdict struct {
	Level  Level
	Text   string
	Detail string    // where, or in Google's words
	Time   time.Time // when it happened, or when it is due
}

// StuckAfter is several times as long as Google says that provisioning or deleting takes.
const StuckAfter = 30 * time.Minute

// SymptomLifetime is how long a symptom raises attention before it is only history.
const SymptomLifetime = time.Hour

func (s Symptom) Current(now time.Time) bool { return now.Sub(s.Time) < SymptomLifetime }

// Where reads "worker 11", or is empty when Google named none.
func (s Symptom) Where() string {
	if s.Worker == "" {
		return ""
	}
	return "worker " + s.Worker
}

// Headline reads "Out of memory on worker 11".
func (s Symptom) Headline() string { return headline(s.Label, s.Where()) }

func headline(label, where string) string {
	if where == "" {
		return label
	}
	return label + " on " + where
}

// Verdict is the worst that Google reports of one machine.
func (r *Resource) Verdict(now time.Time) Verdict {
	switch {
	case r.State.HasFailed():
		return Verdict{Level: Alarm, Text: "Repair failed"}
	case r.State.Stage == Repairing, r.State.Stage == Ended:
		return Verdict{Level: Alarm, Text: r.State.Label()}
	}
	verdict := Verdict{Level: r.Node.Report.Level, Text: r.Node.Report.Text}
	if verdict.Level == Alarm {
		verdict.Detail = r.Node.HealthDescription
		return verdict
	}
	var latest *Symptom
	for i, symptom := range r.Node.Symptoms {
		if symptom.Current(now) && (latest == nil || symptom.Time.After(latest.Time)) {
			latest = &r.Node.Symptoms[i]
		}
	}
	switch maintenance := r.Node.Maintenance; {
	case latest != nil:
		return Verdict{Level: Alarm, Text: latest.Label, Detail: latest.Where(), Time: latest.Time}
	case maintenance != nil && maintenance.Ongoing:
		return Verdict{Level: Notice, Text: "In maintenance"}
	case maintenance != nil:
		return Verdict{Level: Notice, Text: "Maintenance", Time: maintenance.Start}
	case r.State.Stage != Up && verdict.Level == Fine:
		return Verdict{} // a machine that is not up may still carry its last health
	}
	return verdict
}

// Health is a machine's verdict, or the worst among a resource's members.
func (e *Entry) Health(now time.Time) Verdict {
	if e.Deleted() {
		return Verdict{}
	}
	// A member that is still listed after its parent has ended is not a problem.
	if e.Parent != nil && e.Parent.State.Phase() == Dead && !e.State.CanWork() {
		return Verdict{}
	}
	if e.Name.HasWorkers() {
		return e.Verdict(now)
	}
	if e.LacksNodes() {
		return Verdict{Level: Alarm, Text: e.Shortfall.Label(), Detail: "Google still lists it as active, but " + e.ShortfallText(), Time: e.ShortSince}
	}
	var worst Verdict
	if e.inTransition() && now.Sub(e.StateSince) > StuckAfter {
		worst = Verdict{Level: Notice, Text: "Stuck " + e.State.InSentence(), Detail: "this normally takes a few minutes"}
	}
	unreported := false
	for _, node := range e.Nodes {
		verdict := node.Health(now)
		unreported = unreported || verdict.Level == NoReport
		if verdict.Level > worst.Level {
			worst = verdict
			if len(e.Nodes) > 1 && worst.Level > Fine {
				worst.Detail = onNode(node.Name.ID, worst.Detail)
			}
		}
	}
	if worst.Level == Fine && (unreported || len(e.Nodes) < e.Shape.Slices) {
		return Verdict{} // it cannot be called healthy while some slices have not reported
	}
	return worst
}

// Trouble is a faster Health(now).Level, for callers that care only about Notice and Alarm. It may return NoReport in place of Fine.
func (e *Entry) Trouble(now time.Time) Level {
	if e.Calm {
		return NoReport
	}
	return e.Health(now).Level
}

func (e *Entry) inTransition() bool {
	return e.State.Stage == Provisioning || e.State.Stage == Ending || e.State.Stage == Deleting
}

// MayBeTroubled reports whether it is in trouble now, or could be just by time passing. It gives
// Health the zero time, so that every symptom counts as current.
func (e *Entry) MayBeTroubled() bool {
	return e.inTransition() || e.Health(time.Time{}).Level >= Notice
}

func onNode(id, detail string) string {
	if detail == "" {
		return id
	}
	return fmt.Sprintf("%s, %s", id, detail)
}
