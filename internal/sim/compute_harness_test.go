package sim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"tpuboard/internal/sim"
)

const (
	gce       = "/compute/v1/projects/lab/"
	gceZone   = gce + "zones/" + zone + "/"
	gceRegion = gce + "regions/us-east5/"
	tpusOnly  = `machineType eq ".*\b(ct|tpu)[0-9][^/]*"`

	// vmProperties takes the links' prefixes for the machine and disk types, and more fields of scheduling.
	vmProperties = `"machineType":"%sct6e-standard-4t","networkInterfaces":[{"network":"global/networks/default"}],
		"disks":[{"boot":true,"initializeParams":{"diskType":"%shyperdisk-balanced","sourceImage":"projects/p/global/images/i"}}],
		"scheduling":{"onHostMaintenance":"TERMINATE"%s}`
	spotVM = `,"provisioningModel":"SPOT"`
	flexVM = `,"provisioningModel":"FLEX_START","instanceTerminationAction":"DELETE","maxRunDuration":{"seconds":"3600"}`

	policyJSON = `{"name":"s","workloadPolicy":{"type":"HIGH_THROUGHPUT","acceleratorTopology":"4x4"}}`
	groupJSON  = `{"name":"s","targetSize":4,"targetSizePolicy":{"mode":"BULK"},"instanceTemplate":"projects/lab/regions/us-east5/instanceTemplates/s",
		"resourcePolicies":{"workloadPolicy":"projects/lab/regions/us-east5/resourcePolicies/s"},"instanceLifecyclePolicy":{"defaultActionOnFailure":"DO_NOTHING"}}`
)

func instance(id string) string { return here + "/instances/" + id }
func mig(id string) string      { return here + "/instanceGroupManagers/" + id }

func vmJSON(id, scheduling string) string {
	return `{"name":"` + id + `",` + fmt.Sprintf(vmProperties, "zones/"+zone+"/machineTypes/", "zones/"+zone+"/diskTypes/", scheduling) + "}"
}

func parsed[T any](w *world, text string) (value T) {
	w.t.Helper()
	w.ok(json.Unmarshal([]byte(text), &value))
	return value
}

// change makes a call that must be accepted, and returns the path of its operation.
func (w *world) change(method, target, body string) string {
	w.t.Helper()
	link := parsed[struct{ SelfLink string }](w, w.raw(method, target, body, http.StatusOK)).SelfLink
	return strings.TrimPrefix(link, "https://www.googleapis.com")
}

func (w *world) makeParts(scheduling string) {
	w.t.Helper()
	w.change(http.MethodPost, gceRegion+"instanceTemplates", `{"name":"s","properties":{`+fmt.Sprintf(vmProperties, "", "", scheduling)+"}}")
	w.change(http.MethodPost, gceRegion+"resourcePolicies", policyJSON)
	w.Advance(time.Minute)
}

// events returns the names of the VMs that have an operation of a type.
func (w *world) events(operationType string) (names []string) {
	w.t.Helper()
	text := w.read(gceZone + "operations?filter=" + url.QueryEscape(`operationType="`+operationType+`"`))
	for _, op := range parsed[struct{ Items []struct{ TargetLink string } }](w, text).Items {
		names = append(names, path.Base(op.TargetLink))
	}
	return names
}

// listVMs follows an aggregated list, and returns how many VMs each page had.
func (w *world) listVMs(filter string) (counts []int) {
	w.t.Helper()
	query := url.Values{"filter": {filter}, "fields": {"nextPageToken,items/*/instances(name)"}}
	for {
		page := parsed[struct {
			NextPageToken string
			Items         map[string]struct{ Instances []struct{ Name string } }
		}](w, w.read(gce+"aggregated/instances?"+query.Encode()))
		count := 0
		for _, scope := range page.Items {
			count += len(scope.Instances)
		}
		counts = append(counts, count)
		if page.NextPageToken == "" {
			return counts
		}
		query.Set("pageToken", page.NextPageToken)
	}
}

func (w *world) computeQuirks(q sim.ComputeQuirks) { w.SetQuirks(sim.Quirks{Compute: q}) }
