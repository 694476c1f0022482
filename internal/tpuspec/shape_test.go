package tpuspec

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"tpuboard/internal/fleet"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestChipsCoresAndWorkersOfEveryFamily(t *testing.T) {
	for acceleratorType, want := range map[string][3]int{
		"v2-8": {4, 8, 1}, "v2-512": {256, 512, 64}, "v3-32": {16, 32, 4}, "v4-8": {4, 8, 1}, "v4-4096": {2048, 4096, 512},
		"v5litepod-1": {1, 1, 1}, "v5litepod-8": {8, 8, 1}, "v5litepod-16": {16, 16, 4}, "v5p-8": {4, 8, 1}, "v5p-12288": {6144, 12288, 1536},
		"v6e-4": {4, 4, 1}, "v6e-8": {8, 8, 1}, "v6e-64": {64, 64, 16},
		"tpu7x-8": {4, 8, 1}, "tpu9z-8": {}, "v6e": {}, "v6e-0": {}, "v4-3": {}, "v6e--8": {}, "v6e-99999999999999999999": {}, "": {},
	} {
		shape := fleet.ShapeOfType(acceleratorType)
		if got := [3]int{shape.Chips, shape.Cores, shape.Workers}; got != want {
			t.Errorf("%q has %v chips, cores and workers, want %v", acceleratorType, got, want)
		}
	}
}

func TestASpecIsSizedAsSentAndAsReadBack(t *testing.T) {
	const node = `"node":{"acceleratorConfig":{"type":"V5P","topology":"2x2x4"}}`
	want := fleet.Shape{Type: "v5p-32", Family: "v5p", Topology: "2x2x4", Slices: 2, Chips: 32, Cores: 64, Workers: 8}
	for _, nodeSpecs := range []string{
		`{"multiNodeParams":{"nodeCount":2},` + node + `}`,
		`{"multisliceParams":{"nodeCount":2},` + node + `}`,
		`{` + node + `},{` + node + `}`,
		`{"multiNodeParams":{"nodeCount":2},` + node + `},{"multiNodeParams":{"nodeCount":2},` + node + `}`,
	} {
		spec := parsed(t, `{"tpu":{"nodeSpec":[`+nodeSpecs+`]}}`)
		equal(t, ShapeOf(spec), want)
		equal(t, NodeIDs("qr", spec), []string{"qr-0", "qr-1"})
	}
}

func TestTiers(t *testing.T) {
	for text, want := range map[string][2]fleet.Tier{
		`{}`:                                  {fleet.OnDemand, fleet.UnknownTier},
		`{"spot":{}}`:                         {fleet.Spot, fleet.Spot},
		`{"provisioningModel":"SPOT"}`:        {fleet.Spot, fleet.Spot},
		`{"bestEffort":{}}`:                   {fleet.BestEffort, fleet.BestEffort},
		`{"guaranteed":{"minDuration":"9s"}}`: {fleet.Guaranteed, fleet.Guaranteed},
		`{"guaranteed":{"reserved":true}}`:    {fleet.Reserved, fleet.Reserved},
		`{"reservationName":"x"}`:             {fleet.Reserved, fleet.Reserved},
		`{"provisioningModel":"FLEX_START"}`:  {fleet.FlexStart, fleet.FlexStart},
		`{"provisioningModel":"BARTER"}`:      {fleet.UnknownTier, fleet.UnknownTier},
	} {
		equal(t, [2]fleet.Tier{TierOf(parsed(t, text), V2Alpha1), TierOf(parsed(t, text), V2)}, want)
	}
}

func parsed(t *testing.T, text string) *Spec {
	t.Helper()
	spec, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return spec
}
