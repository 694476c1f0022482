package fleet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// Finding is one problem in one place, such as a symptom of one worker of one slice.
type Finding struct {
	Verdict
	// Since is the earliest that it can have begun. It is zero where that is not known.
	Since    time.Time
	resource int64
	// what tells it from the resource's other findings.
	what string
}

// Key stays the same while the problem lasts. It differs for another problem, another place and another incarnation.
func (f Finding) Key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %s", f.resource, f.what, f.Since.UTC().Format(time.RFC3339Nano)))
	return fmt.Sprintf("%x", sum[:12])
}

func FindingKeys(findings []Finding) []string {
	keys := make([]string, len(findings))
	for i, finding := range findings {
		keys[i] = finding.Key()
	}
	return keys
}

// Findings lists the problems of the entry and its members, worst first. That a request has ended is the last: it
// holds quota, and so can be acknowledged, but it has no level, as its health is not in question.
func (e *Entry) Findings(now time.Time) []Finding {
	switch {
	case e.Deleted(), e.endedWithParent():
		return nil
	case e.EndedVM() && e.Standalone() && e.hasEnded():
		return []Finding{e.endFinding()}
	case e.Name.HasWorkers():
		return e.machineFindings(now)
	}
	findings, members := e.ownFindings(now), e.Nodes
	if e.LacksNodes() {
		members = e.WorkingNodes() // the shortfall stands for the others
	}
	for _, node := range members {
		for _, finding := range node.Findings(now) {
			if len(e.Nodes) > 1 {
				finding.Detail = onNode(node.Name.ID, finding.Detail)
			}
			findings = append(findings, finding)
		}
	}
	if e.hasEnded() && !e.HoldsNothing() {
		findings = append(findings, e.endFinding())
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Level, a.Level) })
	return findings
}

func (e *Entry) hasEnded() bool { return e.State.Stage == Ending || e.State.Stage == Ended }

func (e *Entry) endFinding() Finding {
	finding := Finding{Verdict: Verdict{Text: e.StateLabel()}, resource: e.Key, what: "ended"}
	if e.InCompute() {
		finding.Since = e.StateSince // it can run again, and its next end is another problem
	}
	if e.State.Cause == Preempted {
		finding.Text = "Preempted"
	}
	return finding
}

// endedWithParent reports a member that is still listed after its parent has ended, which is not a problem.
func (e *Entry) endedWithParent() bool {
	if e.Parent != nil && e.EndedVM() {
		return e.Parent.State.Phase() != Running // a group that is requeued waits while its old VMs leave
	}
	return e.Parent != nil && e.Parent.State.Phase() == Dead && !e.State.CanWork()
}

// ownFindings are those of a parent that no single member has.
func (e *Entry) ownFindings(now time.Time) []Finding {
	switch {
	case e.LacksNodes():
		// The nodes that are left are part of its key, so that losing one more is another problem.
		var left []int64
		for _, node := range e.WorkingNodes() {
			left = append(left, node.Key)
		}
		slices.Sort(left)
		verdict := Verdict{Level: Alarm, Text: e.Shortfall.LabelIn(e.Name.Source()), Detail: "Google still lists it as active, but " + e.ShortfallText(), Time: e.ShortSince}
		return []Finding{{verdict, e.ShortSince, e.Key, fmt.Sprint("shortfall ", left)}}
	case e.Node.Report.Level >= Notice:
		return []Finding{e.healthFinding(e.Node.HealthDescription)}
	case e.inTransition() && now.Sub(e.StateSince) > StuckAfter:
		verdict := Verdict{Level: Notice, Text: "Stuck " + e.State.InSentenceIn(e.Name.Source()), Detail: "this normally takes a few minutes"}
		return []Finding{{verdict, e.StateSince, e.Key, "stuck"}}
	case e.InCompute() && e.Phase() == Running:
		return e.machineFindings(now) // Google reports on a slice as a whole
	}
	return nil
}

// machineFindings are worst first. A machine that is broken as a whole has only that.
func (r *Resource) machineFindings(now time.Time) (findings []Finding) {
	switch {
	case r.EndedVM() && (r.Standalone() || r.State.Stage != Ended):
		return nil // as for a request that has ended, its health is not in question
	case r.State.HasFailed() && !r.InCompute():
		return []Finding{{Verdict{Level: Alarm, Text: "Repair failed"}, r.StateSince, r.Key, "failed"}}
	case r.State.Stage == Repairing, r.State.Stage == Ended:
		return []Finding{{Verdict{Level: Alarm, Text: r.StateLabel()}, r.StateSince, r.Key, "state " + r.State.Word}}
	}
	report := r.Node.Report
	if report.Level == Alarm {
		findings = append(findings, r.healthFinding(r.Node.HealthDescription))
	}
	findings = append(findings, r.symptomFindings(now)...)
	if m := r.Node.Maintenance; m != nil {
		verdict := Verdict{Level: Notice, Text: "Maintenance", Time: m.Start}
		if m.Ongoing {
			verdict = Verdict{Level: Notice, Text: "In maintenance"}
		}
		findings = append(findings, Finding{Verdict: verdict, resource: r.Key, what: fmt.Sprint("maintenance ", m.Ongoing, m.Start.Unix())})
	}
	if report.Level == Notice {
		findings = append(findings, r.healthFinding(""))
	}
	return findings
}

func (r *Resource) healthFinding(detail string) Finding {
	verdict := Verdict{Level: r.Node.Report.Level, Text: r.Node.Report.Text, Detail: detail}
	return Finding{verdict, r.StateSince, r.Key, "health " + r.Node.Health + " " + detail}
}

// symptomFindings are newest first. A symptom that comes again on its worker while it is still current is the same finding.
func (r *Resource) symptomFindings(now time.Time) (findings []Finding) {
	if !slices.ContainsFunc(r.Node.Symptoms, func(s Symptom) bool { return s.Current(now) }) {
		return nil
	}
	newestFirst := slices.Clone(r.Node.Symptoms)
	slices.SortStableFunc(newestFirst, func(a, b Symptom) int { return b.Time.Compare(a.Time) })
	places := map[string]int{}
	for _, symptom := range newestFirst {
		what := "symptom " + symptom.Type + " " + symptom.Worker
		switch i, found := places[what]; {
		case found && symptom.Current(findings[i].Since):
			findings[i].Since = symptom.Time
		case !found && symptom.Current(now):
			places[what] = len(findings)
			verdict := Verdict{Level: Alarm, Text: symptom.Label, Detail: symptom.Where(), Time: symptom.Time}
			findings = append(findings, Finding{verdict, symptom.Time, r.Key, what})
		}
	}
	return findings
}
