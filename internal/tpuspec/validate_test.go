package tpuspec

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func TestValidateBlamesTheRightField(t *testing.T) {
	now, target := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC), fleet.Name{Project: "lab", Zone: "us-south1-ai1b", Collection: fleet.Requests, ID: "Run_1.b~x+y%41"}
	for _, c := range []struct {
		top, nodeSpec, node string
		api                 API
		want                []fleet.Field
	}{
		{},
		{node: `,"labels":{"équipe":"実験"}`},
		{node: `,"labels":{"` + strings.Repeat("é", 63) + `":"` + strings.Repeat("é", 63) + `"}`},
		{node: `,"labels":{"` + strings.Repeat("k", 64) + `":""}`, want: []fleet.Field{fleet.FieldLabels}},
		{node: `,"labels":{"k":"` + strings.Repeat("v", 64) + `"}`, want: []fleet.Field{fleet.FieldLabels}},
		{node: `,"labels":{"v":"1.5"}`, want: []fleet.Field{fleet.FieldLabels}},
		{node: `,"acceleratorConfig":{"type":"V6E","topology":"2x4"}`, want: []fleet.Field{fleet.FieldType}},
		{node: `,"metadata":{"startup-script":"` + strings.Repeat("x", 256<<10+1) + `"}`, want: []fleet.Field{fleet.FieldStartup}},
		{node: `,"description":"` + strings.Repeat("é", 513) + `"`, want: []fleet.Field{fleet.FieldDescription}},
		{nodeSpec: `"nodeId":"a/b",`, want: []fleet.Field{fleet.FieldNodeID}},
		{nodeSpec: `"multiNodeParams":{"nodeCount":1},`, want: []fleet.Field{fleet.FieldSlices}},
		{top: `"spot":{},"provisioningModel":"STANDARD",`, want: []fleet.Field{fleet.FieldTier}},
		{top: `"spot":{},"guaranteed":{},`, want: []fleet.Field{fleet.FieldTier}},
		{top: `"provisioningModel":"FLEX_START",`, want: []fleet.Field{fleet.FieldRunTime}},
		{top: `"provisioningModel":"FLEX_START","runDuration":{"maxRunDuration":"604801s"},`, want: []fleet.Field{fleet.FieldRunTime}},
		{top: `"provisioningModel":"FLEX_START","runDuration":{"maxRunDuration":"604800s"},`},
		{top: `"queueingPolicy":{"validUntilTime":"2030-12-31T23:59:59Z"},`, want: []fleet.Field{fleet.FieldDeadline}},
		{top: `"queueingPolicy":{"validUntilDuration":"1h"},`, want: []fleet.Field{fleet.FieldDeadline}},
		{top: `"queueingPolicy":{"validAfterDuration":"1s","validUntilDuration":"9s"},`, want: []fleet.Field{fleet.FieldDeadline}},
		{top: `"bestEffort":{},`, node: `,"autocheckpointEnabled":true`, api: V2, want: []fleet.Field{fleet.FieldTier, fleet.FieldCheckpoint}},
	} {
		text := `{` + c.top + `"tpu":{"nodeSpec":[{` + c.nodeSpec + `"node":{"acceleratorType":"v6e-8","runtimeVersion":"r"` + c.node + `}}]}}`
		var got []fleet.Field
		for _, problem := range Validate(target, parsed(t, text), c.api, now) {
			got = append(got, problem.Field)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%.200s: problems with %v, want %v", text, got, c.want)
		}
	}
}

func TestAMultisliceIsSentAgainAsOneSpecWithTheSameNodeNames(t *testing.T) {
	const node = `"node":{"acceleratorType":"v6e-8","acceleratorConfig":{"type":"V6E","topology":"2x4"},"queuedResource":"q","labels":{"tpuboard-action":"1"}}`
	want := parsed(t, `{"tpu":{"nodeSpec":[{"multiNodeParams":{"nodeCount":2,"nodeIdPrefix":"my-part"},"node":{"acceleratorType":"v6e-8"}}]}}`)
	for nodeSpecs, known := range map[string][]string{
		`{"nodeId":"my-part-1",` + node + `},{"nodeId":"my-part-0",` + node + `}`:                  nil,
		`{"multiNodeParams":{"nodeCount":2,"nodeIdPrefix":"my-part"},` + node + `},{` + node + `}`: nil,
		`{` + node + `},{` + node + `}`: {"my-part-1"},
	} {
		got, err := Resubmittable(fleet.Name{ID: "qr"}, parsed(t, `{"state":{"state":"FAILED"},"tpu":{"nodeSpec":[`+nodeSpecs+`]}}`), known)
		if err != nil || !sameJSON(got, want) {
			t.Errorf("%s: %v, %+v", nodeSpecs, err, got.Tpu.NodeSpec[0])
		}
	}
}

func TestShellWordsStayText(t *testing.T) {
	equal(t, text.ShellLine("echo", "a.b+c%", "~x", "it's $(id)", ""), `echo a.b+c% '~x' 'it'\''s $(id)' ''`)
}
