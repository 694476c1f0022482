package form

import (
	"maps"
	"slices"
	"strings"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// ComputeSpec builds a spec from the fields that can be parsed, and reports those that cannot. computespec.Validate checks the result.
func (d Draft) ComputeSpec() (*computespec.Spec, fleet.Problems) {
	b := &builder{Draft: d.WithoutUnsent()}
	spec := &computespec.Spec{
		AcceleratorType: b.size(), Topology: b.topology(), Tier: fleet.Tier(b.Text(fleet.FieldTier)), Reservation: b.Lower(fleet.FieldReservation),
		RunFor: b.length(fleet.FieldRunTime), WaitFor: b.length(fleet.FieldDeadline),
		Image: b.Text(fleet.FieldBootImage), DiskGB: int(b.bootSize()),
		Network: b.Text(fleet.FieldNetwork), Subnetwork: b.Text(fleet.FieldSubnetwork), ExternalIPs: new(b.Ticked(fleet.FieldExternalIPs)),
		ServiceAccount: b.Text(fleet.FieldAccount), Scopes: words(b.Text(fleet.FieldScopes)), Tags: words(b.Lower(fleet.FieldTags)),
		Labels: b.labels(), Metadata: b.metadata(),
	}
	spec.Tidy()
	if family, shape := b.Lower(fleet.FieldFamily), fleet.ShapeOfType(spec.AcceleratorType); family != "" && shape.Known() && family != shape.Family {
		b.problems.Addf(fleet.FieldFamily, "A %s is not of the generation %s. Leave the generation to the accelerator type.", shape.Type, family)
	}
	return spec, b.problems
}

// length reads a field that, for a queued resource, may also hold a time.
func (b *builder) length(field fleet.Field) string {
	typed := strings.TrimPrefix(b.Lower(field), "in ")
	if !isDuration(typed) {
		b.problems.Addf(field, "Compute Engine needs a duration here, such as 90m, and not a time.")
		return ""
	}
	return typed
}

// FillCompute writes a spec into a form, which can hold all of it.
func FillCompute(target fleet.Name, spec *computespec.Spec) Draft {
	metadata := maps.Clone(spec.Metadata)
	d := Draft{
		FieldAPI: string(fleet.ComputeSource), fleet.FieldProject: target.Project, fleet.FieldZone: target.Zone, fleet.FieldID: target.ID, fleet.FieldSlices: "1",
		fleet.FieldType: spec.AcceleratorType, fleet.FieldTopology: spec.Topology, fleet.FieldTier: string(spec.Tier), fleet.FieldReservation: spec.Reservation,
		fleet.FieldRunTime: lengthText(spec.RunFor), fleet.FieldDeadline: lengthText(spec.WaitFor),
		fleet.FieldBootImage: spec.Image, fleet.FieldBootSize: numberText(int64(spec.DiskGB)),
		fleet.FieldNetwork: spec.Network, fleet.FieldSubnetwork: spec.Subnetwork, fleet.FieldTags: strings.Join(spec.Tags, ", "),
		fleet.FieldAccount: spec.ServiceAccount, fleet.FieldScopes: strings.Join(spec.Scopes, "\n"), fleet.FieldLabels: pairLines(spec.Labels),
	}
	// A text area would change a script's carriage returns, and a blank one counts as none.
	if script := metadata[fleet.StartupScriptKey]; strings.TrimSpace(script) != "" && !strings.ContainsAny(script, "\r\x00") {
		d[fleet.FieldStartup] = script
		delete(metadata, fleet.StartupScriptKey)
	}
	d[fleet.FieldMetadata] = pairLines(metadata)
	d.tick(fleet.FieldExternalIPs, spec.HasExternalIPs())
	d.tick(FieldTwoVMs, target.Collection == fleet.Groups && d.splits())
	d.CarryUnsent()
	return d
}

// lengthText returns what it cannot parse unchanged, so that the form shows it and reports the problem.
func lengthText(duration string) string {
	if d, err := text.ParseDuration(duration); err == nil && d > 0 {
		return text.ExactDuration(d)
	}
	return duration
}

// ComputeWarnings are doubts about a spec that do not stop it from being sent. The catalogue is the zone's.
func ComputeWarnings(target fleet.Name, spec *computespec.Spec, catalogue fleet.Catalogue) (warnings fleet.Problems) {
	family, creatable := computespec.FindFamily(fleet.ShapeOfType(spec.AcceleratorType).Family)
	if !creatable || !fleet.ValidZone(target.Zone) {
		return nil
	}
	if !HasFamily(catalogue.Types, family.Name) {
		warnings.Addf(fleet.FieldZone, "Compute Engine does not list %s in %s. Google documents it in %s.", family.Name, target.Zone, strings.Join(family.Zones, ", "))
	}
	if family.Name == "tpu7x" && spec.Tier != fleet.OnDemand && spec.Tier != fleet.Reserved && spec.Tier != "" {
		warnings.Addf(fleet.FieldTier, "Google sells %s tpu7x only to projects that it has allowed to use it.", spec.Tier)
	}
	seen := slices.ContainsFunc(catalogue.Reservations, func(r fleet.Reservation) bool { return r.ID == spec.Reservation })
	if own := spec.Reservation != "" && !strings.Contains(spec.Reservation, "/"); own && !seen && !catalogue.ReservationsReadAt.IsZero() {
		warnings.Addf(fleet.FieldReservation, "tpuboard has not seen a reservation %s in %s.", spec.Reservation, target.Zone)
	}
	return warnings
}
