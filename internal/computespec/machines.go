package computespec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
)

// Family is a TPU generation that Compute Engine creates directly.
type Family struct {
	Name string // as in fleet.Shape
	// Machine is its machine types' name, up to the number of chips.
	Machine  string
	Image    string // a family of ImageProject
	DiskType string
	MaxChips int
	// Zones are those that Google documents. Others can work too.
	Zones []string
}

const (
	ImageProject = "ubuntu-os-accelerator-images"
	sharedImage  = "ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e"
	// DefaultDiskGB is asked for because the image's own 10 GB hold little more than the system.
	DefaultDiskGB = 100
)

func Families() []Family {
	return []Family{
		{"v5p", "ct5p-hightpu-", sharedImage, "pd-balanced", 6144, []string{"europe-west4-b", "us-central1-a", "us-east5-a"}},
		{"v6e", "ct6e-standard-", sharedImage, "hyperdisk-balanced", 256, []string{
			"asia-northeast1-b", "europe-west4-a", "southamerica-west1-a", "us-central1-b", "us-east1-d", "us-east5-a", "us-east5-b", "us-south1-ai1b",
		}},
		{"tpu7x", "tpu7x-standard-", "ubuntu-accel-2404-amd64-tpu-tpu7x", "hyperdisk-balanced", 9216, []string{"us-central1-ai1a", "us-central1-c"}},
	}
}

// FindFamily reports false for a family that Compute Engine does not create.
func FindFamily(name string) (Family, bool) {
	families := Families()
	i := slices.IndexFunc(families, func(f Family) bool { return f.Name == name })
	if i < 0 {
		return Family{}, false
	}
	return families[i], true
}

var (
	tpuMachine   = regexp.MustCompile(`^(ct|tpu)[0-9]`)
	machineChips = regexp.MustCompile(`-([0-9]{1,3})t(-|$)`)
)

// IsTPUMachine takes a machine type's name or link.
func IsTPUMachine(machineType string) bool {
	return tpuMachine.MatchString(fleet.LastSegment(machineType))
}

// ChipsPerVM takes a machine type's name or link. It is zero when the name does not say.
func ChipsPerVM(machineType string) int {
	match := machineChips.FindStringSubmatch(fleet.LastSegment(machineType))
	if match == nil || !IsTPUMachine(machineType) {
		return 0
	}
	chips, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	return chips
}

// FamilyOfMachine takes a machine type, or only its first word, as a reservation has it. It reports false for one that is new to us.
func FamilyOfMachine(machineType string) (fleet.Family, bool) {
	series, _, _ := strings.Cut(fleet.LastSegment(machineType), "-")
	return fleet.FindAnyFamily(map[string]string{
		"ct3": "v3", "ct3p": "v3", "ct4p": "v4", "ct4l": "v4", "ct5l": "v5e", "ct5lp": "v5e",
		"ct5p": "v5p", "ct6e": "v6e", "tpu7": "tpu7x", "tpu7x": "tpu7x",
	}[series])
}

// ShapeOfVM sizes one VM by its machine type's name or link.
func ShapeOfVM(machineType string) fleet.Shape {
	return shapeOfMachines(machineType, ChipsPerVM(machineType))
}

// ShapeOfSlice sizes a slice by its topology, whether or not its VMs exist.
func ShapeOfSlice(machineType, topology string) fleet.Shape {
	shape := shapeOfMachines(machineType, fleet.TopologyChips(topology))
	shape.Topology, shape.Machines = topology, shape.Workers
	return shape
}

// ShapeOfPool sizes a group of independent VMs.
func ShapeOfPool(machineType string, vms int) fleet.Shape {
	shape := ShapeOfVM(machineType)
	shape.Slices, shape.Chips, shape.Cores, shape.Workers = vms, vms*shape.Chips, vms*shape.Cores, vms*shape.Workers
	return shape
}

// shapeOfMachines names a generation that is new to us by its machine type, which still tells its chips.
func shapeOfMachines(machineType string, chips int) fleet.Shape {
	shape, perVM := fleet.Shape{Type: fleet.LastSegment(machineType), Slices: 1}, ChipsPerVM(machineType)
	if chips == 0 || perVM == 0 {
		return shape
	}
	shape.Chips, shape.Workers = chips, max(1, chips/perVM)
	shape.Family, _, _ = strings.Cut(shape.Type, "-")
	if family, known := FamilyOfMachine(machineType); known {
		shape.Family, shape.Cores = family.Name, chips*family.CoresPerChip
		shape.Type = family.Prefix + "-" + strconv.Itoa(shape.Cores)
	}
	return shape
}
