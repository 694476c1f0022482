package fleet

import (
	"slices"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"
)

const (
	idRule     = "may hold only letters, digits and - _ . ~ + %"
	MaxFlexRun = 7 * Day
)

// Validate holds a spec to the rules that Google documents. What only Google can know,
// such as which zone has which type, is left to Google.
func Validate(target Name, spec *Spec, api API, now time.Time) Problems {
	var p Problems
	p.checkTarget(target)
	p.checkTier(spec, now)
	p.checkWindow(spec.QueueingPolicy, now)
	nodeSpecs := NodeSpecs(spec)
	if len(nodeSpecs) == 0 {
		p.Addf("", "The spec has no tpu.nodeSpec.")
	}
	for _, nodeSpec := range nodeSpecs {
		p.checkNodeSpec(nodeSpec, len(nodeSpecs))
	}
	if api == V2 {
		p.checkV2(spec)
	}
	return slices.Compact(p)
}

func (p *Problems) checkTarget(target Name) {
	if !ValidProject(target.Project) {
		p.Addf(FieldProject, "Choose a project.")
	}
	if target.Zone == "" {
		p.Addf(FieldZone, "Choose a zone.")
	} else if !ValidZone(target.Zone) {
		p.Addf(FieldZone, "%q is not a zone, such as us-east5-a.", target.Zone)
	}
	if target.ID == "" {
		p.Addf(FieldID, "Give the request an id.")
	} else if !ValidID(target.ID) {
		p.Addf(FieldID, "The id %s, up to 255 in all.", idRule)
	}
	if target.IsNode() {
		p.Addf("", "Only queued resources can be created.")
	}
}

func (p *Problems) checkNodeSpec(nodeSpec *tpu.NodeSpec, siblings int) {
	if nodeSpec.NodeId != "" && !ValidID(nodeSpec.NodeId) {
		p.Addf(FieldNodeID, "The node id %s.", idRule)
	}
	if siblings > 1 && nodeSpec.NodeId == "" {
		p.Addf(FieldNodeID, "With several nodeSpecs, each needs its own nodeId. A multislice is sent as one nodeSpec with multiNodeParams.")
	}
	if nodeSpec.Node == nil {
		p.Addf("", "A nodeSpec has no node.")
		return
	}
	if params := nodeSpec.MultiNodeParams; params != nil {
		if params.NodeCount < 2 || params.NodeCount > MaxSlices {
			p.Addf(FieldSlices, "A multislice has from 2 to %d slices.", MaxSlices)
		}
		if family, known := FindFamily(shapeOfNode(nodeSpec.Node).Family); known && !family.Multislice {
			p.Addf(FieldSlices, "Multislice needs v4 or newer, and this is %s.", family.Name)
		}
		if nodeSpec.NodeId != "" {
			p.Addf(FieldNodeID, "A multislice takes a node id prefix, not a node id.")
		}
		if params.NodeIdPrefix != "" && !ValidID(params.NodeIdPrefix) {
			p.Addf(FieldNodeID, "The node id prefix %s.", idRule)
		}
	}
	p.checkNode(nodeSpec.Node)
}

func (p *Problems) checkTier(spec *Spec, now time.Time) {
	model := spec.ProvisioningModel
	spot := spec.Spot != nil || model == "SPOT"
	firm := spec.Guaranteed != nil || spec.ReservationName != "" || model == "RESERVATION_BOUND"
	if countTrue(spot, firm, spec.BestEffort != nil, model == "FLEX_START") > 1 || spot && model == "STANDARD" {
		p.Addf(FieldTier, "The spec asks for more than one tier.")
	} else if TierOf(spec, V2Alpha1) == UnknownTier {
		p.Addf(FieldTier, "The provisioning model is STANDARD, SPOT, RESERVATION_BOUND or FLEX_START.")
	}
	if name := spec.ReservationName; name != "" && !strings.Contains(name, "/reservations/") {
		p.Addf(FieldReservation, "A reservation's full name is projects/P/locations/Z/reservations/NAME.")
	}
	if spec.Guaranteed != nil {
		p.checkDuration(FieldMinDuration, spec.Guaranteed.MinDuration)
	}
	run := spec.RunDuration
	if run == nil {
		run = &tpu.RunDuration{}
	}
	p.checkDuration(FieldRunTime, run.MaxRunDuration)
	p.checkTime(FieldRunTime, run.TerminationTime)
	switch end := ReadTime(run.TerminationTime); {
	case run.MaxRunDuration != "" && run.TerminationTime != "":
		p.Addf(FieldRunTime, "Give a run time or an end time, not both.")
	case model == "FLEX_START" && run.MaxRunDuration+run.TerminationTime == "":
		p.Addf(FieldRunTime, "Flex-start needs a run time, of up to 7 days.")
	case model == "FLEX_START" && ReadDuration(run.MaxRunDuration) > MaxFlexRun:
		p.Addf(FieldRunTime, "Flex-start runs for at most 7 days.")
	case !end.IsZero() && !end.After(now):
		p.Addf(FieldRunTime, "The end time, %s, has passed.", UTCText(end))
	}
}

func (p *Problems) checkWindow(policy *tpu.QueueingPolicy, now time.Time) {
	if policy == nil {
		return
	}
	if countTrue(policy.ValidAfterDuration != "", policy.ValidAfterTime != "", policy.ValidUntilDuration != "",
		policy.ValidUntilTime != "", policy.ValidInterval != nil) > 1 {
		p.Addf(FieldDeadline, "A queueing policy takes one of its five forms. For both bounds, use validInterval.")
	}
	p.checkDuration(FieldStartAfter, policy.ValidAfterDuration)
	p.checkTime(FieldStartAfter, policy.ValidAfterTime)
	p.checkDuration(FieldDeadline, policy.ValidUntilDuration)
	p.checkTime(FieldDeadline, policy.ValidUntilTime)
	if policy.ValidInterval != nil {
		p.checkTime(FieldStartAfter, policy.ValidInterval.StartTime)
		p.checkTime(FieldDeadline, policy.ValidInterval.EndTime)
	}
	switch after, until := Window(policy, now); {
	case until.IsZero() || policy.ValidUntilDuration != "":
	case !until.After(now):
		p.Addf(FieldDeadline, "The deadline, %s, has passed.", UTCText(until))
	case !until.After(after):
		p.Addf(FieldDeadline, "The deadline must come after the earliest start.")
	}
}

func (p *Problems) checkDuration(field Field, text string) {
	if text == "" {
		return
	}
	if d, err := time.ParseDuration(text); err != nil || strings.ContainsAny(text, "hmnuµ") {
		p.Addf(field, "In a spec a duration is a number of seconds, such as 3600s, not %q.", text)
	} else if d <= 0 {
		p.Addf(field, "The duration must be more than zero.")
	}
}

func (p *Problems) checkTime(field Field, text string) {
	if text != "" && ReadTime(text).IsZero() {
		p.Addf(field, "In a spec a time is written as 2031-05-02T17:00:00Z, not %q.", text)
	}
}

// UTCText is a time as people read it, and as ParseTime reads it back.
func UTCText(t time.Time) string {
	return strings.TrimSuffix(t.UTC().Format("2006-01-02 15:04:05.999999999"), ":00") + " UTC"
}

func countTrue(conditions ...bool) (n int) {
	for _, condition := range conditions {
		if condition {
			n++
		}
	}
	return n
}
