package form

import (
	"testing"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

func TestTheTypeThenThePersonThenTheZoneChooseTheAPI(t *testing.T) {
	both := Offers{TPU: true, Compute: true, TPUListed: true, TPUTypes: []string{"v6e-8"}, ComputeTypes: []string{"v6e-8", "v5p-8"}}
	for _, c := range []struct {
		typed  Draft
		offers Offers
		want   fleet.Collection
	}{
		{Draft{}, both, fleet.Requests},
		{Draft{FieldAPI: "compute"}, both, fleet.Instances},
		{Draft{FieldAPI: "compute", FieldTwoVMs: "on"}, both, fleet.Groups},
		{Draft{FieldAPI: "tpu", fleet.FieldType: " TPU7x-128"}, both, fleet.Groups},
		{Draft{FieldAPI: "compute", fleet.FieldType: "v5e-8"}, both, fleet.Requests},
		{Draft{fleet.FieldType: "v5p-8"}, both, fleet.Instances},
		{Draft{fleet.FieldType: "", fleet.FieldFamily: "v5p", fleet.FieldTopology: "2x2x2"}, both, fleet.Groups},
		{Draft{fleet.FieldType: "v5p-8", FieldAPI: "tpu"}, both, fleet.Requests},
		{Draft{fleet.FieldType: "v5p-8", fleet.FieldRaceZones: "us-east1-d"}, both, fleet.Requests},
		{Draft{fleet.FieldType: "v5p-8"}, Offers{TPU: true, Compute: true, ComputeTypes: both.ComputeTypes}, fleet.Requests},
		{Draft{}, Offers{Compute: true}, fleet.Instances},
	} {
		if route := with(c.typed).Route(c.offers); route.Target.Collection != c.want || route.Why == "" {
			t.Errorf("%v: %+v, want %s", c.typed, route, c.want)
		}
	}
	if draft := with(nil); !draft.Hides(draft.Route(Offers{TPU: true}), FieldAPI) {
		t.Error("a project without Compute Engine is asked for an API")
	}
}

func TestAFieldThatComputeCannotTakeIsHiddenOnlyWhileEmpty(t *testing.T) {
	for field := range queuedOnly() {
		empty, filled := with(Draft{FieldAPI: "compute"}), with(Draft{FieldAPI: "compute", field: "2", FieldCarried: string(field)})
		route := empty.Route(Offers{TPU: true, Compute: true})
		if !empty.Hides(route, field) || filled.Hides(route, field) || filled.Misplaced(route).Of(field) == "" || empty.Misplaced(route) != nil {
			t.Errorf("%s: %v", field, filled.Misplaced(route))
		}
	}
}

func TestGuarantee10AComputeSpecSurvivesTheForm(t *testing.T) {
	spec, err := computespec.Parse([]byte(`{"acceleratorType":"v6e-8","topology":"2x4","tier":"spot","runFor":"1d","image":"mine","diskGb":300,"network":"net",
		"subnetwork":"sub","externalIps":false,"serviceAccount":"none","scopes":["cloud-platform"],"tags":["a","b"],"labels":{"team":"a","empty":""},
		"metadata":{"k":" \"v\"\n","startup-script":"a\r\nb"}}`))
	if err != nil {
		t.Fatal(err)
	}
	target := fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Groups, ID: "run"}
	draft := FillCompute(target, spec)
	got, problems := draft.ComputeSpec()
	if problems != nil || string(got.Raw()) != string(spec.Raw()) || draft.Route(Offers{TPU: true, Compute: true}).Target != target {
		t.Errorf("got %s %v\nwant %s", got.Raw(), problems, spec.Raw())
	}
}
