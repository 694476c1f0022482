package computespec

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

var (
	vm    = fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Instances, ID: "run"}
	slice = vm.Sibling(fleet.Groups, "run")
)

func parse(t *testing.T, raw string) *Spec {
	t.Helper()
	spec, err := Parse([]byte(raw))
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestMachinesHaveTheNamesThatPeopleKnow(t *testing.T) {
	for _, c := range []struct {
		shape          fleet.Shape
		name           string
		chips, workers int
	}{
		{ShapeOfVM("zones/z/machineTypes/ct6e-standard-8t"), "v6e-8", 8, 1},
		{ShapeOfVM("ct6e-standard-1t-tpu"), "v6e-1", 1, 1},
		{ShapeOfVM("ct5p-hightpu-2t-tpu"), "v5p-4", 2, 1},
		{ShapeOfVM("tpu7x-ultranet-4t"), "tpu7x-8", 4, 1},
		{ShapeOfVM("ct9z-standard-4t"), "ct9z-standard-4t", 4, 1},
		{ShapeOfVM("n2-standard-4"), "n2-standard-4", 0, 0},
		{ShapeOfSlice("ct6e-standard-4t", "2x4"), "v6e-8", 8, 2},
		{ShapeOfSlice("ct5lp-hightpu-4t", "4x4"), "v5litepod-16", 16, 4},
		{ShapeOfSlice("ct5p-hightpu-4t", "2x2x4"), "v5p-32", 16, 4},
		{ShapeOfSlice("tpu7x-standard-4t", "4x4x4"), "tpu7x-128", 64, 16},
		{ShapeOfPool("ct6e-standard-4t", 3), "v6e-4", 12, 3},
	} {
		if c.shape.Type != c.name || c.shape.Chips != c.chips || c.shape.Workers != c.workers {
			t.Errorf("got %+v, want %s with %d chips and %d workers", c.shape, c.name, c.chips, c.workers)
		}
	}
}

func TestEverySizeReadsBackAsItself(t *testing.T) {
	for _, family := range Families() {
		for _, size := range family.Types() {
			layout, problems := LayoutOf(CollectionFor(size), &Spec{AcceleratorType: size})
			got, want := layout.Shape(), fleet.ShapeOfType(size)
			if problems != nil || got.Type != size || got.Workers != want.Workers || fleet.TopologyChips(layout.Topology) != want.Chips {
				t.Errorf("%s: %+v %v", size, layout, problems)
			}
		}
	}
	for size, want := range map[string]string{"tpu7x-128": "4x4x4", "v5p-256": "4x4x8", "v5p-384": "4x4x12", "v5p-12288": "16x16x24", "v6e-8": "2x4"} {
		if layout, _ := LayoutOf(fleet.Groups, &Spec{AcceleratorType: size}); layout.Topology != want {
			t.Errorf("%s is %s, want %s", size, layout.Topology, want)
		}
	}
	if _, offered := fleet.FindFamily("tpu7x"); offered {
		t.Error("the Cloud TPU API has no tpu7x")
	}
}

func TestEachFaultIsOnItsField(t *testing.T) {
	for _, c := range []struct {
		target fleet.Name
		change string
		field  fleet.Field
	}{
		{vm.Sibling(fleet.Instances, "Run_1"), ``, fleet.FieldID},
		{vm.Sibling(fleet.Groups, strings.Repeat("a", 59)), ``, fleet.FieldID},
		{vm, `,"acceleratorType":"v6e-16"`, fleet.FieldType},
		{slice, `,"acceleratorType":"v6e-4"`, fleet.FieldType},
		{slice, `,"acceleratorType":"v6e-12"`, fleet.FieldType},
		{vm, `,"acceleratorType":"v5litepod-4"`, fleet.FieldType},
		{slice, `,"topology":"4x4"`, fleet.FieldTopology},
		{slice, `,"acceleratorType":"v5p-128","topology":"2x4x8"`, fleet.FieldTopology},
		{vm, `,"tier":"guaranteed"`, fleet.FieldTier},
		{vm, `,"tier":""`, fleet.FieldTier},
		{vm, `,"tier":"reserved"`, fleet.FieldReservation},
		{vm, `,"reservation":"ours"`, fleet.FieldReservation},
		{vm, `,"tier":"reserved","reservation":"projects/lab/zones/us-east1-d/reservations/ours"`, fleet.FieldReservation},
		{vm, `,"tier":"flex-start"`, fleet.FieldRunTime},
		{vm, `,"tier":"flex-start","runFor":"9m"`, fleet.FieldRunTime},
		{vm, `,"tier":"flex-start","runFor":"8d"`, fleet.FieldRunTime},
		{vm, `,"tier":"flex-start","runFor":"1h","waitFor":"89s"`, fleet.FieldDeadline},
		{slice, `,"tier":"flex-start","runFor":"1h","waitFor":"1h"`, fleet.FieldDeadline},
		{vm, `,"waitFor":"1h"`, fleet.FieldDeadline},
		{vm, `,"image":"a b"`, fleet.FieldBootImage},
		{vm, `,"diskGb":-1`, fleet.FieldBootSize},
		{vm, `,"subnetwork":"projects/lab/regions/us-east1/subnetworks/a"`, fleet.FieldSubnetwork},
		{vm, `,"scopes":["storage-ro"]`, fleet.FieldScopes},
		{vm, `,"labels":{"Team":"a"}`, fleet.FieldLabels},
		{vm, `,"labels":{"goog-gke-node":""}`, fleet.FieldLabels},
		{vm, `,"metadata":{"created-by":"x"}`, fleet.FieldMetadata},
		{vm, `,"metadata":{"kube-labels":"cloud.google.com/gke-nodepool=a"}`, fleet.FieldMetadata},
	} {
		problems := Validate(c.target, parse(t, `{"acceleratorType":" V6E-8","tier":"Spot"`+c.change+`}`))
		if len(problems) != 1 || problems[0].Field != c.field {
			t.Errorf("%s %s: %+v, want one on %s", c.target.ID, c.change, problems, c.field)
		}
	}
	if _, problems := (Specs{}).Check(vm, []byte(`{"acceleratorType":"v6e-8","tier":"spot","diskSize":5}`), time.Time{}); !strings.Contains(problems.Error(), `"diskSize"`) {
		t.Errorf("an unknown field gave %v", problems)
	}
}

func TestBodiesSuitTheFamilyAndTier(t *testing.T) {
	for _, c := range []struct {
		target fleet.Name
		spec   string
		want   []string
	}{
		{vm, `"v6e-8","tier":"spot"`, []string{`zones/us-east5-a/machineTypes/ct6e-standard-8t`, `"threadsPerCore":1`, `diskTypes/hyperdisk-balanced`,
			`"automaticRestart":false`, `"instanceTerminationAction":"DELETE"`, `"tpuboard-action":"a1"`, `ONE_TO_ONE_NAT`, `"email":"default"`}},
		{slice, `"v6e-8","tier":"spot"`, []string{`"machineType":"ct6e-standard-4t"`, `"instanceTerminationAction":"STOP"`, `"targetSize":2`,
			`"acceleratorTopology":"2x4"`, `"mode":"BULK"`, `projects/lab/regions/us-east5/instanceTemplates/run-a`}},
		{vm, `"v5p-8","tier":"flex-start","runFor":"4h","waitFor":"0s"`, []string{`diskTypes/pd-balanced`, `"requestValidForDuration":{"seconds":"0"}`,
			`"maxRunDuration":{"seconds":"14400"}`, `"automaticRestart":true`}},
		{slice, `"tpu7x-128","tier":"reserved","reservation":"projects/other/zones/us-east5-a/reservations/r"`, []string{`family/ubuntu-accel-2404-amd64-tpu-tpu7x`,
			`"values":["projects/other/reservations/r"]`, `RESERVATION_BOUND`, `"instanceTerminationAction":"DELETE"`, `"targetSize":16`}},
	} {
		bodies, err := BodiesOf(c.target, parse(t, `{"acceleratorType":`+c.spec+`}`), "a1")
		got, _ := json.Marshal(bodies)
		for _, want := range c.want {
			if err != nil || !strings.Contains(string(got), want) {
				t.Errorf("%s lacks %s: %s %v", c.spec, want, got, err)
			}
		}
	}
}

func TestGuarantee10ASliceThatASpecCanHoldIsCopiedWhole(t *testing.T) {
	spec := parse(t, `{"acceleratorType":"v5p-512","topology":"4x4x16","tier":"flex-start","runFor":"1d","image":"projects/x/global/images/y","diskGb":300,
		"network":"net","subnetwork":"projects/host/regions/us-east5/subnetworks/sub","externalIps":false,"serviceAccount":"a@b.example",
		"scopes":["devstorage.read_only"],"tags":["ssh"],"labels":{"team":"a"},"metadata":{"k":"v\n"}}`)
	bodies, _ := BodiesOf(slice, spec, "a1")
	document, _ := json.Marshal(map[string]any{"group": bodies.Group, "template": bodies.Template, "policy": bodies.Policy})
	copied, err := Specs{}.Copy(slice, fleet.SpecSources{Origin: fleet.SpecLate, Spec: document})
	if err != nil || copied.Gaps != nil || string(copied.Spec) != string(spec.Raw()) {
		t.Errorf("got %s %v %v\nwant %s", copied.Spec, copied.Gaps, err, spec.Raw())
	}
}

func TestGuarantee10ACopyOfAVMSaysWhatItLacks(t *testing.T) {
	copied, err := Specs{}.Copy(vm, fleet.SpecSources{Origin: fleet.SpecLate, Spec: []byte(`{
		"kind":"compute#instance","status":"RUNNING","machineType":"zones/us-east5-a/machineTypes/ct6e-standard-1t-tpu","canIpForward":true,"deletionProtection":false,
		"somethingNew":{"on":true},"scheduling":{"provisioningModel":"SPOT","instanceTerminationAction":"STOP"},
		"disks":[{"boot":true,"autoDelete":true,"diskSizeGb":"50","source":"d","mode":"READ_WRITE"},{"source":"data"}],
		"networkInterfaces":[{"networkIP":"10.0.0.2"},{},{}],"serviceAccounts":[{"email":"12-compute@developer.gserviceaccount.com","scopes":["https://s"]}]}`)})
	gaps := strings.Join(copied.Gaps, "\n")
	for _, want := range []string{"ct6e-standard-1t-tpu", "1 other disk", "2 other network interfaces", "which image", "is stopped", ": canIpForward, somethingNew.on."} {
		if !strings.Contains(gaps, want) {
			t.Errorf("no gap says %q: %s %v", want, gaps, err)
		}
	}
	if want := `{"acceleratorType":"v6e-1","tier":"spot","diskGb":50,"externalIps":false,"scopes":["https://s"]}`; string(copied.Spec) != want {
		t.Errorf("got %s", copied.Spec)
	}
}

func TestGuarantee10ACopyOfAGroupSaysWhatItLacks(t *testing.T) {
	for _, c := range []struct{ tier, from, to, want string }{
		{"on-demand", `"automaticRestart":true`, `"automaticRestart":false`, "scheduling.automaticRestart"},
		{"on-demand", `"disks"`, `"shieldedInstanceConfig":{"enableVtpm":false},"disks"`, "enableVtpm"},
		{"on-demand", `DO_NOTHING`, `REPAIR`, "defaultActionOnFailure"},
		{"on-demand", `"type":"HIGH_THROUGHPUT"`, `"acceleratorTopologyMode":"PROVISION_ONLY"`, "acceleratorTopologyMode"},
		{"spot", `"4x4"`, `""`, "The copy is deleted with its disk"},
	} {
		bodies, _ := BodiesOf(slice, parse(t, `{"acceleratorType":"v6e-16","tier":"`+c.tier+`"}`), "a1")
		document, _ := json.Marshal(map[string]any{"group": bodies.Group, "template": bodies.Template, "policy": bodies.Policy})
		copied, err := Specs{}.Copy(slice, fleet.SpecSources{Origin: fleet.SpecLate, Spec: []byte(strings.Replace(string(document), c.from, c.to, 1))})
		if !strings.Contains(strings.Join(copied.Gaps, " "), c.want) {
			t.Errorf("no gap says %q: %q %v", c.want, copied.Gaps, err)
		}
	}
}

func TestOnlyTierAndTimesLeaveTheMachinesTheSame(t *testing.T) {
	original := []byte(`{"acceleratorType":"v6e-8","tier":"spot"}`)
	for other, want := range map[string]bool{`"tier":"flex-start","runFor":"1h","externalIps":true`: true, `"metadata":{"a":"b"}`: false, `"image":"mine"`: false} {
		if got := (Specs{}).SameMachines(original, []byte(`{"acceleratorType":"v6e-8",`+other+`}`)); got != want {
			t.Errorf("%s: %v", other, got)
		}
	}
}
