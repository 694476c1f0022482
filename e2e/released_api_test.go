package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"tpuboard/internal/sim"
)

func TestReleasedRoutesAnswer(t *testing.T) {
	w := newWorld(t)
	w.hold(sim.Fault{})
	server := format2Binary(w, newInbox(t).url)
	equal(t, server.status("/no-such-route"), http.StatusNotFound)
	for _, route := range testdataLines(t, "released/routes.txt") {
		if route == "GET /events" { // its reply never ends
			server.follow("/")
			continue
		}
		method, path, _ := strings.Cut(route, " ")
		got := server.do(method, path, "", "Content-Type", "application/x-www-form-urlencoded")
		if got.status == http.StatusNotFound || got.status == http.StatusMethodNotAllowed || got.status >= 500 {
			t.Errorf("%s: status %d", route, got.status)
		}
	}
}

// fieldTypes has a line for each value in a JSON document, such as "prefix .items[].chips number".
func fieldTypes(path string, value any) []string {
	switch value := value.(type) {
	case object:
		lines := []string{path + " object"}
		for key, field := range value {
			lines = append(lines, fieldTypes(path+"."+key, field)...)
		}
		return lines
	case []any:
		lines := []string{path + " array"}
		for _, element := range value {
			lines = append(lines, fieldTypes(path+"[]", element)...)
		}
		return lines
	case string:
		return []string{path + " string"}
	case float64:
		return []string{path + " number"}
	case bool:
		return []string{path + " boolean"}
	}
	return []string{path + " null"}
}

func TestReleasedJSONFieldsBodiesAndErrors(t *testing.T) {
	w := format2World(t)
	release := w.hold(sim.Fault{})
	w.start()
	var lines []string
	call := func(method, route, id, body string) (madeID string) {
		t.Helper()
		got := w.do(method, "/api/v1"+strings.Replace(route, "{id}", id, 1), body)
		label, fields := fmt.Sprintf("%s %s %d", method, route, got.status), decode[object](t, got, got.status)
		if got.status >= 400 {
			label += " " + decode[struct{ Error apiError }](t, got, got.status).Error.Kind
		}
		lines = append(lines, fieldTypes(label+" $", fields)...)
		madeID, _ = fields["id"].(string)
		return madeID
	}
	for _, route := range []string{"/queued-resources?deleted=true", "/nodes?deleted=true", "/sources", "/capacity", "/actions", "/keep-alives", "/races", "/nodes?limit=0"} {
		call("GET", route, "", "")
	}
	call("GET", "/actions/{id}", "nothing", "")
	call("POST", "/import", "", "gcloud compute tpus queued-resources create x --zone=us-east5-a --accelerator-type=v6e-8 --nonsense")

	// Unknown fields are refused, so a body that is accepted has only known ones.
	for _, line := range testdataLines(t, "released/bodies.txt") {
		route, body, _ := strings.Cut(line, " ")
		id := call("POST", route, "", body)
		if id == "" {
			t.Errorf("refused: %s", line)
		}
		call("GET", route+"/{id}", id, "")
		if route != "/actions" {
			call("DELETE", route+"/{id}", id, "")
		}
	}
	call("POST", "/actions/{id}/abandon", format2HalfRequeue, "")
	for _, refused := range []object{create("train"), verb("reset", request("expired")), {"verb": "reset", "target": request("novel"), "createTime": "2020-01-01T00:00:00Z"}} {
		got := w.try(refused)
		lines = append(lines, fmt.Sprintf("POST /actions %d %s", got.status, decode[struct{ Error apiError }](t, got, got.status).Error.Kind))
	}

	w.cloud.SetUnreachable(project, otherZone, true)
	release()
	w.until("a zone is unreachable", func() bool { return len(w.sources()[0].Unreachable) > 0 })
	call("GET", "/sources", "", "")
	w.cloud.Inject(sim.Fault{Error: sim.APIDisabled(project)})
	w.until("the project is unreadable", func() bool { return w.sources()[0].Error.Kind == "api-disabled" })
	call("GET", "/sources", "", "")
	w.token = "wrong"
	call("GET", "/sources", "", "")
	keepsLines(t, "released/json.txt", lines)
}

// The description lists the values, error kinds among them, that no one fleet shows all of.
func TestReleasedOperationsParametersAndValuesAreDescribed(t *testing.T) {
	api, err := openapi3.NewLoader().LoadFromData([]byte(newWorld(t).start().body("/api/v1/openapi.json")))
	must(t, err)
	var lines []string
	for path, item := range api.Paths.Map() {
		for method, operation := range item.Operations() {
			lines = append(lines, fmt.Sprintf("%s %s is %s", method, path, operation.OperationID))
			for _, parameter := range operation.Parameters {
				lines = append(lines, fmt.Sprintf("%s %s takes %s", method, path, parameter.Value.Name))
			}
		}
	}
	for name, schema := range api.Components.Schemas {
		for field, property := range schema.Value.Properties {
			for _, value := range property.Value.Enum {
				lines = append(lines, fmt.Sprintf("%s.%s may be %v", name, field, value))
			}
		}
	}
	keepsLines(t, "released/openapi.txt", lines)
}

func TestReleasedFiltersPickTheSameRows(t *testing.T) {
	w := format2AsStored(t)
	for _, line := range testdataLines(t, "released/filters.txt") {
		path, _, _ := strings.Cut(line, " ")
		if got := picked(w.site, path); got != line {
			t.Errorf("released: %s\n   today: %s", line, got)
		}
	}
}

// picked is the path, and then the ids that it lists. For the activity it has their number.
func picked(s site, path string) string {
	s.t.Helper()
	found := []string{path}
	switch route, _, _ := strings.Cut(path, "?"); route {
	case "/activity.csv":
		found = append(found, fmt.Sprint(len(csvRows(s.t, s.body(path)))-1))
	case "/capacity/use.csv":
		found = append(found, csvRows(s.t, s.body(path))[1][0])
	case "/queued-resources.csv", "/nodes.csv":
		for _, row := range csvRows(s.t, s.body(path))[1:] {
			found = append(found, row[0])
		}
	default:
		found = append(found, ids(get[list[item]](s, strings.TrimPrefix(path, "/api/v1")).Items)...)
	}
	return strings.Join(found, " ")
}

func TestReleasedMetricsKeepTheirLabels(t *testing.T) {
	metrics := format2AsStored(t).body("/metrics")
	lines := regexp.MustCompile(`TYPE tpuboard_.*`).FindAllString(metrics, -1)
	label := regexp.MustCompile(`(\w+)="([^"]*)"`)
	for _, series := range regexp.MustCompile(`(?m)^(tpuboard_\w+)\{(.*)\}`).FindAllStringSubmatch(metrics, -1) {
		values := map[string]string{}
		for _, pair := range label.FindAllStringSubmatch(series[2], -1) {
			values[pair[1]] = pair[2]
			lines = append(lines, series[1]+" "+pair[0])
		}
		if values["phase"] != "" {
			lines = append(lines, fmt.Sprintf("%s state=%q has phase=%q", series[1], values["state"], values["phase"]))
		}
	}
	keepsLines(t, "released/metrics.txt", lines)
}
