package apireport

import (
	"fmt"
	"slices"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

func missingLabels(s *sample, t *tally) {
	missingFromSpec(s, t, func(n *alpha.Node) bool { return len(n.Labels) > 0 })
}

func missingMetadata(s *sample, t *tally) {
	missingFromSpec(s, t, func(n *alpha.Node) bool { return len(n.Metadata) > 0 })
}

func missingFromSpec(s *sample, t *tally, has func(*alpha.Node) bool) {
	for _, r := range s.requests {
		if r.facts.State != fleet.Provisioning && slices.ContainsFunc(r.nodes, func(n *node) bool { return has(&n.Node) }) {
			t.count(!has(fleet.FirstNode(r.Spec)))
		}
	}
}

func getSaysMore(s *sample, t *tally) {
	for _, r := range s.requests {
		if r.got != nil {
			listed, got := fleet.FirstNode(r.Spec), fleet.FirstNode(r.got)
			t.count(len(got.Labels) > len(listed.Labels) || len(got.Metadata) > len(listed.Metadata))
		}
	}
}

func workloadTypeEchoed(s *sample, t *tally) {
	for _, r := range s.requests {
		if r.facts.Shape.Slices > 1 && s.api != fleet.V2 {
			t.count(slices.ContainsFunc(fleet.NodeSpecs(r.Spec), func(spec *alpha.NodeSpec) bool {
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
		for _, spec := range fleet.NodeSpecs(r.Spec) {
			forms = append(forms, thoseSet(map[string]bool{"nodeId": spec.NodeId != "", "parameters": spec.MultiNodeParams != nil})...)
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
		t.countWords(thoseSet(map[string]bool{
			"validUntilDuration": p.ValidUntilDuration != "", "validUntilTime": p.ValidUntilTime != "",
			"validAfterDuration": p.ValidAfterDuration != "", "validAfterTime": p.ValidAfterTime != "", "validInterval": p.ValidInterval != nil,
		})...)
	}
}

func thoseSet(fields map[string]bool) (names []string) {
	for name, set := range fields {
		if set {
			names = append(names, name)
		}
	}
	return names
}

func requestNetworks(s *sample, t *tally) {
	for _, r := range s.requests {
		countNetworks(fleet.FirstNode(r.Spec), t)
	}
}

func bothAccelerators(s *sample, t *tally) {
	for _, r := range s.requests {
		n := fleet.FirstNode(r.Spec)
		t.count(n.AcceleratorType != "" && n.AcceleratorConfig != nil)
	}
}

func lingeringNodes(s *sample, t *tally) {
	for _, r := range s.inState(fleet.Suspended) {
		var states []string
		for _, n := range r.nodes {
			states = append(states, printable(n.State, enumWord))
		}
		t.countWords(states...)
	}
}

func preemptedWhileActive(s *sample, t *tally) {
	for _, r := range s.inState(fleet.Active) {
		t.count(slices.ContainsFunc(r.nodes, func(n *node) bool { return n.facts.State == fleet.Preempted || n.facts.State == fleet.Terminated }))
	}
}

func tooFewNodes(s *sample, t *tally) {
	for _, r := range s.inState(fleet.Active) {
		t.count(len(r.nodes) < r.facts.Shape.Slices)
	}
}

func hiddenNodes(s *sample, t *tally) {
	for _, r := range s.inState(fleet.Provisioning) {
		t.count(len(r.nodes) == 0)
	}
}

func initiators(s *sample, t *tally) {
	for _, r := range s.requests {
		switch {
		case r.facts.State != fleet.Suspending && r.facts.State != fleet.Suspended:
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
		case r.facts.State != fleet.Failed:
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
