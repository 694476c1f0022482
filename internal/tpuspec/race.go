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

// addressToOption edits a spec, in place, for one option of a race. It sets the race's
// deadline, so that Google ends the wait even if tpuboard is down.
func addressToOption(spec *Spec, target fleet.Name, began, deadline time.Time) {
	after, _ := Window(spec.QueueingPolicy, began)
	spec.QueueingPolicy = &tpu.QueueingPolicy{ValidUntilTime: text.GoogleTime(deadline)}
	if !after.IsZero() {
		spec.QueueingPolicy = &tpu.QueueingPolicy{ValidInterval: &tpu.Interval{StartTime: text.GoogleTime(after), EndTime: text.GoogleTime(deadline)}}
	}
	spec.ReservationName = reservationIn(target.Zone, spec.ReservationName)
	for _, nodeSpec := range NodeSpecs(spec) {
		if node := nodeSpec.Node; node != nil && node.SchedulingConfig != nil {
			node.SchedulingConfig.ReservationName = reservationIn(target.Zone, node.SchedulingConfig.ReservationName)
		}
	}
}

func (Specs) ForRace(race fleet.Race, target fleet.Name, requested time.Time) (_ fleet.RawSpec, problems fleet.Problems) {
	spec, err := Read(race.Option(target).Spec)
	if err != nil {
		return nil, fleet.Problems{{Message: err.Error()}}
	}
	if race.ByZones {
		problems = raceProblems(spec, race.Zones())
	}
	deadline := race.Deadline
	if _, own := Window(spec.QueueingPolicy, requested); own.After(requested) && own.Before(deadline) {
		deadline = own
	}
	addressToOption(spec, target, requested, deadline)
	return Raw(spec), problems
}

// NewRace is a race of one spec in several zones of one project.
// It takes its deadline from the spec, or else the default, unless one is given.
func NewRace(project, id string, zones []string, spec *Spec, deadline, now time.Time) fleet.Race {
	after, own := Window(spec.QueueingPolicy, now)
	race := fleet.Race{RequestID: id, ByZones: true, Deadline: cmp.Or(deadline, own, now.Add(fleet.DefaultRaceDeadline).Truncate(time.Second))}
	shared := *spec
	if !own.IsZero() { // the race's deadline takes its place
		shared.QueueingPolicy = nil
		if !after.IsZero() {
			shared.QueueingPolicy = &tpu.QueueingPolicy{ValidAfterTime: text.GoogleTime(after)}
		}
	}
	raw := Raw(&shared)
	for _, zone := range fleet.RaceZones(zones) {
		target := fleet.Name{Project: project, Zone: zone, Collection: fleet.Requests, ID: id}
		race.Options = append(race.Options, fleet.RaceOption{Target: target, Spec: raw, Shape: ShapeOf(spec), Tier: TierOf(spec, V2Alpha1)})
	}
	return race
}
