package e2e

import (
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestRealGcloudListsCreatesResizesAndDeletesInTheSimulatedCompute(t *testing.T) {
	if _, err := exec.LookPath("gcloud"); err != nil {
		t.Skip("no gcloud on PATH")
	}
	t.Parallel()
	const instant = time.Microsecond
	cloud := sim.New(sim.Options{Timing: sim.Timing{Admit: instant, Provision: instant, Delete: instant}})
	cloud.AddProject("lab")
	server := httptest.NewServer(cloud)
	t.Cleanup(server.Close)
	skipUnlessGcloudMakesSlices(t, server.URL)
	gcloud := func(args string) string {
		t.Helper()
		command := localGcloud(t, server.URL, "")
		command.Args = strings.Fields("gcloud compute " + args + " --project=lab")
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("gcloud compute %s: %v\n%s", args, err, output)
		}
		return string(output)
	}
	const (
		at      = " --zone=us-central1-c"
		parts   = "projects/lab/regions/us-central1/"
		slice   = "projects/lab/locations/us-central1-c/instanceGroupManagers/s1"
		machine = " --machine-type=tpu7x-standard-4t --maintenance-policy=TERMINATE --boot-disk-type=hyperdisk-balanced --provisioning-model=SPOT" +
			" --image-project=ubuntu-os-accelerator-images --image-family=ubuntu-accel-2404-amd64-tpu-tpu7x"
	)
	gcloud("instances create vm1" + at + machine)
	gcloud("instance-templates create s1 --instance-template-region=us-central1" + machine)
	gcloud("resource-policies create workload-policy s1 --region=us-central1 --type=high-throughput --accelerator-topology=2x2x2")
	gcloud("instance-groups managed create s1 --size=2 --target-size-policy-mode=bulk --default-action-on-vm-failure=do-nothing" + at +
		" --template=" + parts + "instanceTemplates/s1 --workload-policy=" + parts + "resourcePolicies/s1")
	listed := gcloud("instances list")
	contains(t, listed, "vm1", "s1-", "tpu7x-standard-4t")
	equal(t, strings.Count(listed, "RUNNING"), 3)

	gcloud("instance-groups managed resize s1 --size=0" + at)
	equal(t, cloud.State(slice), "INCOMPLETE")
	gcloud("instance-groups managed delete s1" + at)
	gcloud("instances delete vm1" + at)
	equal(t, cloud.Compute.Left("lab"), []string{
		"projects/lab/locations/us-central1/instanceTemplates/s1", "projects/lab/locations/us-central1/resourcePolicies/s1",
	})
}
