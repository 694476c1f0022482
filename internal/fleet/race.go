package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"
)

const (
	MaxRaceZones        = 8
	DefaultRaceDeadline = Day
)

// Problems lists what keeps one spec from being queued in all of the race's zones.
func (r Race) Problems(now time.Time) (p Problems) {
	if len(r.Zones) < 2 || len(r.Zones) > MaxRaceZones {
		p.Addf(FieldRaceZones, "A race takes from 2 to %d different zones.", MaxRaceZones)
		return p
	}
	if i := slices.IndexFunc(r.Zones, func(zone string) bool { return !ValidZone(zone) }); i >= 0 {
		p.Addf(FieldRaceZones, "%q is not a zone, such as us-east5-a.", r.Zones[i])
	}
	if !r.Deadline.After(now) {
		p.Addf(FieldDeadline, "The deadline, %s, has passed.", UTCText(r.Deadline))
	}
	oneRegion := !slices.ContainsFunc(r.Zones, func(zone string) bool { return Region(zone) != Region(r.Zones[0]) })
	refuse := func(bound bool, field Field, what, place string) {
		if bound && p.Of(field) == "" {
			p.Addf(field, "%s belongs to one %s, so it cannot hold in every zone of the race.", what, place)
		}
	}
	named := func(reservation string) bool { return reservation != "" && LastSegment(reservation) != "-" }
	refuse(named(r.Spec.ReservationName), FieldReservation, "A named reservation", "zone")
	for _, nodeSpec := range NodeSpecs(r.Spec) {
		node := cmp.Or(nodeSpec.Node, &tpu.Node{})
		refuse(node.SchedulingConfig != nil && named(node.SchedulingConfig.ReservationName), FieldReservation, "A named reservation", "zone")
		refuse(len(node.DataDisks) > 0, FieldDataDisks, "A data disk", "zone")
		refuse(node.CidrBlock != "", FieldCIDR, "A CIDR block", "node")
		for _, network := range Networks(node) {
			refuse(!oneRegion && network.Subnetwork != "" && network.Subnetwork != "default", FieldSubnetwork, "A subnetwork", "region")
		}
		if boot := node.BootDiskConfig; boot != nil {
			refuse(boot.StoragePool != "", FieldBootPool, "A storage pool", "zone")
			key := cmp.Or(boot.CustomerEncryptionKey, &tpu.CustomerEncryptionKey{}).KmsKeyName
			refuse(!oneRegion && key != "" && !strings.Contains(key, "/locations/global/"), FieldBootKey, "This key", "region")
		}
	}
	return p
}

// SpecFor is what one entrant asks for. It carries the race's deadline, so that Google ends the wait even if we cannot.
func (r Race) SpecFor(entrant Name, began time.Time) (*Spec, error) {
	spec, err := CloneSpec(r.Spec)
	if err != nil {
		return nil, err
	}
	after, _ := Window(spec.QueueingPolicy, began)
	if spec.QueueingPolicy = (&tpu.QueueingPolicy{ValidUntilTime: GoogleTime(r.Deadline)}); !after.IsZero() {
		spec.QueueingPolicy = &tpu.QueueingPolicy{ValidInterval: &tpu.Interval{StartTime: GoogleTime(after), EndTime: GoogleTime(r.Deadline)}}
	}
	spec.ReservationName = reservationIn(entrant.Zone, spec.ReservationName)
	for _, nodeSpec := range NodeSpecs(spec) {
		if node := nodeSpec.Node; node != nil && node.SchedulingConfig != nil {
			node.SchedulingConfig.ReservationName = reservationIn(entrant.Zone, node.SchedulingConfig.ReservationName)
		}
	}
	return spec, nil
}

// NewRace takes its deadline from the spec, or else the default, unless one is given.
func NewRace(requestID string, zones []string, spec *Spec, deadline, now time.Time) Race {
	_, own := Window(spec.QueueingPolicy, now)
	race := Race{RequestID: requestID, Spec: spec, Deadline: cmp.Or(deadline, own, now.Add(DefaultRaceDeadline).Truncate(time.Second))}
	for _, zone := range zones {
		// One past the limit is enough to be refused.
		if zone = strings.ToLower(strings.TrimSpace(zone)); !slices.Contains(race.Zones, zone) && len(race.Zones) <= MaxRaceZones {
			race.Zones = append(race.Zones, zone)
		}
	}
	return race
}
