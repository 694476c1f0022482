package gcloud

import (
	"strings"
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// specWith is the spec of the plain command, with more fields on the request and on its node.
func specWith(request, node string) string {
	if !strings.Contains(node, "networkConfig") {
		node += `"networkConfig": {"enableExternalIps": true},`
	}
	return `{` + request + `"tpu": {"nodeSpec": [{"node": {` + node + `"acceleratorType": "v6e-8", "runtimeVersion": "rt"}}]}}`
}

func TestFlags(t *testing.T) {
	for _, c := range []struct{ flags, request, node string }{
		{"--spot", `"spot": {},`, ""},
		{"--spot --no-internal-ips --async -q --format json --verbosity=debug", `"spot": {},`, ""},
		{"--no-spot", "", ""},
		{"--SPOT=True", `"spot": {},`, ""},
		{"--best_effort", `"bestEffort": {},`, ""},
		{"--min-duration 90m", `"guaranteed": {"minDuration": "5400s"},`, ""},
		{"--reserved", `"guaranteed": {"reserved": true},`, ""},
		{"--reservation=pool", `"reservationName": "projects/lab/locations/us-east5-a/reservations/pool",`, ""},
		{"--provisioning-model=Flex-Start --max-run-duration=P1DT2H", `"provisioningModel": "FLEX_START", "runDuration": {"maxRunDuration": "93600s"},`, ""},
		{"--valid-until-time='2031-05-03 9:30 pm +02:00'", `"queueingPolicy": {"validUntilTime": "2031-05-03T19:30:00Z"},`, ""},
		{"--valid-after-time=+PT2H", `"queueingPolicy": {"validAfterTime": "2031-05-02T14:00:00Z"},`, ""},
		{"--valid-after-duration=1h --valid-until-duration=1d", `"queueingPolicy": {"validInterval": {"startTime": "2031-05-02T13:00:00Z", "endTime": "2031-05-03T12:00:00Z"}},`, ""},
		{"--labels 'a=1, b=' --tags=x,y,", "", `"labels": {"a": "1", "b": ""}, "tags": ["x", "y"],`},
		{"--metadata='^::^a=1,2::b= x=y '", "", `"metadata": {"a": "1,2", "b": " x=y "},`},
		{"--valid-until-duration 2d6h", `"queueingPolicy": {"validUntilDuration": "194400s"},`, ""},
		{"--valid-after-time 2031-06-01T08:00:00Z --valid-until-time 2031-06-02T08:00:00Z", `"queueingPolicy": {"validInterval": {"startTime": "2031-06-01T08:00:00Z", "endTime": "2031-06-02T08:00:00Z"}},`, ""},
		{"--provisioning-model=FLEX_START", `"provisioningModel": "FLEX_START",`, ""},
		{"--service-account sa@lab.iam.gserviceaccount.com --scopes=a,b", "", `"serviceAccount": {"email": "sa@lab.iam.gserviceaccount.com", "scope": ["a", "b"]},`},
		{"--network=n --subnetwork=s --internal-ips --shielded-secure-boot", "", `"networkConfig": {"network": "n", "subnetwork": "s"}, "shieldedInstanceConfig": {"enableSecureBoot": true},`},
		{`--description="l'été, 試験"`, "", `"description": "l'été, 試験",`},
		{"--range=10.0.0.0/29 --autocheckpoint-enabled", "", `"cidrBlock": "10.0.0.0/29", "autocheckpointEnabled": true,`},
		{"--data-disk source=d --data-disk=mode=READ_ONLY,source=e", "", `"dataDisks": [{"sourceDisk": "d"}, {"sourceDisk": "e", "mode": "READ_ONLY"}],`},
		{"--boot-disk confidential-compute=True,kms-key=k", "", `"bootDiskConfig": {"enableConfidentialCompute": true, "customerEncryptionKey": {"kmsKeyName": "k"}},`},
		{"--network-config network=a,external-ips=true --network-config subnetwork=b", "", `"networkConfigs": [{"network": "a", "enableExternalIps": true}, {"subnetwork": "b"}],`},
	} {
		t.Run(c.flags, func(t *testing.T) {
			got := read(plain + c.flags)
			wantClean(t, got, 1)
			wantSpec(t, got.Requests[0].Spec, specWith(c.request, c.node))
		})
	}
}

func TestSlicesByFamilyAndTopology(t *testing.T) {
	got := read(verb + `job --zone=us-east5-a --runtime-version=rt --type="v4" --topology="2x4x4" --node-count=3 --node-prefix=w`)
	wantClean(t, got, 1)
	wantSpec(t, got.Requests[0].Spec, `{"tpu": {"nodeSpec": [{"multiNodeParams": {"nodeCount": 3, "nodeIdPrefix": "w"}, "node": {
		"acceleratorConfig": {"type": "V4", "topology": "2x4x4"}, "runtimeVersion": "rt", "networkConfig": {"enableExternalIps": true}}}]}}`)
}

func TestReservationKeepsItsHost(t *testing.T) {
	got := read(plain + "--reservation-host-folder=42")
	wantClean(t, got, 1)
	if name := got.Requests[0].Spec.ReservationName; name != "folders/42/locations/us-east5-a/reservations/-" {
		t.Errorf("reservation = %s", name)
	}
}

func TestProblemsNameTheirField(t *testing.T) {
	for _, c := range []struct {
		flags string
		field fleet.Field
		words string
	}{
		{"--spott", fleet.FieldTier, "Did you mean --spot?"},
		{"--preemptible", fleet.FieldTier, "--preemptible is not a flag"},
		{"--colour red", "", "--colour is not a flag"},
		{"--spot --reserved", fleet.FieldTier, "more than one tier"},
		{"--spot=perhaps", fleet.FieldTier, "true or false"},
		{"--spot false", "", "The word false"},
		{"--provisioning-model=flex", fleet.FieldTier, `not "flex"`},
		{"[--reserved | --spot]", "", "[--reserved | --spot]"},
		{"--network --spot", fleet.FieldNetwork, "--network has no value"},
		{"--network=<my network>", fleet.FieldNetwork, "placeholder <my network>"},
		{"--subnetwork={{ subnet }}", fleet.FieldSubnetwork, "placeholder {{ subnet }}"},
		{"--service-account=sa@PROJECT_ID.iam.gserviceaccount.com", fleet.FieldAccount, "placeholder PROJECT_ID"},
		{"--node-id your-node-id", fleet.FieldNodeID, "placeholder your-node-id"},
		{"--labels a=1 --labels b=2", fleet.FieldLabels, "more than once"},
		{"--labels a=1,a=2", fleet.FieldLabels, "repeats a key"},
		{"--labels a", fleet.FieldLabels, "not KEY=VALUE"},
		{"--node-count=1", fleet.FieldSlices, "from 2 up"},
		{"--node-count=2 --node-id=n", fleet.FieldNodeID, "cannot be used together"},
		{"--node-prefix=p", fleet.FieldNodeID, "needs --node-count"},
		{"--valid-until-duration=90", fleet.FieldDeadline, "has no unit"},
		{"--valid-until-time=2031-05-03T10:00", fleet.FieldDeadline, "no zone"},
		{"--valid-after-time=03/05/2031", fleet.FieldStartAfter, "year first"},
		{"--data-disk mode=read-only", fleet.FieldDataDisks, "no source"},
		{"--boot-disk size=100", fleet.FieldBootKey, "no key size"},
		{"--flags-file=flags.yaml", "", "flags.yaml"},
		{"--metadata-from-file startup-script=/etc/hostname", fleet.FieldStartup, "the file /etc/hostname is not in the paste"},
		{`--metadata startup-script="$(cat up.sh)"`, fleet.FieldStartup, "the file up.sh"},
		{"--description=`whoami`", fleet.FieldDescription, "$(whoami …) is not run"},
		{"$EXTRA", "", "$EXTRA is not set"},
		{"${CHEAP:+--spot}", "", "$CHEAP is not set"},
		{`"$@"`, "", "$@"},
		{"--project=123456", fleet.FieldProject, "by its number"},
		{"--configuration=work", fleet.FieldProject, "gcloud configuration"},
	} {
		t.Run(c.flags, func(t *testing.T) {
			got := read(plain + c.flags)
			if len(got.Requests) != 1 || got.Requests[0].Target.ID != "job" || tpuspec.FirstNode(got.Requests[0].Spec).RuntimeVersion != "rt" {
				t.Fatalf("the rest was not filled in: [%s] %s", summary(got), messages(got))
			}
			if problems := got.Requests[0].Problems; len(problems) != 1 || problems[0].Field != c.field || !strings.Contains(problems[0].Message, c.words) {
				t.Errorf("problems = %#v, want one on %q with %q", problems, c.field, c.words)
			}
		})
	}
}

func TestMissingPartsAreNamed(t *testing.T) {
	got := Read(verb, Options{})
	for _, field := range []fleet.Field{fleet.FieldID, fleet.FieldProject, fleet.FieldZone, fleet.FieldType, fleet.FieldRuntime} {
		if !strings.Contains(got.Requests[0].Problems.Of(field), "gives no") {
			t.Errorf("nothing about %s in %q", field, messages(got))
		}
	}
}

func TestAGapLeavesOtherItemsIntact(t *testing.T) {
	got := read(plain + "--labels=team=ml,owner=$USER --tags=$TAG,ssh --project=$P")
	wantDrafts(t, got, "/us-east5-a/job on-demand", "$USER")
	wantSpec(t, got.Requests[0].Spec, specWith("", `"labels": {"team": "ml"}, "tags": ["ssh"],`))
}

func TestProblemsQuoteNoSecret(t *testing.T) {
	for _, paste := range []string{
		plain + "--metadata=token=a,hunter2",
		plain + "--metadata token=a hunter2",
		plain + "--metadata token=$X-hunter2",
		plain + "--metadata 'token=<hunter2>'",
		plain + "--metdata token=hunter2",
		plain + "--metdata token=a hunter2",
		plain + "--metadata=token=$(echo hunter2)",
		plain + "'--metadata token=hunter2'",
		plain + "--metadata='token=hunter2",
		plain + "\n--metadata=token=hunter2",
		verb + "--metadata token=a hunter2 '<hunter2>'",
		`curl -H "Authorization: Bearer hunter2" -d '{"tpu": [' '` + address + `&access_token=hunter2'`,
		"tpu:\n  nodeSpec:\n  - node:\n      metadata:\n        token: *hunter2\n",
		"tpu:\n  nodeSpec:\n  - node:\n      metadata:\n        token: [hunter2]\n",
		"tpu:\n  nodeSpec:\n  - node:\n      metadata: token=hunter2\n",
	} {
		if got := messages(read(paste)); got == "" || strings.Contains(got, "hunter2") {
			t.Errorf("%s\ngave %q", paste, got)
		}
	}
}
