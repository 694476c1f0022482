package form

import (
	"encoding/json"
	"flag"
	"maps"
	"net/url"
	"strings"
	"testing"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"
	"pgregory.net/rapid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

var clock = Clock{Now: time.Date(2031, 5, 2, 12, 0, 0, 0, time.UTC)}

func with(typed Draft) Draft {
	draft := Draft{fleet.FieldProject: "lab", fleet.FieldZone: "us-east5-a", fleet.FieldID: "run", fleet.FieldType: "v6e-8", fleet.FieldTier: "on-demand"}
	maps.Copy(draft, typed)
	return draft
}

func TestWhatIsTypedBecomesGooglesJSON(t *testing.T) {
	for want, typed := range map[string]Draft{
		`"queueingPolicy":{"validUntilDuration":"5400s"}`:                                       {fleet.FieldDeadline: "in 90 Minutes"},
		`"queueingPolicy":{"validUntilTime":"2031-05-02T15:00:00Z"}`:                            {fleet.FieldDeadline: "2031-05-02 17:00 +02:00"},
		`"queueingPolicy":{"validAfterDuration":"129600s"}`:                                     {fleet.FieldStartAfter: "1d12h"},
		`"queueingPolicy":{"validAfterTime":"2031-05-03T00:00:00Z"}`:                            {fleet.FieldStartAfter: "2031-05-03T00:00:00Z"},
		`"validInterval":{"endTime":"2031-05-02T14:00:00Z","startTime":"2031-05-02T13:00:00Z"}`: {fleet.FieldStartAfter: "3600s", fleet.FieldDeadline: "2h"},
		`"guaranteed":{"reserved":true}`:                                                        {fleet.FieldTier: "reserved"},
		`"guaranteed":{"minDuration":"21600s"}`:                                                 {fleet.FieldTier: "guaranteed", fleet.FieldMinDuration: "6h"},
		`"reservationName":"projects/lab/locations/us-east5-a/reservations/ours"`:               {fleet.FieldTier: "reserved", fleet.FieldReservation: "ours"},
		`"provisioningModel":"FLEX_START","runDuration":{"maxRunDuration":"604800s"}`:           {fleet.FieldTier: "FLEX_START", fleet.FieldRunTime: "1w"},
		`"acceleratorType":"v5litepod-16","runtimeVersion":"v2-alpha-tpuv5-lite"`:               {fleet.FieldType: " V5E-16"},
		`"acceleratorConfig":{"topology":"2x2x4","type":"V5P"},"runtimeVersion":"v2-alpha-tpuv5"`: {
			fleet.FieldType: "", fleet.FieldFamily: "v5p", fleet.FieldTopology: "2 × 2 × 4"},
		`{"mode":"READ_ONLY","sourceDisk":"projects/lab/zones/us-east5-a/disks/data","workerIds":["0","1"]}`: {fleet.FieldDataDisks: "data, Mode = read-only, workers=0+1\n\n"},
		`"scope":["https://www.googleapis.com/auth/cloud-platform"]`:                                         {fleet.FieldScopes: "cloud-platform,"},
	} {
		spec, problems := with(typed).Spec(clock)
		if got, _ := json.Marshal(spec); len(problems) > 0 || !strings.Contains(string(got), want) {
			t.Errorf("%v gave %s %v, want %s", typed, got, problems, want)
		}
	}
}

func TestNothingTypedIsDroppedInSilence(t *testing.T) {
	for field, text := range map[fleet.Field]string{
		fleet.FieldTier: "", fleet.FieldSlices: "two", fleet.FieldDeadline: "2031-05-02 17:00",
		fleet.FieldWorkload: "throughput-optimized", fleet.FieldLabels: "a=1 a=2", fleet.FieldMetadata: "s3cret", fleet.FieldDataDisks: "d,moed=ro",
		fleet.FieldMoreNICs: "network=n,external-ips=perhaps",
	} {
		_, problems := with(Draft{field: text}).Spec(clock)
		if len(problems) != 1 || problems[0].Field != field || strings.Contains(problems.Error(), "s3cret") {
			t.Errorf("%s=%q: %+v", field, text, problems)
		}
	}
}

func TestAnyMetadataSurvivesTheFormAndABrowser(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.OneOf(rapid.Just(tpuspec.StartupScriptKey), rapid.StringMatching(`[a-zA-Z0-9_-]{1,8}`))
		value := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.SampledFrom([]rune("\"\\=\n\r\t a#"))))
		node := &tpu.Node{AcceleratorType: "v6e-8", RuntimeVersion: "r", Metadata: rapid.MapOf(key, value).Draw(t, "metadata")}
		spec := &tpuspec.Spec{Tpu: &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{{NodeId: "run", Node: node}}}}
		draft, _ := Fill(with(nil).Target(), spec, tpuspec.V2Alpha1)
		posted := url.Values{}
		for field, text := range draft {
			posted.Set(string(field), strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n").Replace(text))
		}
		if again, problems := Posted(posted).Spec(clock); len(problems) > 0 || !tpuspec.Equivalent(again, spec) {
			t.Fatalf("%q, %v", tpuspec.FirstNode(again).Metadata, problems)
		}
	})
}
