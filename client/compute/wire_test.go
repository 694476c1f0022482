package compute

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tpuboard/internal/fleet"
)

type discoverySchema struct {
	Ref                  string `json:"$ref"`
	Type                 string
	Enum                 []string
	Items                *discoverySchema
	AdditionalProperties *discoverySchema
	Properties           map[string]*discoverySchema
}

type discoveryDocument struct {
	Schemas   map[string]*discoverySchema
	Resources map[string]struct {
		Methods map[string]struct{ APIVersion string }
	}
}

func readDiscovery(t *testing.T) (document discoveryDocument) {
	folder, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "compute", "v1", "compute-api.json"))
	if err == nil {
		err = json.Unmarshal(text, &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func (d discoveryDocument) check(t *testing.T, path string, ours reflect.Type, schema *discoverySchema) {
	if schema == nil {
		t.Errorf("Google has no %s", path)
		return
	}
	if schema.Ref != "" {
		schema = d.Schemas[schema.Ref]
	}
	types := map[reflect.Kind]string{reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Slice: "array", reflect.Map: "object", reflect.Struct: "object"}
	if schema.Type != types[ours.Kind()] {
		t.Errorf("%s is %s, but Google's is %s", path, ours, schema.Type)
		return
	}
	switch ours.Kind() {
	case reflect.Slice:
		d.check(t, path, ours.Elem(), schema.Items)
	case reflect.Map:
		for _, value := range append(slices.Collect(maps.Values(schema.Properties)), schema.AdditionalProperties) {
			if value != nil {
				d.check(t, path+".*", ours.Elem(), value)
			}
		}
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(ours) {
			if name := field.Tag.Get("json"); !field.Anonymous {
				d.check(t, path+"."+name, field.Type, schema.Properties[name])
			}
		}
	default:
	}
}

// offerLists merges the three aggregated lists that offerPage reads. A page keeps only the fields that all of them have.
func (d discoveryDocument) offerLists() *discoverySchema {
	page, part := maps.Clone(d.Schemas["MachineTypeAggregatedList"].Properties), map[string]*discoverySchema{}
	for _, name := range []string{"MachineTypeAggregatedList", "ReservationAggregatedList", "FutureReservationsAggregatedListResponse"} {
		fields := d.Schemas[name].Properties
		maps.DeleteFunc(page, func(field string, _ *discoverySchema) bool { return fields[field] == nil })
		maps.Copy(part, d.Schemas[fields["items"].AdditionalProperties.Ref].Properties)
	}
	page["items"] = &discoverySchema{Type: "object", AdditionalProperties: &discoverySchema{Type: "object", Properties: part}}
	return &discoverySchema{Type: "object", Properties: page}
}

func TestWireTypesAndWordsAreGoogles(t *testing.T) {
	t.Parallel()
	d := readDiscovery(t)
	for name, ours := range map[string]reflect.Type{
		"Instance": reflect.TypeFor[instance](), "InstanceGroupManager": reflect.TypeFor[group](), "InstanceTemplate": reflect.TypeFor[template](),
		"ResourcePolicy": reflect.TypeFor[policy](), "Operation": reflect.TypeFor[operation](), "ManagedInstance": reflect.TypeFor[managedInstance](),
		"InstanceGroupManagerResizeRequest": reflect.TypeFor[resizeRequest](), "InstanceAggregatedList": reflect.TypeFor[listRest](),
		"MachineType": reflect.TypeFor[machineOffer](), "Reservation": reflect.TypeFor[reservation](), "FutureReservation": reflect.TypeFor[futureReservation](),
	} {
		d.check(t, name, ours, d.Schemas[name])
	}
	d.check(t, "offers", reflect.TypeFor[offerPage](), d.offerLists())
	if !slices.Contains(d.Schemas["FutureReservation"].Properties["reservationMode"].Enum, calendarMode) {
		t.Errorf("Google has no reservation mode %s", calendarMode)
	}
	for _, word := range d.Schemas["Instance"].Properties["status"].Enum {
		if vmStatuses[word].stage == "" || (Guide{}).Explain(word) == "" {
			t.Errorf("a VM's %s is not known", word)
		}
	}
	for _, word := range d.Schemas["InstanceGroupManagerStatusAcceleratorTopology"].Properties["state"].Enum {
		if groupStates[word].stage == "" {
			t.Errorf("a slice's %s is not known", word)
		}
	}
	if version := d.Resources["instances"].Methods["aggregatedList"].APIVersion; version != apiVersion {
		t.Errorf("the document is of version %s", version)
	}
}

func TestAnOperationsCodeIsAWord(t *testing.T) {
	for code, want := range map[string]fleet.Error{
		"ZONE_RESOURCE_POOL_EXHAUSTED":              {Kind: fleet.Stockout},
		"ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS": {Kind: fleet.Stockout},
		"QUOTA_EXCEEDED":                            {Kind: fleet.Quota},
		"INTERNAL_ERROR":                            {Kind: fleet.Other, Subkind: fleet.GoogleInternal},
	} {
		var o operation
		if err := json.Unmarshal([]byte(`{"httpErrorStatusCode": 503, "error": {"errors": [{"code": "`+code+`", "message": "no"}]}}`), &o); err != nil {
			t.Fatal(err)
		}
		if got := o.failure(); got.Kind != want.Kind || got.Subkind != want.Subkind {
			t.Errorf("%s reads as %+v", code, *got)
		}
	}
}

func TestSSHTunnelsOrStaysInsideWithoutAnExternalAddress(t *testing.T) {
	vm := &fleet.Resource{Name: fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Instances, ID: "one"}}
	vm.Node.Workers = []fleet.Worker{{InternalIP: "10.0.0.1"}}
	const start = "gcloud compute ssh one --project=lab --zone=us-east5-a"
	if direct, tunnel := (Guide{}).SSH(vm, 0); direct != start+" --internal-ip" || tunnel != start+" --tunnel-through-iap" {
		t.Errorf("the commands are %q and %q", direct, tunnel)
	}
}
