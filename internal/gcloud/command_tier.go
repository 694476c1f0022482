package gcloud

import (
	"cmp"
	"slices"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

func (p *printer) window(spec *tpuspec.Spec) {
	policy := cmp.Or(spec.QueueingPolicy, &tpu.QueueingPolicy{})
	interval := cmp.Or(policy.ValidInterval, &tpu.Interval{})
	p.value("valid-after-duration", flagDuration(policy.ValidAfterDuration))
	p.value("valid-after-time", cmp.Or(interval.StartTime, policy.ValidAfterTime))
	p.value("valid-until-duration", flagDuration(policy.ValidUntilDuration))
	p.value("valid-until-time", cmp.Or(interval.EndTime, policy.ValidUntilTime))
	if run := spec.RunDuration; run != nil {
		p.alphaValue("max-run-duration", flagDuration(run.MaxRunDuration))
		p.omit(run.TerminationTime != "", "the end time")
	}
}

func (p *printer) reservation(target fleet.Name, name string) {
	reservation := tpuspec.ParseReservation(name)
	kind, host, _ := strings.Cut(reservation.Host, "s/")
	if name == reservation.Host+"/locations/"+target.Zone+"/reservations/-" && slices.Contains(reservationHosts(), kind) {
		p.value("reservation-host-"+kind, host)
	} else {
		p.alphaValue("reservation", name)
	}
}

func (p *printer) tier(spec *tpuspec.Spec) {
	guaranteed := cmp.Or(spec.Guaranteed, &tpu.Guaranteed{})
	spot, bestEffort := spec.Spot != nil, spec.BestEffort != nil
	reserved := guaranteed.Reserved || tpuspec.ParseReservation(spec.ReservationName).Any()
	if tpuspec.FirstNode(spec).SchedulingConfig != nil {
		// No flag sets a node's own tier. Give that tier to the request instead, or the command would ask for on-demand capacity.
		p.omit(true, "the scheduling settings of the node")
		tier := tpuspec.TierOf(spec, tpuspec.V2Alpha1)
		spot, bestEffort = tier == fleet.Spot, tier == fleet.BestEffort
		reserved = reserved || tier == fleet.Reserved && spec.ReservationName == ""
	}
	p.alpha = p.alpha || bestEffort
	p.alphaValue("provisioning-model", text.Keyword(spec.ProvisioningModel))
	p.toggle("spot", spot)
	if spot && p.alpha && spec.ProvisioningModel == "" { // alpha would add STANDARD, which Google refuses beside spot
		p.value("provisioning-model", "spot")
	}
	p.toggle("best-effort", bestEffort)
	p.toggle("reserved", reserved)
	p.toggle("guaranteed", spec.Guaranteed != nil && !reserved)
	p.value("min-duration", guaranteed.MinDuration) // gcloud sends this one as it is typed
}
