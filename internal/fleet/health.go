package fleet

import (
	"fmt"
	"slices"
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
	if findings := r.machineFindings(now); len(findings) > 0 {
		return findings[0].Verdict
	}
	if r.State.Stage != Up && r.Node.Report.Level == Fine {
		return Verdict{} // a machine that is not up may still carry its last health
	}
	return Verdict{Level: r.Node.Report.Level, Text: r.Node.Report.Text}
}

// Health is a machine's verdict, or the worst among a resource's members.
func (e *Entry) Health(now time.Time) Verdict {
	switch {
	case e.Deleted(), e.endedWithParent():
		return Verdict{}
	case e.Name.HasWorkers():
		return e.Verdict(now)
	}
	if worst := worstOf(e.Findings(now)); worst.Level >= Notice {
		return worst
	}
	// It cannot be called healthy while some slices have not reported.
	unreported := slices.ContainsFunc(e.Nodes, func(node *Entry) bool { return node.Health(now).Level == NoReport })
	if unreported || len(e.Nodes) < max(e.Shape.Slices, 1) {
		return Verdict{}
	}
	return e.Nodes[0].Health(now)
}

func worstOf(findings []Finding) Verdict {
	if len(findings) == 0 {
		return Verdict{}
	}
	return findings[0].Verdict
}

// Trouble is a faster Health(now).Level, for callers that care only about Notice and Alarm. It may return NoReport in place of Fine.
func (e *Entry) Trouble(now time.Time) Level {
	if e.Calm {
		return NoReport
	}
	return e.Health(now).Level
}

// UnhealthyMachines is what it adds to a count of unhealthy nodes and VMs. A slice that is unhealthy as a whole
// adds those of its VMs that do not count by themselves.
func (e *Entry) UnhealthyMachines(now time.Time) (count int) {
	switch {
	case e.Trouble(now) != Alarm:
		return 0
	case e.Name.HasWorkers():
		return 1
	case e.Node.Report.Level != Alarm:
		return 0
	}
	for _, vm := range e.Nodes {
		count += CountTrue(vm.Trouble(now) != Alarm)
	}
	return count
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
