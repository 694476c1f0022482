package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"tpuboard/internal/computespec"
)

// runPrinted gives commands to a shell, as a person would paste them.
func (w *world) runPrinted(commands string) {
	w.t.Helper()
	shell := exec.Command("bash", "-c", commands)
	shell.Env = localGcloud(w.t, w.endpoint, "").Env
	shell.Env = append(shell.Env, "CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE="+w.endpoint+"/compute/v1/")
	w.runWhileTimePasses(shell)
}

// skipUnlessGcloudMakesSlices passes over a release from before the flags for flex-start and bulk groups were stable.
func skipUnlessGcloudMakesSlices(t *testing.T, endpoint string) {
	const tested = 588
	version := localGcloud(t, endpoint, "")
	version.Args = []string{"gcloud", "version"}
	output, err := version.Output()
	must(t, err)
	var release int
	if _, err := fmt.Sscanf(string(output), "Google Cloud SDK %d", &release); err != nil || release < tested {
		skipOutsideCI(t, fmt.Sprintf("the gcloud on PATH is release %d, and this needs %d", release, tested))
	}
}

// projectLink is the start of a link, which gcloud writes in full and tpuboard does not.
var projectLink = regexp.MustCompile(`https?://[^"]*?/projects/`)

// atGoogle reads a resource from the simulator, keeping the fields that T has.
func atGoogle[T any](w *world, link string) T {
	w.t.Helper()
	google := site{t: w.t, url: w.endpoint}
	document := decode[json.RawMessage](w.t, google.do(http.MethodGet, "/compute/v1/"+link, ""), http.StatusOK)
	var resource T
	must(w.t, json.Unmarshal(projectLink.ReplaceAll(document, []byte("projects/")), &resource))
	return resource
}

func TestThePrintedCommandsMakeWhatTheFormMakes(t *testing.T) {
	if _, err := exec.LookPath("gcloud"); err != nil {
		t.Skip("no gcloud on PATH")
	}
	w := newWorld(t)
	w.poll = slowInterval
	w.start().synced()
	skipUnlessGcloudMakesSlices(t, w.endpoint)
	const awkward = "a,b=c ~|;@ 'd' \"e\" $HOME `f` \\ !g\r\n\t^é "
	both := func(kind, acceleratorType string, more url.Values) {
		more.Set("metadata", "empty=\nnote="+strconv.Quote(awkward))
		more.Set("startup_script", "#!/bin/bash\necho \"$(date), it's up\"\n")
		more.Set("labels", "team=vision, blank=")
		w.createdByForm(w.site, computeForm(kind+"-form", acceleratorType, more))
		w.runPrinted(w.post("/new/preview", computeForm(kind+"-gcloud", acceleratorType, more)).html(t).Find("#equal-command pre").Text())
	}
	same := func(own, printed computespec.Properties) {
		t.Helper()
		delete(own.Labels, "tpuboard-action")
		equal(t, printed, own)
		equal(t, printed.Metadata.Items[1], computespec.MetadataItem{Key: "note", Value: awkward})
	}
	inZone := "projects/" + project + "/zones/" + zone

	both("vm", "v6e-8", url.Values{"tier": {"flex-start"}, "run_time": {"1d2h"}, "deadline": {"90m"}, "external_ips": {"on"}, "tags": {"ssh train"}})
	same(atGoogle[computespec.Properties](w, inZone+"/instances/vm-form"), atGoogle[computespec.Properties](w, inZone+"/instances/vm-gcloud"))

	both("slice", "v5p-16", url.Values{"boot_size": {"250"}, "subnetwork": {"default"}, "service_account": {"runner@lab.iam.gserviceaccount.com"}})
	own := atGoogle[computespec.Group](w, inZone+"/instanceGroupManagers/slice-form")
	printed := atGoogle[computespec.Group](w, inZone+"/instanceGroupManagers/slice-gcloud")
	same(atGoogle[computespec.Template](w, own.InstanceTemplate).Properties, atGoogle[computespec.Template](w, printed.InstanceTemplate).Properties)
	equal(t, atGoogle[computespec.Policy](w, printed.ResourcePolicies.WorkloadPolicy).WorkloadPolicy, atGoogle[computespec.Policy](w, own.ResourcePolicies.WorkloadPolicy).WorkloadPolicy)
	own.Name, own.Description, own.InstanceTemplate, own.ResourcePolicies = printed.Name, "", printed.InstanceTemplate, printed.ResourcePolicies
	equal(t, printed, own)

	// tpuboard did not make this one, so its copy comes from Google's replies.
	clone := "/new?clone=instance-groups/" + project + "/" + zone + "/slice-gcloud"
	w.until("it is listed", func() bool { return w.do(http.MethodGet, clone, "").status == http.StatusOK })
	page := w.page(clone)
	contains(t, page.Find("#metadata").Text(), strconv.Quote(awkward))
	equal(t, []string{page.Find("#boot_size").AttrOr("value", ""), textOf(page.Find(".notes"))}, []string{"250", ""})
}
