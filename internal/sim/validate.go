package sim

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	maxFlexRun = 7 * 24 * time.Hour
	maxSlices  = 256 // Google publishes no limit; this one keeps a typo from filling memory.
)

var idPattern = regexp.MustCompile(`^[A-Za-z0-9_.~+%-]+$`)

// readRequest turns the body of a create into a request that is not yet registered.
func (s *Sim) readRequest(c *call) (*request, *Status) {
	w, refusal := decode[wireRequest](c, "queued_resource")
	if refusal != nil {
		return nil, refusal
	}
	if len(w.TPU.NodeSpec) != 1 {
		return nil, badRequest(fmt.Sprintf("Exactly one node spec is required, got %d.", len(w.TPU.NodeSpec)))
	}
	spec := &w.TPU.NodeSpec[0]
	sh, refusal := s.checkNode(c, &spec.Node)
	if refusal != nil {
		return nil, refusal
	}
	for _, problem := range []string{specProblem(c.site, spec, sh), tierProblem(&w), policyProblem(orZero(w.QueueingPolicy))} {
		if problem != "" {
			return nil, badRequest(problem)
		}
	}
	return newRequest(c.site, c.id, w, sh), nil
}

func specProblem(st *site, spec *wireSpec, sh shape) string {
	params := spec.multislice()
	for _, id := range []string{spec.NodeID, orZero(params).NodeIDPrefix} {
		if id != "" && !idPattern.MatchString(id) {
			return idProblem(id)
		}
	}
	switch {
	case spec.Parent != st.location() && spec.Parent != st.numberedLocation():
		return fmt.Sprintf("The node spec's parent %q must be %q.", spec.Parent, st.location())
	case params != nil && (params.NodeCount < 2 || params.NodeCount > maxSlices):
		return fmt.Sprintf("The node count must be between 2 and %d, got %d.", maxSlices, params.NodeCount)
	case params != nil && sh.family.legacy():
		return fmt.Sprintf("Multislice is not supported for accelerator type %q.", sh.name)
	}
	return ""
}

func idProblem(id string) string { return fmt.Sprintf("The id %q must match %s.", id, idPattern) }

func tierProblem(w *wireRequest) string {
	run, model := orZero(w.RunDuration), w.ProvisioningModel
	switch limit := run.MaxRunDuration.Duration; {
	case w.Spot != nil && model != "" && model != "SPOT":
		return model + " provisioning model is incompatible with spot requests"
	case w.tier().quotaPool() == poolPreemptible && (w.ReservationName != "" || w.Guaranteed != nil):
		return fmt.Sprintf("A %s request cannot be guaranteed or use a reservation.", w.tier())
	case limit < 0 || orZero(w.Guaranteed).MinDuration.Duration < 0:
		return "A duration must not be negative."
	case w.tier() == tierFlexStart && (limit > maxFlexRun || (limit == 0 && run.TerminationTime.IsZero())):
		return "FLEX_START provisioning model requires a max run duration of at most 7 days."
	}
	return ""
}

func policyProblem(p wirePolicy) string {
	if p.ValidAfterDuration.Duration < 0 || p.ValidUntilDuration.Duration < 0 {
		return "A duration must not be negative."
	}
	if i := orZero(p.ValidInterval); !i.EndTime.IsZero() && i.EndTime.Before(i.StartTime.Time) {
		return "The valid interval must not end before it starts."
	}
	return ""
}

// checkNode validates what both kinds of create have in common.
func (s *Sim) checkNode(c *call, w *wireNode) (shape, *Status) {
	if !idPattern.MatchString(c.id) {
		return shape{}, badRequest(idProblem(c.id))
	}
	if problem := nodeProblem(w); problem != "" {
		return shape{}, badRequest(problem)
	}
	for _, key := range slices.Sorted(maps.Keys(w.Labels)) {
		if problem := labelProblem(key, w.Labels[key]); problem != "" {
			return shape{}, &Status{Code: codeInvalid, Message: "resource labels are invalid: " + problem}
		}
	}
	wanted := w.AcceleratorType
	sh, ok := s.shapes.byName(wanted)
	if config := w.AcceleratorConfig; config != nil {
		sh, ok = s.shapes.byConfig(*config)
		if ok && wanted != "" && wanted != sh.name {
			return shape{}, badRequest("The accelerator type and the accelerator config disagree.")
		}
		wanted = config.Type + "-" + config.Topology
	}
	if !ok || !s.offers(c.site.zone, sh.family.name) {
		return shape{}, badRequest(fmt.Sprintf("The requested accelerator configuration for accelerator type, %[1]q, could not be found "+
			"in the zonal accelerator configurations for %[2]q.; the accelerator %[1]s was not found in zone %[2]s", wanted, c.zone))
	}
	return sh, nil
}

func nodeProblem(w *wireNode) string {
	switch c := orZero(w.SchedulingConfig); {
	case w.RuntimeVersion == "":
		return "A runtime version is required."
	case w.AcceleratorType == "" && w.AcceleratorConfig == nil:
		return "An accelerator type or an accelerator config is required."
	case w.NetworkConfig != nil && len(w.NetworkConfigs) > 0:
		return "Only one of network_config and network_configs may be set."
	case utf8.RuneCountInString(w.Description) > 512:
		return "The description must be at most 512 characters."
	case len(w.Labels) > 64:
		return "At most 64 labels are allowed."
	case c.Spot && c.Preemptible, c.Spot && c.Reserved, c.Preemptible && c.Reserved:
		return "At most one of spot, preemptible and reserved may be set."
	}
	return ""
}

func labelProblem(key, value string) string {
	letter := func(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Lo) }
	illegal := func(r rune) bool { return !letter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	k, v := []rune(key), []rune(value)
	if len(k) == 0 || len(k) > 63 || !letter(k[0]) || slices.ContainsFunc(k, illegal) {
		return fmt.Sprintf("key %q must start with a lowercase letter and have at most 63 lowercase letters, digits, '_' and '-'", key)
	}
	if i := slices.IndexFunc(v, illegal); i >= 0 {
		return fmt.Sprintf("value %q contains invalid character %q at index %d for key %q", value, v[i], i, key)
	}
	if len(v) > 63 {
		return fmt.Sprintf("value %q is longer than 63 characters for key %q", value, key)
	}
	return ""
}
