package shell_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tpuboard/internal/gcloud"
	"tpuboard/internal/tpuspec"
)

const (
	verb     = "gcloud compute tpus queued-resources create "
	hardware = " --accelerator-type=v6e-8 --runtime-version=rt "
	// plain is a whole command, to which a test adds flags.
	plain = verb + "job --zone=us-east5-a" + hardware
)

func now() time.Time { return time.Date(2031, 5, 2, 12, 0, 0, 0, time.UTC) }

// read goes through package gcloud, so that a test sees what a person who pasted the text would get.
func read(text string) gcloud.Result {
	return gcloud.Read(text, gcloud.Options{Project: "lab", Now: now()})
}

func messages(result gcloud.Result) string {
	all := result.Problems.Error()
	for _, request := range result.Requests {
		all += " " + request.Problems.Error()
	}
	return strings.TrimSpace(all)
}

// summary gives each draft as "project/zone/id tier".
func summary(result gcloud.Result) string {
	var drafts []string
	for _, request := range result.Requests {
		target := request.Target
		drafts = append(drafts, target.Project+"/"+target.Zone+"/"+target.ID+" "+string(tpuspec.TierOf(request.Spec, tpuspec.V2Alpha1)))
	}
	return strings.Join(drafts, ", ")
}

func wantClean(t *testing.T, result gcloud.Result, requests int) {
	t.Helper()
	if messages(result) != "" || len(result.Requests) != requests {
		t.Fatalf("got [%s] and problems %q, want %d requests and no problem", summary(result), messages(result), requests)
	}
}

func wantProblems(t *testing.T, result gcloud.Result, words ...string) {
	t.Helper()
	got := messages(result)
	if got == "" {
		t.Errorf("got [%s] with no problem", summary(result))
	}
	for _, word := range words {
		if !strings.Contains(got, word) {
			t.Errorf("problems %q do not mention %q", got, word)
		}
	}
}

// wantDrafts checks the drafts, and that there is a problem only when one is described.
func wantDrafts(t *testing.T, result gcloud.Result, drafts, problem string) {
	t.Helper()
	if got := summary(result); got != drafts {
		t.Errorf("drafts = [%s], want [%s]", got, drafts)
	}
	if problem != "" {
		wantProblems(t, result, problem)
	} else if got := messages(result); got != "" {
		t.Errorf("unexpected problems: %s", got)
	}
}

func parseSpec(t *testing.T, document string) *tpuspec.Spec {
	t.Helper()
	spec, err := tpuspec.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func wantSpec(t *testing.T, got *tpuspec.Spec, document string) {
	t.Helper()
	if want := parseSpec(t, document); !tpuspec.Equivalent(got, want) {
		t.Errorf("spec (-want +got):\n%s", specDiff(want, got))
	}
}

func specDiff(want, got *tpuspec.Spec) string {
	text := func(spec *tpuspec.Spec) string {
		canonical, _ := tpuspec.Canonical(spec)
		document, _ := json.MarshalIndent(canonical, "", " ")
		return string(document)
	}
	return cmp.Diff(text(want), text(got))
}

// specWith is the spec of the plain command, with more fields on the request and on its node.
func specWith(request, node string) string {
	if !strings.Contains(node, "networkConfig") {
		node += `"networkConfig": {"enableExternalIps": true},`
	}
	return `{` + request + `"tpu": {"nodeSpec": [{"node": {` + node + `"acceleratorType": "v6e-8", "runtimeVersion": "rt"}}]}}`
}
