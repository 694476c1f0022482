package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client/tpu"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
	"tpuboard/views"
)

// These tests hold the product against Google's discovery documents, by trying each field and not by a list of our own.

type schema struct {
	Ref                  string `json:"$ref"`
	Type, Format         string
	ReadOnly             bool
	Enum                 []string
	Items                *schema
	AdditionalProperties *schema
	Properties           map[string]schema
}

type discovery struct {
	Schemas   map[string]schema
	Methods   map[string]struct{ ID string }
	Resources map[string]discovery
}

func readDiscovery(t *testing.T, api tpuspec.API) (d discovery) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	must(t, err)
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "tpu", string(api), "tpu-api.json"))
	must(t, err)
	must(t, json.Unmarshal(text, &d))
	return d
}

// excused reports whether docs/contributing/coverage.md gives a reason, under the heading, for the name or for a field that holds it.
func excused(t *testing.T, heading, name string) bool {
	text, err := os.ReadFile(filepath.Join("..", "docs", "contributing", "coverage.md"))
	must(t, err)
	_, section, _ := strings.Cut(string(text), "## "+heading)
	section, _, _ = strings.Cut(section, "\n## ")
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*`) \\| .{15,} \\|$").FindAllStringSubmatch(section, -1) {
		for listed := range strings.SplitSeq(strings.ReplaceAll(row[1], "`", ""), ", ") {
			if strings.Contains("."+name+".", "."+listed+".") {
				return true
			}
		}
	}
	return false
}

// leaf is a field that holds no others, with a document for each value worth trying.
type leaf struct {
	path     string
	readOnly bool
	examples []any
}

func (d discovery) leaves(s schema) []leaf {
	switch {
	case s.Ref != "":
		found := d.leaves(d.Schemas[s.Ref])
		for i := range found {
			found[i].readOnly = found[i].readOnly || s.ReadOnly
		}
		return found
	case s.Items != nil:
		item := *s.Items
		item.ReadOnly = s.ReadOnly
		return wrapped(d.leaves(item), "", func(value any) any { return []any{value} })
	case len(s.Properties) == 0:
		return []leaf{{readOnly: s.ReadOnly, examples: examplesOf(s)}}
	}
	var found []leaf
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		found = append(found, wrapped(d.leaves(s.Properties[name]), name, func(value any) any { return object{name: value} })...)
	}
	return found
}

func wrapped(leaves []leaf, name string, wrap func(any) any) []leaf {
	for i, l := range leaves {
		leaves[i].path = strings.Trim(name+"."+l.path, ".")
		for j, example := range l.examples {
			l.examples[j] = wrap(example)
		}
	}
	return leaves
}

func examplesOf(s schema) (examples []any) {
	for _, value := range s.Enum {
		if !strings.Contains(value, "UNSPECIFIED") && !strings.HasPrefix(value, "UNKNOWN") && value != "STANDARD" {
			examples = append(examples, value)
		}
	}
	switch {
	case len(examples) > 0:
		return examples
	case s.AdditionalProperties != nil:
		return []any{object{"key": "value"}}
	case s.Format == "google-duration":
		return []any{"5400s"}
	case s.Format == "int64":
		return []any{"3"}
	}
	return map[string][]any{"object": {object{}}, "boolean": {true}, "integer": {3}, "string": {"2031-05-02T17:00:00Z"}}[s.Type]
}

func merged(base, patch any) any {
	switch b := base.(type) {
	case object:
		result := maps.Clone(b)
		for key, value := range patch.(object) {
			result[key] = merged(b[key], value)
		}
		return result
	case []any:
		return []any{merged(b[0], patch.([]any)[0])}
	}
	return patch
}

func patched(t *testing.T, base string, patch any) []byte {
	var document object
	must(t, json.Unmarshal([]byte(base), &document))
	text, err := json.Marshal(merged(document, patch))
	must(t, err)
	return text
}

// Some fields mean something only beside others, so each is tried in several settings.
var requestSettings = []string{
	`{"tpu":{"nodeSpec":[{"nodeId":"n","node":{"acceleratorType":"v6e-8","runtimeVersion":"r"}}]},"state":{"state":"SUSPENDED"}}`,
	`{"tpu":{"nodeSpec":[{"multiNodeParams":{"nodeCount":2,"nodeIdPrefix":"p"},"node":{"acceleratorConfig":{"type":"V5P","topology":"2x2x1"},
		"runtimeVersion":"r","dataDisks":[{"sourceDisk":"a/b"}]}}]},"state":{"state":"FAILED","failedData":{"error":{"code":8}}}}`,
}

// speltAs gives a setting v2's name for the multislice parameters when the field under trial has it.
func speltAs(field, setting string) string {
	if strings.Contains(field, "multisliceParams") {
		return strings.ReplaceAll(setting, "multiNodeParams", "multisliceParams")
	}
	return setting
}

var aRequest = fleet.Name{Project: project, Zone: zone, Collection: fleet.Requests, ID: "run"}

func survivesTheForm(t *testing.T, example any) bool {
	// Free text must be something that the form would not complete or respell.
	text, err := json.Marshal(example)
	must(t, err)
	if !strings.Contains(string(text), `Time":`) {
		must(t, json.Unmarshal(bytes.ReplaceAll(text, []byte("2031-05-02T17:00:00Z"), []byte("a/text")), &example))
	}
	return slices.ContainsFunc(requestSettings, func(setting string) bool {
		setting = speltAs(string(text), setting)
		plain, _ := tpuspec.Read([]byte(setting))
		spec, err := tpuspec.Read(patched(t, setting, example))
		must(t, err)
		draft, _ := form.Fill(aRequest, spec, tpuspec.V2Alpha1)
		rebuilt, problems := draft.Spec(form.Clock{})
		return len(problems) == 0 && tpuspec.Equivalent(rebuilt, spec) && !tpuspec.Equivalent(plain, spec)
	})
}

func TestEveryInputFieldIsInTheFormOrExcused(t *testing.T) {
	t.Parallel()
	for _, api := range []tpuspec.API{tpuspec.V2, tpuspec.V2Alpha1} {
		d, tried := readDiscovery(t, api), 0
		for _, l := range d.leaves(schema{Ref: "QueuedResource"}) {
			for _, example := range l.examples {
				if tried++; !l.readOnly && !survivesTheForm(t, example) && !excused(t, "Inputs", l.path) {
					t.Errorf("%s: the form loses %s: %v", api, l.path, example)
				}
			}
		}
		if tried < 100 {
			t.Errorf("%s: only %d values were found to try", api, tried)
		}
	}
}

// shown is the detail page of a document, without its raw JSON.
func shown(t *testing.T, collection fleet.Collection, document []byte) string {
	seen, name := fleet.Observation{}, aRequest.Sibling(collection, "run")
	if collection == fleet.Nodes {
		var wire alpha.Node
		must(t, json.Unmarshal(document, &wire))
		seen, _ = tpu.ObserveNode(project, &wire, document)
	} else {
		spec, err := tpuspec.Read(document)
		must(t, err)
		spec.CreateTime = cmp.Or(spec.CreateTime, "2031-05-01T00:00:00Z") // durations count from it
		seen, _ = tpu.ObserveRequest(project, spec, document, tpuspec.V2Alpha1)
	}
	now := time.Date(2031, 5, 2, 17, 30, 0, 0, time.UTC)
	entry := &fleet.Entry{Resource: &fleet.Resource{Name: name, CreateTime: seen.CreateTime, Facts: seen.Facts}}
	var html bytes.Buffer
	ctx := views.WithFrame(t.Context(), &views.Frame{Now: now, URL: &url.URL{Path: "/"}, Guides: fleet.Guides{fleet.TPUSource: tpu.Guide{}}})
	must(t, views.DetailPage(views.Detail{Name: name, Entry: entry, Spec: views.NodeSpecOf(name, document, views.KeptFields{})}).Render(ctx, &html))
	page, err := goquery.NewDocumentFromReader(&html)
	must(t, err)
	return textOf(page.Find("main"))
}

func TestEveryFieldIsOnTheDetailPageOrExcused(t *testing.T) {
	t.Parallel()
	settings := map[fleet.Collection][]string{
		fleet.Requests: requestSettings,
		fleet.Nodes:    {`{"acceleratorType":"v6e-8"}`, `{"upcomingMaintenance":{"maintenanceStatus":"PENDING","type":"SCHEDULED"}}`},
	}
	for _, api := range []tpuspec.API{tpuspec.V2, tpuspec.V2Alpha1} {
		d := readDiscovery(t, api)
		for collection, root := range map[fleet.Collection]string{fleet.Requests: "QueuedResource", fleet.Nodes: "Node"} {
			for _, l := range d.leaves(schema{Ref: root}) {
				// What only Google sets on a node is on the node's own page.
				visible := l.readOnly && strings.Contains(l.path, ".node.")
				for _, setting := range settings[collection] {
					setting = speltAs(l.path, setting)
					for _, example := range l.examples {
						visible = visible || shown(t, collection, patched(t, setting, example)) != shown(t, collection, []byte(setting))
					}
				}
				if !visible && !excused(t, "Outputs", l.path) {
					t.Errorf("%s: no page shows %s.%s", api, root, l.path)
				}
			}
		}
	}
}

func TestEveryQueuedResourceMethodIsCalledOrExcused(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	w.wantStatus(w.submit(create("new")), "succeeded", "")
	w.wantStatus(w.submit(verb("reset", request("run"))), "succeeded", "")
	w.announceMaintenance("run")
	w.wantStatus(w.submit(verb("maintain", request("run"))), "succeeded", "")
	w.wantStatus(w.submit(forceDelete("run")), "succeeded", "")
	for _, api := range []tpuspec.API{tpuspec.V2, tpuspec.V2Alpha1} {
		methods := readDiscovery(t, api).Resources["projects"].Resources["locations"].Resources["queuedResources"].Methods
		if len(methods) < 5 {
			t.Fatalf("%s: only %d methods were found", api, len(methods))
		}
		for name := range methods {
			if w.cloud.CallCount("queuedResources."+name) == 0 && !excused(t, "Methods", name) {
				t.Errorf("%s: nothing calls %s", api, name)
			}
		}
	}
}
