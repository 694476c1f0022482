package tpuspec

import (
	"cmp"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

// Specs implements actions.Specs, which takes each spec as JSON.
type Specs struct{ API API }

// Summarise is what the rest of tpuboard needs to know of a spec.
func Summarise(target fleet.Name, spec *Spec) fleet.SpecSummary {
	summary := fleet.SpecSummary{Shape: ShapeOf(spec), Tier: TierOf(spec, V2Alpha1), Calendar: IsCalendar(spec), Labels: FirstNode(spec).Labels}
	_, summary.FixedDeadline = Window(spec.QueueingPolicy, time.Time{})
	for _, id := range NodeIDs(target.ID, spec) {
		summary.Members = append(summary.Members, target.Sibling(fleet.Nodes, id))
	}
	for _, nodeSpec := range NodeSpecs(spec) {
		account := cmp.Or(cmp.Or(nodeSpec.Node, &tpu.Node{}).ServiceAccount, &tpu.ServiceAccount{})
		summary.Accounts = append(summary.Accounts, account.Email)
	}
	for _, network := range Networks(FirstNode(spec)) {
		summary.ExternalIPs += fleet.CountTrue(network.EnableExternalIps) * summary.Shape.Workers
	}
	return summary
}

func (s Specs) Check(target fleet.Name, raw fleet.RawSpec, now time.Time) (fleet.SpecSummary, fleet.Problems) {
	spec, err := Read(raw)
	if err != nil {
		return fleet.SpecSummary{}, fleet.Problems{{Message: err.Error()}}
	}
	return Summarise(target, spec), Validate(target, spec, s.API, now)
}

func (Specs) Inputs(raw fleet.RawSpec) (fleet.RawSpec, error) { return edited(raw, Inputs) }

func (Specs) WithoutDeadline(raw fleet.RawSpec, now time.Time) (fleet.RawSpec, error) {
	return edited(raw, func(spec *Spec) { dropFixedDeadline(spec, now) })
}

func edited(raw fleet.RawSpec, edit func(*Spec)) (fleet.RawSpec, error) {
	spec, err := Read(raw)
	if err != nil {
		return nil, err
	}
	edit(spec)
	return Raw(spec), nil
}

func (s Specs) Copy(name fleet.Name, from fleet.SpecSources) (fleet.Copy, error) {
	own, err := NewCopy(name, from)
	if s.API == V2 && (from.Origin == fleet.SpecEarly || from.Origin == fleet.SpecLate) {
		own.Gaps = append(own.Gaps, "API v2 does not show a boot disk's size or image, autocheckpoint or a run time. If it had any, the copy lacks them.")
	}
	return own, err
}

func (Specs) SameMachines(a, b fleet.RawSpec) bool {
	first, errA := Read(a)
	second, errB := Read(b)
	return errA == nil && errB == nil && Equivalent(&Spec{Tpu: first.Tpu}, &Spec{Tpu: second.Tpu})
}
