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

// Verdict is Google's report on a node, or the worst among a request's nodes.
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

func (s Symptom) Label() string {
	label, _ := s.describe()
	return label
}

func (s Symptom) Meaning() string {
	_, meaning := s.describe()
	return meaning
}

func (s Symptom) describe() (label, meaning string) {
	switch s.Type {
	case "OUT_OF_MEMORY":
		return "Out of memory", "The TPU runtime ran out of memory. Use a smaller model or batch."
	case "HBM_OUT_OF_MEMORY":
		return "Chip memory full", "A chip's high-bandwidth memory filled up. Use a smaller model or batch."
	case "LOW_MEMORY":
		return "Low memory", "The worker's VM is running low on memory."
	case "EXECUTE_TIMED_OUT":
		return "Execution timed out", "A program on the TPU did not finish in time."
	case "MESH_BUILD_FAIL":
		return "Mesh build failed", "The chips could not find their neighbours."
	case "PROJECT_ABUSE":
		return "Abuse detected", "Google detected abuse in this project."
	case "":
		return "Symptom", "Google did not say what kind."
	}
	return s.Type, "This version of tpuboard does not know this symptom."
}

// Where reads "worker 11", or is empty when Google named none.
func (s Symptom) Where() string {
	if s.Worker == "" {
		return ""
	}
	return "worker " + s.Worker
}

// Headline reads "Out of memory on worker 11".
func (s Symptom) Headline() string { return headline(s.Label(), s.Where()) }

func headline(label, where string) string {
	if where == "" {
		return label
	}
	return label + " on " + where
}

// HealthVerdict reads the health field alone. An absent one is no alarm.
func HealthVerdict(health string) Verdict {
	switch health {
	case "":
		return Verdict{}
	case "HEALTHY":
		return Verdict{Level: Fine, Text: "Healthy"}
	case "TIMEOUT":
		return Verdict{Level: Alarm, Text: "Not responding"}
	case "UNHEALTHY_TENSORFLOW":
		return Verdict{Level: Alarm, Text: "ML stack unhealthy"}
	case "UNHEALTHY_MAINTENANCE":
		return Verdict{Level: Alarm, Text: "Down for maintenance"}
	}
	return Verdict{Level: Notice, Text: health}
}

// Verdict is the worst that Google reports of one node.
func (r *Resource) Verdict(now time.Time) Verdict {
	switch r.State {
	case Repairing, Preempted, Terminated:
		return Verdict{Level: Alarm, Text: r.State.Label()}
	case NotMended:
		return Verdict{Level: Alarm, Text: "Repair failed"}
	}
	verdict := HealthVerdict(r.Node.Health)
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
		return Verdict{Level: Alarm, Text: latest.Label(), Detail: latest.Where(), Time: latest.Time}
	case maintenance.Ongoing():
		return Verdict{Level: Notice, Text: "In maintenance"}
	case maintenance != nil:
		return Verdict{Level: Notice, Text: "Maintenance", Time: maintenance.Start}
	case r.State != Ready && verdict.Level == Fine:
		return Verdict{} // a node that is not up may still carry its last health
	}
	return verdict
}

// Health is a node's verdict, or the worst among a request's nodes.
func (e *Entry) Health(now time.Time) Verdict {
	if e.Deleted() {
		return Verdict{}
	}
	if e.Name.IsNode() {
		return e.Verdict(now)
	}
	if e.LacksNodes() {
		return Verdict{Level: Alarm, Text: e.Shortfall.Label(), Detail: "Google still lists it as active, but " + e.ShortfallText(), Time: e.ShortSince}
	}
	var worst Verdict
	if e.passing() && now.Sub(e.StateSince) > StuckAfter {
		worst = Verdict{Level: Notice, Text: "Stuck " + e.State.Word(), Detail: "this normally takes a few minutes"}
	}
	silent := false
	for _, node := range e.Nodes {
		if e.State.Phase() == Dead && !node.State.CanWork() {
			continue // the request's own state says that it has ended
		}
		verdict := node.Verdict(now)
		silent = silent || verdict.Level == NoReport
		if verdict.Level > worst.Level {
			if worst = verdict; len(e.Nodes) > 1 && worst.Level > Fine {
				worst.Detail = onNode(node.Name.ID, worst.Detail)
			}
		}
	}
	if worst.Level == Fine && (silent || len(e.Nodes) < e.Shape.Slices) {
		return Verdict{} // healthy would speak for slices that have not reported
	}
	return worst
}

// Trouble is the level of Health where that is a notice or an alarm, and otherwise some level below.
func (e *Entry) Trouble(now time.Time) Level {
	if e.calm {
		return NoReport
	}
	return e.Health(now).Level
}

func (e *Entry) passing() bool {
	return e.State == Provisioning || e.State == Suspending || e.State == Deleting
}

// mayBeTroubled asks at the dawn of time, when every symptom is still current.
func (e *Entry) mayBeTroubled() bool { return e.passing() || e.Health(time.Time{}).Level >= Notice }

func onNode(id, detail string) string {
	if detail == "" {
		return id
	}
	return fmt.Sprintf("%s, %s", id, detail)
}
