package gcloud

import (
	"strings"
	"testing"
)

func TestCommandsInScripts(t *testing.T) {
	const job = "lab/us-east5-a/job on-demand"
	// In a script, PLAIN is a whole create, and CREATE one that lacks the id and the zone.
	for name, c := range map[string]struct{ script, drafts, problem string }{
		"settings":                {"gcloud config set project other\ngcloud config set compute/zone us-east5-a\nCREATE job", "other/us-east5-a/job on-demand", ""},
		"settings chained":        {"gcloud auth login && gcloud config set core/project other && PLAIN", "other/us-east5-a/job on-demand", ""},
		"environment wins":        {"gcloud config set project a\nexport CLOUDSDK_CORE_PROJECT=b\nPLAIN", "b/us-east5-a/job on-demand", ""},
		"flags first":             {"gcloud --project b -q alpha compute tpus --zone US-EAST5-A queued-resources create" + hardware + "job", "b/us-east5-a/job on-demand", ""},
		"full name":               {"CREATE projects/b/locations/us-east1-d/queuedResources/x", "b/us-east1-d/x on-demand", ""},
		"node":                    {"gcloud compute tpus tpu-vm create n --zone us-east5-a", "", "not a queued resource"},
		"node as well":            {"PLAIN || gcloud compute tpus tpu-vm create n", job, "tpu-vm create on line 1"},
		"commented out":           {"# PLAIN", "", "commented out"},
		"something else":          {"gcloud compute tpus queued-resources list", "", "holds no request"},
		"nothing":                 {"", "", "holds no request"},
		"setting unset":           {"gcloud config set project other\ngcloud config unset core/project\nPLAIN", job, ""},
		"configuration":           {"gcloud config configurations activate work\nPLAIN", "/us-east5-a/job on-demand", "gcloud configuration"},
		"name in a variable":      {"G=gcloud; ${G} compute tpus queued-resources create job --zone us-east5-a" + hardware, job, ""},
		"name not set":            {"$G compute tpus queued-resources create job --zone us-east5-a" + hardware, job, ""},
		"path script":             {"source ~/sdk/path.bash.inc\nPLAIN", job, ""},
		"delete first":            {"gcloud compute tpus tpu-vm delete old\ngcloud compute tpus queued-resources delete old\nPLAIN", job, ""},
		"two creates":             {"# première\nPLAIN \\\n\n# seconde\nCREATE 2nd --zone us-east1-d", job + ", lab/us-east1-d/2nd on-demand", ""},
		"id in brackets":          {"CREATE \\\n<id> --zone us-east5-a", "lab/us-east5-a/ on-demand", "placeholder <id>"},
		"address on its own line": {"curl -d '{" + body + "}'\n" + address, "lab/us-east5-a/job spot", "Line 2 starts with https://tpu."},
	} {
		t.Run(name, func(t *testing.T) {
			script := strings.NewReplacer("PLAIN", plain, "CREATE", verb+hardware).Replace(c.script)
			wantDrafts(t, read(script), c.drafts, c.problem)
		})
	}
}
