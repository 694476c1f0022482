package gcloud

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

func job() fleet.Name {
	return fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Requests, ID: "job"}
}

func TestCommandText(t *testing.T) {
	spec := parseSpec(t, specWith(`"spot": {}, "queueingPolicy": {"validUntilDuration": "129600s"},`,
		`"description": "it's $5", "metadata": {"hosts": "a,b", "note": "one\r\ntwo"}, "networkConfig": {"network": "default"},`))
	got, omitted := Command(job(), spec, false)
	want := `gcloud compute tpus queued-resources create job \
  --project=lab \
  --zone=us-east5-a \
  --node-id=job \
  --accelerator-type=v6e-8 \
  --runtime-version=rt \
  --description='it'\''s $5' \
  --internal-ips \
  --valid-until-duration=1d12h \
  --spot \
  --metadata=$'^~^hosts=a,b~note=one\r\ntwo'`
	if diff := cmp.Diff(want, got); diff != "" || omitted != nil {
		t.Errorf("omitted %q, command (-want +got):\n%s", omitted, diff)
	}
}

func TestCommandTrack(t *testing.T) {
	for _, c := range []struct {
		request, node, flag string
		alpha               bool
	}{
		{`"provisioningModel": "SPOT",`, "", "--spot", false},
		{`"provisioningModel": "STANDARD", "guaranteed": {"reserved": true},`, "", "--reserved", false},
		{`"guaranteed": {"minDuration": "3600s"},`, "", "--min-duration=3600s", false},
		{`"reservationName": "projects/host/locations/us-east5-a/reservations/-",`, "", "--reservation-host-project=host", false},
		{`"reservationName": "projects/lab/locations/us-east5-a/reservations/r",`, "", "--reservation=projects/lab/", true},
		{"", `"bootDiskConfig": {"customerEncryptionKey": {"kmsKeyName": "k"}},`, "--boot-disk=kms-key=k", true},
		{`"bestEffort": {},`, "", "--best-effort", true},
		{`"provisioningModel": "FLEX_START",`, "", "--provisioning-model=flex-start", true},
		{`"spot": {},`, `"autocheckpointEnabled": true,`, "--provisioning-model=spot", true},
		{"", `"networkConfigs": [{"network": "a"}, {}],`, "--network-config=network=a \\\n  --network-config=network=", true},
		{"", `"schedulingConfig": {"spot": true},`, "--spot", false},
	} {
		got, _ := Command(job(), parseSpec(t, specWith(c.request, c.node)), false)
		if !strings.Contains(got, c.flag) || strings.Contains(got, "gcloud alpha") != c.alpha {
			t.Errorf("want %s with alpha %t, got:\n%s", c.flag, c.alpha, got)
		}
	}
}

func TestWhatIsLeftOutComesBackAsAProblem(t *testing.T) {
	spec := parseSpec(t, specWith(`"runDuration": {"terminationTime": "2031-06-01T00:00:00Z"},`,
		`"bootDiskConfig": {"diskSizeGb": "200"}, "metadata": {"token": "hunter2", "a\n$(b)": "c"},`))
	command, omitted := Command(job(), spec, true)
	if !slices.Equal(omitted, []string{"the boot disk size", "the end time"}) {
		t.Errorf("omitted = %q", omitted)
	}
	if strings.Contains(command, "hunter2") || strings.Contains(command, "$(") {
		t.Errorf("unsafe command:\n%s", command)
	}
	got := read(command + "\n" + strings.Replace(plain, "job", "next", 1))
	first := got.Requests[0].Problems
	if !strings.Contains(first.Of(""), "the boot disk size, the end time") || !strings.Contains(first.Of(fleet.FieldMetadata), "token") {
		t.Errorf("problems = %q", first)
	}
	if len(got.Requests[1].Problems) > 0 {
		t.Errorf("the next command has problems: %q", got.Requests[1].Problems)
	}
}

func TestCommandOfAnEmptySpec(t *testing.T) {
	command, _ := Command(fleet.Name{}, &tpuspec.Spec{}, false)
	wantProblems(t, read(command), "placeholder", "no zone", "no runtime")
}
