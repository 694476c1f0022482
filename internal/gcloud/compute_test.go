package gcloud

import (
	"strings"
	"testing"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

func TestAPastedComputeCreatePointsToTheForm(t *testing.T) {
	slice := fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Groups, ID: "run"}
	for _, paste := range []string{
		"gcloud compute instances create vm --zone=us-east5-a --machine-type=ct6e-standard-4t",
		"$ gcloud beta compute instance-templates create t \\\r\n  --machine-type ct6e-standard-4t",
		"Run:\n```\ngcloud --project lab alpha compute instance-groups managed create g --size=4\n```",
		ComputeCommands(slice, computespec.Spec{AcceleratorType: "v6e-16", Tier: fleet.Spot}, false, nil),
	} {
		result := Read(paste, Options{Project: "lab"})
		if len(result.Requests) > 0 || !strings.Contains(result.Problems.Error(), "Fill in the form") {
			t.Errorf("%s: %+v", paste, result)
		}
	}
}

func TestComputeCommandsWithholdMetadataAndKeepGapsInert(t *testing.T) {
	vm := fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Instances, ID: "run"}
	spec := computespec.Spec{AcceleratorType: "v6e-4", Tier: fleet.Spot, Metadata: map[string]string{"token": "s3cret"}}
	got := ComputeCommands(vm, spec, true, []string{"a\n$(b)"})
	if strings.Contains(got, "s3cret") || strings.Contains(got, "$(") || !strings.Contains(got, withheldNote+" token\ngcloud compute instances create run") {
		t.Error(got)
	}
}
