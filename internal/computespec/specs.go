package computespec

import (
	"bytes"
	"time"

	"tpuboard/internal/fleet"
)

// Specs implements actions.Specs, which takes each spec as JSON.
type Specs struct{}

// Summarise is what the rest of tpuboard needs to know of a spec. It names no members, as Google chooses the names of a slice's VMs.
func Summarise(target fleet.Name, spec *Spec) fleet.SpecSummary {
	summary := fleet.SpecSummary{Shape: fleet.ShapeOfType(spec.AcceleratorType), Tier: spec.Tier, Calendar: spec.Tier == fleet.Reserved, Labels: spec.Labels}
	if layout, problems := LayoutOf(target.Collection, spec); problems == nil {
		summary.Shape = layout.Shape()
	}
	if spec.ServiceAccount != NoAccount {
		summary.Accounts = []string{spec.ServiceAccount}
	}
	if spec.HasExternalIPs() {
		summary.ExternalIPs = summary.Shape.Workers
	}
	return summary
}

func (Specs) Check(target fleet.Name, raw fleet.RawSpec, _ time.Time) (fleet.SpecSummary, fleet.Problems) {
	spec, err := Parse(raw)
	if err != nil {
		return fleet.SpecSummary{}, fleet.Problems{{Message: err.Error()}}
	}
	return Summarise(target, spec), Validate(target, spec)
}

func (Specs) Inputs(raw fleet.RawSpec) (fleet.RawSpec, error) {
	spec, err := Parse(raw)
	if err != nil {
		return nil, err
	}
	return spec.Raw(), nil
}

func (Specs) Copy(name fleet.Name, from fleet.SpecSources) (fleet.Copy, error) {
	if from.Origin != fleet.SpecSent && from.Origin != fleet.SpecGiven {
		return copyOfDocuments(name, from)
	}
	spec, err := Parse(from.Spec)
	if err != nil {
		return fleet.Copy{}, err
	}
	return fleet.Copy{Spec: spec.Raw(), Sent: from.Origin == fleet.SpecSent, Gaps: laterChanges(spec, from.Latest)}, nil
}

func (Specs) SameMachines(a, b fleet.RawSpec) bool {
	var machines [2][]byte
	for i, raw := range []fleet.RawSpec{a, b} {
		spec, err := Parse(raw)
		if err != nil {
			return false
		}
		spec.Tier, spec.Reservation, spec.RunFor, spec.WaitFor, spec.ExternalIPs = "", "", "", "", new(spec.HasExternalIPs())
		machines[i] = spec.Raw()
	}
	return bytes.Equal(machines[0], machines[1])
}

// WithoutDeadline changes nothing, as a spec's times are all durations.
func (Specs) WithoutDeadline(raw fleet.RawSpec, _ time.Time) (fleet.RawSpec, error) { return raw, nil }

// ForRace changes nothing, as Compute Engine takes no deadline. The autopilot ends the wait.
func (Specs) ForRace(race fleet.Race, target fleet.Name, _ time.Time) (fleet.RawSpec, fleet.Problems) {
	return race.Option(target).Spec, nil
}
