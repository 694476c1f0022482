package form

import (
	"maps"
	"path"
	"slices"

	"tpuboard/internal/fleet"
)

// reach is how far from the original a setting of a request stays valid.
type reach struct {
	name                                  string
	source, project, region, zone, family bool // what an option must share with the original
	nowhere                               bool
}

func reaches() map[fleet.Field]reach {
	all := map[fleet.Field]reach{}
	for field, name := range queuedOnly() {
		all[field] = reach{name: name, source: true}
	}
	maps.Copy(all, map[fleet.Field]reach{
		fleet.FieldLabels: {}, fleet.FieldMetadata: {}, fleet.FieldTags: {}, fleet.FieldScopes: {}, fleet.FieldBootSize: {},
		fleet.FieldAccount:     {name: "the service account", project: true},
		fleet.FieldNetwork:     {name: "the network", project: true},
		fleet.FieldSubnetwork:  {name: "the subnetwork", project: true, region: true},
		fleet.FieldMoreNICs:    {name: "the other networks", source: true, project: true, region: true},
		fleet.FieldBootKey:     {name: "the boot disk key", source: true, project: true, region: true},
		fleet.FieldBootPool:    {name: "the storage pool", source: true, project: true, zone: true},
		fleet.FieldDataDisks:   {name: "the data disks", source: true, project: true, zone: true},
		fleet.FieldBootImage:   {name: "the boot image", source: true, project: true, family: true},
		fleet.FieldRuntime:     {name: "the runtime", source: true, family: true},
		fleet.FieldSlices:      {name: "the other slices", nowhere: true},
		fleet.FieldWorkload:    {name: "the workload type", nowhere: true},
		fleet.FieldNodeID:      {name: "the node id", nowhere: true},
		fleet.FieldCIDR:        {name: "the CIDR block", nowhere: true},
		fleet.FieldTopology:    {name: "the topology", nowhere: true},
		fleet.FieldStartAfter:  {name: "the earliest start", nowhere: true},
		fleet.FieldMinDuration: {name: "the minimum duration", nowhere: true},
	})
	return all
}

// Carry copies into an option's form the settings of another request that are valid there, and names those that are not.
func (d Draft) Carry(original Draft) (lacks []string) {
	from, to, all := original.Target(), d.Target(), reaches()
	sameFamily := fleet.ShapeOfType(original.size()).Family == fleet.ShapeOfType(d.size()).Family
	for _, field := range slices.Sorted(maps.Keys(all)) {
		switch r := all[field]; {
		case !original.holds(field):
		case !r.nowhere && (!r.source || original[FieldAPI] == d[FieldAPI]) && (!r.project || from.Project == to.Project) &&
			(!r.region || fleet.Region(from.Zone) == fleet.Region(to.Zone)) && (!r.zone || from.Zone == to.Zone) && (!r.family || sameFamily):
			d[field] = original[field]
		case path.Base(original[field]) != "default": // every project and region has its own default
			lacks = append(lacks, r.name)
		}
	}
	return lacks
}
