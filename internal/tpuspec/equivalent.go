package tpuspec

import (
	"cmp"
	"slices"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/text"
)

// Equivalent reports whether two specs ask for the same thing, however each is spelt.
func Equivalent(a, b *Spec) bool {
	first, errA := Canonical(a)
	second, errB := Canonical(b)
	return errA == nil && errB == nil && sameJSON(first, second)
}

// Canonical returns a copy without outputs, defaults or empty parts, and with one spelling for each tier and time.
// It knows the request's own project only from the spec's name and parents.
func Canonical(original *Spec) (*Spec, error) { return canonical(original, projectsOf(original)) }

// CanonicalIn is Canonical for a spec that is meant for the given project.
func CanonicalIn(project string, original *Spec) (*Spec, error) {
	return canonical(original, []string{project})
}

func canonical(original *Spec, ownProjects []string) (*Spec, error) {
	spec, err := Clone(original)
	if err != nil {
		return nil, err
	}
	Inputs(spec)
	if spec.ProvisioningModel == "SPOT" {
		spec.ProvisioningModel, spec.Spot = "", &tpu.Spot{}
	} else if isStandardModel(spec.ProvisioningModel) {
		spec.ProvisioningModel = ""
	}
	canonicalReservation(spec, ownProjects)
	if spec.Guaranteed != nil {
		respellDuration(&spec.Guaranteed.MinDuration)
	}
	if run := spec.RunDuration; run != nil {
		respellDuration(&run.MaxRunDuration)
		respellTime(&run.TerminationTime)
	}
	canonicalPolicy(spec.QueueingPolicy)
	dropEmpty(&spec.RunDuration)
	dropEmpty(&spec.QueueingPolicy)
	for _, nodeSpec := range NodeSpecs(spec) {
		if nodeSpec.Node != nil {
			canonicalNode(nodeSpec.Node)
		}
	}
	return spec, nil
}

// canonicalReservation spells "any of our own" as guaranteed.reserved, and "any of another host's" as its name alone.
func canonicalReservation(spec *Spec, ownProjects []string) {
	switch reservation := ParseReservation(spec.ReservationName); {
	case slices.ContainsFunc(ownProjects, reservation.AnyOf):
		spec.ReservationName, spec.Guaranteed = "", cmp.Or(spec.Guaranteed, &tpu.Guaranteed{})
		spec.Guaranteed.Reserved = true
	case reservation.Any() && spec.Guaranteed != nil:
		spec.Guaranteed.Reserved = false
		dropEmpty(&spec.Guaranteed)
	}
}

func canonicalPolicy(policy *tpu.QueueingPolicy) {
	if policy == nil {
		return
	}
	if interval := policy.ValidInterval; interval != nil {
		respellTime(&interval.StartTime)
		respellTime(&interval.EndTime)
		if interval.StartTime == "" || interval.EndTime == "" {
			policy.ValidAfterTime, policy.ValidUntilTime, policy.ValidInterval = interval.StartTime, interval.EndTime, nil
		}
	}
	respellTime(&policy.ValidAfterTime)
	respellTime(&policy.ValidUntilTime)
	respellDuration(&policy.ValidAfterDuration)
	respellDuration(&policy.ValidUntilDuration)
}

func canonicalNode(node *tpu.Node) {
	if len(node.NetworkConfigs) == 1 && node.NetworkConfig == nil {
		node.NetworkConfig, node.NetworkConfigs = node.NetworkConfigs[0], nil
	}
	if node.NetworkConfig != nil && node.NetworkConfig.Network == "default" {
		node.NetworkConfig.Network = ""
	}
	if node.BootDiskConfig != nil {
		dropEmpty(&node.BootDiskConfig.CustomerEncryptionKey)
	}
	dropEmpty(&node.NetworkConfig)
	dropEmpty(&node.BootDiskConfig)
	dropEmpty(&node.ServiceAccount)
	dropEmpty(&node.SchedulingConfig)
	dropEmpty(&node.ShieldedInstanceConfig)
}

func dropEmpty[T any](part **T) {
	if sameJSON(*part, new(T)) {
		*part = nil
	}
}

func respellTime(field *string) {
	if t := text.ReadTime(*field); !t.IsZero() {
		*field = text.GoogleTime(t)
	}
}

func respellDuration(field *string) {
	if d := text.ReadDuration(*field); d != 0 {
		*field = text.GoogleDuration(d)
	}
}
