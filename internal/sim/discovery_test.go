package sim_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

type schema struct {
	Ref                  string `json:"$ref"`
	Type, Format         string
	Enum                 []string
	ReadOnly             bool
	Items                *schema
	AdditionalProperties *schema
	Properties           map[string]schema
}

type schemas map[string]schema

func discovery(t *testing.T, version string) schemas {
	t.Helper()
	return discoveryOf(t, "tpu", version)
}

func discoveryOf(t *testing.T, api, version string) schemas {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenInRoot(strings.TrimSpace(string(dir)), api+"/"+version+"/"+api+"-api.json")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var doc struct{ Schemas schemas }
	if err := json.NewDecoder(file).Decode(&doc); err != nil {
		t.Fatal(err)
	}
	return doc.Schemas
}

// inputs maps the path of every input field to sample values, one for each member of an enum.
func (all schemas) inputs(s schema, at string, into map[string][]string) map[string][]string {
	switch {
	case s.ReadOnly:
	case s.Ref != "" && len(all[s.Ref].Properties) == 0:
		into[at] = []string{"{}"}
	case s.Ref != "":
		for name, field := range all[s.Ref].Properties {
			all.inputs(field, at+"/"+name, into)
		}
	case s.Items != nil:
		all.inputs(*s.Items, at+"/0", into)
	case s.AdditionalProperties != nil:
		into[at+"/key"] = []string{`"value"`}
	case s.Enum != nil:
		for _, value := range s.Enum[1:] {
			into[at] = append(into[at], strconv.Quote(value))
		}
	default:
		into[at] = []string{map[string]string{
			"string": `"text"`, "boolean": "true", "int32": "2", "int64": `"200"`,
			"google-duration": `"3600.500s"`, "google-datetime": `"2026-03-02T00:00:00.123456Z"`,
		}[cmp.Or(s.Format, s.Type)]}
	}
	return into
}

// nest builds JSON from leaves and their paths.
func nest(leaves map[string]string) string {
	if leaf, ok := leaves[""]; ok {
		return leaf
	}
	children := map[string]map[string]string{}
	for at, leaf := range leaves {
		name, _, _ := strings.Cut(at[1:], "/")
		if children[name] == nil {
			children[name] = map[string]string{}
		}
		children[name][at[1+len(name):]] = leaf
	}
	if item, ok := children["0"]; ok {
		return "[" + nest(item) + "]"
	}
	var members []string
	for name, child := range children {
		members = append(members, strconv.Quote(name)+":"+nest(child))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// flatten is the reverse of nest. It fails on any field or enum value that the schema lacks.
func (all schemas) flatten(t *testing.T, s schema, raw json.RawMessage, at string, into map[string]string) map[string]string {
	t.Helper()
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case s.Items != nil && json.Unmarshal(raw, &items) == nil:
		for i, item := range items {
			all.flatten(t, *s.Items, item, at+"/"+strconv.Itoa(i), into)
		}
	case (s.Ref != "" || s.AdditionalProperties != nil) && json.Unmarshal(raw, &members) == nil:
		into[at] = string(raw)
		for name, member := range members {
			field, ok := all[s.Ref].Properties[name]
			if !ok && s.Ref != "" {
				t.Errorf("%s/%s is not in the schema", at, name)
			}
			all.flatten(t, field, member, at+"/"+name, into)
		}
	case s.Enum != nil && !slices.Contains(s.Enum, strings.Trim(string(raw), `"`)), s.Type == "string" && raw[0] != '"':
		t.Errorf("%s cannot be %s", at, raw)
	default:
		into[at] = string(raw)
	}
	return into
}

const specPath = "/tpu/nodeSpec/0"

// validWith returns a request that holds one field, with whatever else that field needs.
func validWith(at, value string) map[string]string {
	const config = specPath + "/node/acceleratorConfig"
	leaves := map[string]string{at: value}
	leaves[specPath+"/parent"] = `"projects/` + sim.ProjectNumber("lab") + `/locations/` + zone + `"`
	leaves[specPath+"/node/runtimeVersion"] = `"r"`
	switch parent := at[:strings.LastIndex(at, "/")]; {
	case at == config+"/type":
		leaves[config+"/topology"] = cmp.Or(map[string]string{`"V4"`: `"2x2x1"`, `"V5P"`: `"2x2x1"`}[value], `"2x2"`)
		return leaves
	case at == config+"/topology":
		leaves[config+"/type"], leaves[at] = `"V6E"`, `"2x4"`
	case strings.HasSuffix(parent, "Params"):
		leaves[parent+"/nodeCount"] = "2"
	case value == `"FLEX_START"`:
		leaves["/runDuration/maxRunDuration"] = `"600s"`
	}
	leaves[specPath+"/node/acceleratorType"] = `"v6e-8"`
	return leaves
}

func TestEveryInputFieldIsAcceptedAndEchoedInItsOwnVersionOnly(t *testing.T) {
	root := schema{Ref: "QueuedResource"}
	for version, other := range map[string]string{"v2": "v2alpha1", "v2alpha1": "v2"} {
		w := newWorld(t, sim.Quirks{AnyTypeAnywhere: true, MultisliceEcho: "params"})
		w.AddReservation("lab", zone, "text", "v6e", 64)
		own, others := discovery(t, version), discovery(t, other)
		fields, foreign := own.inputs(root, "", map[string][]string{}), others.inputs(root, "", map[string][]string{})
		if len(fields) < 40 {
			t.Fatalf("found only %v", slices.Sorted(maps.Keys(fields)))
		}
		create := "/" + here + "/queuedResources?queuedResourceId=a"
		for at, values := range fields {
			for _, value := range values {
				sent := validWith(at, value)
				if foreign[at] == nil {
					contains(t, w.raw(http.MethodPost, "/"+other+create, nest(sent), 400), "Cannot find field")
				}
				w.raw(http.MethodPost, "/"+version+create, nest(sent), 200)
				w.Advance(2 * time.Minute)
				got := own.flatten(t, root, []byte(w.read("/"+version+"/"+qr("a"))), "", map[string]string{})
				equal(t, at+"="+got[at], at+"="+sent[at])
				others.flatten(t, root, []byte(w.read("/"+other+"/"+qr("a"))), "", map[string]string{})
				others.flatten(t, schema{Ref: "ListNodesResponse"}, []byte(w.read("/"+other+"/"+here+"/nodes")), "", map[string]string{})
				w.ok(w.Remove(qr("a")))
			}
		}
	}
}

func TestRepliesFitTheSchemas(t *testing.T) {
	w := serve(t, sim.Options{})
	w.PopulateDemo()
	w.Liven()
	for _, version := range []string{"v2", "v2alpha1"} {
		all, parent := discovery(t, version), "/"+version+"/projects/lab-research/locations"
		w.raw(http.MethodPost, parent+"/us-east5-a/queuedResources/moe-64e-pretrain:reset", "", 200)
		w.Advance(time.Minute)
		for _, kind := range []string{"QueuedResources", "Nodes", "Operations", "AcceleratorTypes", "RuntimeVersions", "Reservations"} {
			if _, ok := all["List"+kind+"Response"]; !ok {
				continue
			}
			field := strings.ToLower(kind[:1]) + kind[1:]
			got := all.flatten(t, schema{Ref: "List" + kind + "Response"}, []byte(w.read(parent+"/-/"+field)), "", map[string]string{})
			contains(t, got["/"+field+"/0/name"], "projects/lab-research/locations/")
		}
	}
}
