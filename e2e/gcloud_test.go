package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// localGcloud is Google's own client, with a configuration that can reach nothing but a simulator.
func localGcloud(t *testing.T, endpoint, args string) *exec.Cmd {
	command := exec.Command("gcloud", strings.Fields("compute tpus "+args)...)
	command.Env = append(os.Environ(), "CLOUDSDK_CONFIG="+t.TempDir(), "CLOUDSDK_API_ENDPOINT_OVERRIDES_TPU="+endpoint+"/",
		"CLOUDSDK_AUTH_ACCESS_TOKEN_FILE="+writeFile(t, "token", "local"), "CLOUDSDK_CORE_CHECK_GCE_METADATA=false", "CLOUDSDK_CORE_DISABLE_PROMPTS=1",
		"CLOUDSDK_CORE_DISABLE_USAGE_REPORTING=true", "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK=true", "CLOUDSDK_SURVEY_DISABLE_PROMPTS=true",
		"CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE="+endpoint+"/compute/v1/",
		"PYTHONDONTWRITEBYTECODE=",           // where this is set, Python compiles many of its modules again at each start
		"CLOUDSDK_METRICS_ENVIRONMENT=local") // without it gcloud asks the cloud metadata address where it runs
	return command
}

func (w *world) gcloud(args string) string {
	w.t.Helper()
	return w.runWhileTimePasses(localGcloud(w.t, w.endpoint, "queued-resources "+args+" --project="+project))
}

func (w *world) runWhileTimePasses(command *exec.Cmd) string {
	w.t.Helper()
	var output syncBuffer
	command.Stdout, command.Stderr = &output, &output
	must(w.t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				w.t.Fatalf("%s: %v\n%s", command, err, output.String())
			}
			return output.String()
		case <-time.After(50 * time.Millisecond):
			w.cloud.Advance(step)
		}
	}
}

func TestWhatRealGcloudDoesShowsOnTheDashboard(t *testing.T) {
	if _, err := exec.LookPath("gcloud"); err != nil {
		t.Skip("no gcloud on PATH")
	}
	w := newWorld(t)
	w.poll = slowInterval
	w.start().synced()
	at := " --zone=" + zone
	w.gcloud("create by-hand --node-count=2 --accelerator-type=v5p-8 --runtime-version=v2-alpha-tpuv5 --spot --labels=owner=rl" + at)
	w.until("it runs", w.sees("by-hand", "ACTIVE"))
	contains(t, w.textAt("/", row("by-hand")), "2 × v5p-8", "Spot", "rl")
	contains(t, w.gcloud("list --zone=-"), "by-hand", "ACTIVE")
	contains(t, w.gcloud("describe by-hand"+at), "acceleratorType: v5p-8")
	w.gcloud("reset by-hand" + at)
	equal(t, w.applied("queuedResources.reset"), 1)
	w.gcloud("delete by-hand --force" + at)
	w.until("it goes", w.sees("by-hand", ""))
}
