package tpuspec

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// raceProblems lists what keeps one spec from being queued in several zones.
func raceProblems(spec *Spec, zones []string) (p fleet.Problems) {
	oneRegion := !slices.ContainsFunc(zones, func(zone string) bool { return fleet.Region(zone) != fleet.Region(zones[0]) })
	refuse := func(tied bool, field fleet.Field, what, place string) {
		if tied && p.Of(field) == "" {
			p.Addf(field, "%s belongs to one %s, so it cannot hold in every zone of the race.", what, place)
		}
	}
	named := func(reservation string) bool { return reservation != "" && fleet.LastSegment(reservation) != "-" }
	refuse(named(spec.ReservationName), fleet.FieldReservation, "A named reservation", "zone")
	for _, nodeSpec := range NodeSpecs(spec) {
		node := cmp.Or(nodeSpec.Node, &tpu.Node{})
		refuse(node.SchedulingConfig != nil && named(node.SchedulingConfig.ReservationName), fleet.FieldReservation, "A named reservation", "zone")
		refuse(len(node.DataDisks) > 0, fleet.FieldDataDisks, "A data disk", "zone")
		refuse(node.CidrBlock != "", fleet.FieldCIDR, "A CIDR block", "node")
		for _, network := range Networks(node) {
			refuse(!oneRegion && network.Subnetwork != "" && network.Subnetwork != "default", fleet.FieldSubnetwork, "A subnetwork", "region")
		}
		if boot := node.BootDiskConfig; boot != nil {
			refuse(boot.StoragePool != "", fleet.FieldBootPool, "A storage pool", "zone")
			key := cmp.Or(boot.CustomerEncryptionKey, &tpu.CustomerEncryptionKey{}).KmsKeyName
			refuse(!oneRegion && key != "" && !strings.Contains(key, "/locations/global/"), fleet.FieldBootKey, "This key", "region")
		}
	}
	return p
}

// addressToEntrant edits a spec, in place, for one zone of a race. It sets the race's
// deadline, so that Google ends the wait even if tpuboard is down.
func addressToEntrant(spec *Spec, entrant fleet.Name, began, deadline time.Time) {
	after, _ := Window(spec.QueueingPolicy, began)
	spec.QueueingPolicy = &tpu.QueueingPolicy{ValidUntilTime: text.GoogleTime(deadline)}
	if !after.IsZero() {
		spec.QueueingPolicy = &tpu.QueueingPolicy{ValidInterval: &tpu.Interval{StartTime: text.GoogleTime(after), EndTime: text.GoogleTime(deadline)}}
	}
	spec.ReservationName = reservationIn(entrant.Zone, spec.ReservationName)
	for _, nodeSpec := range NodeSpecs(spec) {
		if node := nodeSpec.Node; node != nil && node.SchedulingConfig != nil {
			node.SchedulingConfig.ReservationName = reservationIn(entrant.Zone, node.SchedulingConfig.ReservationName)
		}
	}
}

// NewRace takes its deadline from the spec, or else the default, unless one is given.
func NewRace(requestID string, zones []string, spec *Spec, deadline, now time.Time) fleet.Race {
	_, own := Window(spec.QueueingPolicy, now)
	return fleet.Race{
		RequestID: requestID, Zones: fleet.RaceZones(zones), Spec: Raw(spec), Shape: ShapeOf(spec),
		Deadline: cmp.Or(deadline, own, now.Add(fleet.DefaultRaceDeadline).Truncate(time.Second)),
	}
}
