package apireport

import (
	"fmt"
	"slices"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

func missingLabels(s *sample, t *tally) {
	missingFromSpec(s, t, func(n *alpha.Node) bool { return len(n.Labels) > 0 })
}

func missingMetadata(s *sample, t *tally) {
	missingFromSpec(s, t, func(n *alpha.Node) bool { return len(n.Metadata) > 0 })
}

func missingFromSpec(s *sample, t *tally, has func(*alpha.Node) bool) {
	for _, r := range s.requests {
		if r.facts.State.Word != "PROVISIONING" && slices.ContainsFunc(r.nodes, func(n *node) bool { return has(&n.Node) }) {
			t.count(!has(tpuspec.FirstNode(r.Spec)))
		}
	}
}

func getSaysMore(s *sample, t *tally) {
	for _, r := range s.requests {
		if r.got != nil {
			listed, got := tpuspec.FirstNode(r.Spec), tpuspec.FirstNode(r.got)
			t.count(len(got.Labels) > len(listed.Labels) || len(got.Metadata) > len(listed.Metadata))
		}
	}
}

func workloadTypeEchoed(s *sample, t *tally) {
	for _, r := range s.requests {
		if r.facts.Shape.Slices > 1 && s.api != tpuspec.V2 {
			t.count(slices.ContainsFunc(tpuspec.NodeSpecs(r.Spec), func(spec *alpha.NodeSpec) bool {
				return spec.MultiNodeParams != nil && spec.MultiNodeParams.WorkloadType != ""
			}))
		}
	}
}

func multisliceEcho(s *sample, t *tally) {
	for _, r := range s.requests {
		if r.facts.Shape.Slices < 2 {
			continue
		}
		var forms []string
		for _, spec := range tpuspec.NodeSpecs(r.Spec) {
			forms = append(forms, namesOfSetFields(map[string]bool{"nodeId": spec.NodeId != "", "parameters": spec.MultiNodeParams != nil})...)
		}
		t.countWords(forms...)
	}
}

func deadlineForms(s *sample, t *tally) {
	for _, r := range s.requests {
		var p alpha.QueueingPolicy
		if r.QueueingPolicy != nil {
			p = *r.QueueingPolicy
		}
		t.countWords(namesOfSetFields(map[string]bool{
			"validUntilDuration": p.ValidUntilDuration != "", "validUntilTime": p.ValidUntilTime != "",
			"validAfterDuration": p.ValidAfterDuration != "", "validAfterTime": p.ValidAfterTime != "", "validInterval": p.ValidInterval != nil,
		})...)
	}
}

func namesOfSetFields(fields map[string]bool) (names []string) {
	for name, set := range fields {
		if set {
			names = append(names, name)
		}
	}
	return names
}

func requestNetworks(s *sample, t *tally) {
	for _, r := range s.requests {
		countNetworks(tpuspec.FirstNode(r.Spec), t)
	}
}

func bothAccelerators(s *sample, t *tally) {
	for _, r := range s.requests {
		n := tpuspec.FirstNode(r.Spec)
		t.count(n.AcceleratorType != "" && n.AcceleratorConfig != nil)
	}
}

func lingeringNodes(s *sample, t *tally) {
	for _, r := range s.inState("SUSPENDED") {
		var states []string
		for _, n := range r.nodes {
			states = append(states, printable(n.State, enumWord))
		}
		t.countWords(states...)
	}
}

func preemptedWhileActive(s *sample, t *tally) {
	for _, r := range s.inState("ACTIVE") {
		t.count(slices.ContainsFunc(r.nodes, func(n *node) bool { return n.facts.State.Word == "PREEMPTED" || n.facts.State.Word == "TERMINATED" }))
	}
}

func tooFewNodes(s *sample, t *tally) {
	for _, r := range s.inState("ACTIVE") {
		t.count(len(r.nodes) < r.facts.Shape.Slices)
	}
}

func hiddenNodes(s *sample, t *tally) {
	for _, r := range s.inState("PROVISIONING") {
		t.count(len(r.nodes) == 0)
	}
}

func initiators(s *sample, t *tally) {
	for _, r := range s.requests {
		switch {
		case r.facts.State.Word != "SUSPENDING" && r.facts.State.Word != "SUSPENDED":
		case r.facts.Request.Initiator == "":
			t.countWords()
		default:
			t.countWords(printable(r.facts.Request.Initiator, enumWord))
		}
	}
}

func requestFailures(s *sample, t *tally) {
	for _, r := range s.requests {
		switch {
		case r.facts.State.Word != "FAILED":
		case r.facts.Request.Failure == nil:
			t.countWords()
		default:
			t.countWords(codeAndClass(r.State.FailedData.Error, r.facts.Request.Failure))
		}
	}
}

func codeAndClass(status *alpha.Status, failure *fleet.Error) string {
	return fmt.Sprintf("code %d classed as %s", status.Code, classOf(failure))
}
