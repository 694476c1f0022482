package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// family is one TPU generation.
type family struct {
	name, prefix, config, runtime string
	coresPerChip, axes            int
	sizes                         []int // in cores
	onDemandQuota, spotQuota      string
}

func families() []family {
	flat := []int{1, 4, 8, 16, 32, 64, 128, 256}
	v5p := []int{8, 16, 32, 64}
	for n := 128; n <= 12288; n += 128 {
		v5p = append(v5p, n)
	}
	const ubuntu = "tpu-ubuntu2204-base"
	return []family{
		{"v2", "v2", "V2", ubuntu, 2, 2, []int{8, 32, 128, 256, 512}, "TPUV2sPod", "TPUV2sPreemptiblePod"},
		{"v3", "v3", "V3", ubuntu, 2, 2, []int{8, 32, 64, 128, 256, 512, 1024, 2048}, "TPUV3sPod", "TPUV3sPreemptiblePod"},
		{"v4", "v4", "V4", ubuntu, 2, 3, []int{8, 16, 32, 64, 128, 256, 512, 1024, 1536, 2048, 4096}, "TPUV4sPod", "TPUV4sPreemptiblePod"},
		{"v5e", "v5litepod", "V5LITE_POD", "v2-alpha-tpuv5-lite", 1, 2, flat, "TPUV5sLitepod", "TPUV5sPreemptibleLitepod"},
		{"v5p", "v5p", "V5P", "v2-alpha-tpuv5", 2, 3, v5p, "TPUV5P", "TPUV5PPreemptible"},
		{"v6e", "v6e", "V6E", "v2-alpha-tpuv6e", 1, 2, flat, "TPUV6E", "TPUV6EPreemptible"},
	}
}

// legacy families have no multislice, no manual maintenance and no published topologies.
func (f *family) legacy() bool { return f.name == "v2" || f.name == "v3" }

// shape is one slice. An accelerator that is unknown has an empty family, no chips and one worker.
type shape struct {
	family                *family
	name, topology        string
	cores, chips, workers int
}

// shapes holds every accelerator type by name.
type shapes struct{ index[shape] }

func allShapes() *shapes {
	var all shapes
	for _, f := range families() {
		for _, cores := range f.sizes {
			sh := shape{family: &f, name: f.prefix + "-" + strconv.Itoa(cores), cores: cores, chips: cores / f.coresPerChip}
			sh.workers = sh.chips / 4
			if f.coresPerChip == 1 && sh.chips <= 8 {
				sh.workers = 1
			}
			if !f.legacy() {
				sh.topology = topology(sh.chips, f.axes)
			}
			all.put(sh.name, sh)
		}
	}
	return &all
}

func (all *shapes) byName(name string) (shape, bool) {
	if sh, ok := all.items[name]; ok {
		return sh, true
	}
	return shape{family: &family{runtime: "tpu-ubuntu2204-base"}, name: name, workers: 1}, false
}

func (all *shapes) byConfig(c wireAccelerator) (shape, bool) {
	var sides []int
	chips := 1
	for text := range strings.SplitSeq(c.Topology, "x") {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > 1024 {
			return shape{}, false
		}
		sides, chips = append(sides, n), chips*n
	}
	if len(sides) == 3 && chips >= 64 && slices.ContainsFunc(sides, func(n int) bool { return n%4 != 0 }) {
		return shape{}, false
	}
	for _, sh := range all.all() {
		if sh.family.config == c.Type && sh.family.axes == len(sides) && sh.chips == chips {
			// Only the large 3D slices come in more than one arrangement.
			free := sh.family.legacy() || (len(sides) == 3 && chips >= 64)
			ok := free || sh.topology == c.Topology
			sh.topology = c.Topology
			return sh, ok
		}
	}
	return shape{}, false
}

func (sh shape) config() *wireAccelerator {
	if sh.topology == "" {
		return nil
	}
	return &wireAccelerator{Type: sh.family.config, Topology: sh.topology}
}

// topology is the default arrangement of some chips: the one nearest to a square or a cube.
func topology(chips, axes int) string {
	if axes == 2 {
		side := 1
		for side*side*4 <= chips {
			side *= 2
		}
		return fmt.Sprintf("%dx%d", side, chips/side)
	}
	if chips < 64 {
		return map[int]string{4: "2x2x1", 8: "2x2x2", 16: "2x2x4", 32: "2x4x4"}[chips]
	}
	cubes := chips / 64
	best := [3]int{1, 1, cubes}
	for a := 1; a*a*a <= cubes; a++ {
		for b := a; a*b*b <= cubes; b++ {
			if c := cubes / (a * b); a*b*c == cubes && c <= best[2] {
				best = [3]int{a, b, c}
			}
		}
	}
	return fmt.Sprintf("%dx%dx%d", 4*best[0], 4*best[1], 4*best[2])
}
