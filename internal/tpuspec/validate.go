package tpuspec

import (
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	idRule     = "may hold only letters, digits and - _ . ~ + %"
	MaxFlexRun = 7 * text.Day
)

// Validate holds a spec to the rules that Google documents. What only Google can know,
// such as which zone has which type, is left to Google.
func Validate(target fleet.Name, spec *Spec, api API, now time.Time) fleet.Problems {
	var p checker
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
	return p.Limited()
}

type checker struct{ fleet.Problems }

func (p *checker) checkTarget(target fleet.Name) {
	if !fleet.ValidProject(target.Project) {
		p.Addf(fleet.FieldProject, "Choose a project.")
	}
	if target.Zone == "" {
		p.Addf(fleet.FieldZone, "Choose a zone.")
	} else if !fleet.ValidZone(target.Zone) {
		p.Addf(fleet.FieldZone, "%q is not a zone, such as us-east5-a.", target.Zone)
	}
	if target.ID == "" {
		p.Addf(fleet.FieldID, "Give the request an id.")
	} else if !fleet.ValidID(target.ID) {
		p.Addf(fleet.FieldID, "The id %s, up to 255 in all.", idRule)
	}
	if !target.IsRequest() {
		p.Addf("", "Only queued resources can be created.")
	}
}

func (p *checker) checkNodeSpec(nodeSpec *tpu.NodeSpec, siblings int) {
	if nodeSpec.NodeId != "" && !fleet.ValidID(nodeSpec.NodeId) {
		p.Addf(fleet.FieldNodeID, "The node id %s.", idRule)
	}
	if siblings > 1 && nodeSpec.NodeId == "" {
		p.Addf(fleet.FieldNodeID, "With several nodeSpecs, each needs its own nodeId. A multislice is sent as one nodeSpec with multiNodeParams.")
	}
	if nodeSpec.Node == nil {
		p.Addf("", "A nodeSpec has no node.")
		return
	}
	if params := nodeSpec.MultiNodeParams; params != nil {
		if params.NodeCount < 2 || params.NodeCount > MaxSlices {
			p.Addf(fleet.FieldSlices, "A multislice has from 2 to %d slices.", MaxSlices)
		}
		if family, known := fleet.FindFamily(ShapeOfNode(nodeSpec.Node).Family); known && !family.Multislice {
			p.Addf(fleet.FieldSlices, "Multislice needs v4 or newer, and this is %s.", family.Name)
		}
		if nodeSpec.NodeId != "" {
			p.Addf(fleet.FieldNodeID, "A multislice takes a node id prefix, not a node id.")
		}
		if params.NodeIdPrefix != "" && !fleet.ValidID(params.NodeIdPrefix) {
			p.Addf(fleet.FieldNodeID, "The node id prefix %s.", idRule)
		}
	}
	p.checkNode(nodeSpec.Node)
}

func (p *checker) checkTier(spec *Spec, now time.Time) {
	model := spec.ProvisioningModel
	spot := spec.Spot != nil || model == "SPOT"
	reservedOrGuaranteed := spec.Guaranteed != nil || spec.ReservationName != "" || model == "RESERVATION_BOUND"
	if fleet.CountTrue(spot, reservedOrGuaranteed, spec.BestEffort != nil, model == "FLEX_START") > 1 || spot && model == "STANDARD" {
		p.Addf(fleet.FieldTier, "The spec asks for more than one tier.")
	} else if TierOf(spec, V2Alpha1) == fleet.UnknownTier {
		p.Addf(fleet.FieldTier, "The provisioning model is STANDARD, SPOT, RESERVATION_BOUND or FLEX_START.")
	}
	if name := spec.ReservationName; name != "" && !strings.Contains(name, "/reservations/") {
		p.Addf(fleet.FieldReservation, "A reservation's full name is projects/P/locations/Z/reservations/NAME.")
	}
	if spec.Guaranteed != nil {
		p.checkDuration(fleet.FieldMinDuration, spec.Guaranteed.MinDuration)
	}
	run := spec.RunDuration
	if run == nil {
		run = &tpu.RunDuration{}
	}
	p.checkDuration(fleet.FieldRunTime, run.MaxRunDuration)
	p.checkTime(fleet.FieldRunTime, run.TerminationTime)
	switch end := text.ReadTime(run.TerminationTime); {
	case run.MaxRunDuration != "" && run.TerminationTime != "":
		p.Addf(fleet.FieldRunTime, "Give a run time or an end time, not both.")
	case model == "FLEX_START" && run.MaxRunDuration+run.TerminationTime == "":
		p.Addf(fleet.FieldRunTime, "Flex-start needs a run time, of up to 7 days.")
	case model == "FLEX_START" && text.ReadDuration(run.MaxRunDuration) > MaxFlexRun:
		p.Addf(fleet.FieldRunTime, "Flex-start runs for at most 7 days.")
	case !end.IsZero() && !end.After(now):
		p.Addf(fleet.FieldRunTime, "The end time, %s, has passed.", text.UTCText(end))
	}
}

func (p *checker) checkWindow(policy *tpu.QueueingPolicy, now time.Time) {
	if policy == nil {
		return
	}
	if fleet.CountTrue(policy.ValidAfterDuration != "", policy.ValidAfterTime != "", policy.ValidUntilDuration != "",
		policy.ValidUntilTime != "", policy.ValidInterval != nil) > 1 {
		p.Addf(fleet.FieldDeadline, "A queueing policy takes one of its five forms. For both bounds, use validInterval.")
	}
	p.checkDuration(fleet.FieldStartAfter, policy.ValidAfterDuration)
	p.checkTime(fleet.FieldStartAfter, policy.ValidAfterTime)
	p.checkDuration(fleet.FieldDeadline, policy.ValidUntilDuration)
	p.checkTime(fleet.FieldDeadline, policy.ValidUntilTime)
	if policy.ValidInterval != nil {
		p.checkTime(fleet.FieldStartAfter, policy.ValidInterval.StartTime)
		p.checkTime(fleet.FieldDeadline, policy.ValidInterval.EndTime)
	}
	switch after, until := Window(policy, now); {
	case until.IsZero() || policy.ValidUntilDuration != "":
	case !until.After(now):
		p.Addf(fleet.FieldDeadline, "The deadline, %s, has passed.", text.UTCText(until))
	case !until.After(after):
		p.Addf(fleet.FieldDeadline, "The deadline must come after the earliest start.")
	}
}

func (p *checker) checkDuration(field fleet.Field, text string) {
	if text == "" {
		return
	}
	if d, err := time.ParseDuration(text); err != nil || strings.ContainsAny(text, "hmnuµ") {
		p.Addf(field, "In a spec a duration is a number of seconds, such as 3600s, not %q.", text)
	} else if d <= 0 {
		p.Addf(field, "The duration must be more than zero.")
	}
}

func (p *checker) checkTime(field fleet.Field, value string) {
	if value != "" && text.ReadTime(value).IsZero() {
		p.Addf(field, "In a spec a time is written as 2031-05-02T17:00:00Z, not %q.", value)
	}
}
