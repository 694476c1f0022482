package gcloud

import (
	"strings"
	"testing"

	"tpuboard/internal/tpuspec"
)

const (
	address = "https://tpu.googleapis.com/v2/projects/lab/locations/us-east5-a/queuedResources?queuedResourceId=job"
	body    = `"spot": {}, "tpu": {"nodeSpec": [{"node": {"acceleratorType": "v6e-8", "runtimeVersion": "rt", "networkConfig": {"enableExternalIps": true}}}]}`

	describedJSON = `{"name": "projects/lab/locations/us-east5-a/queuedResources/job", "state": {"state": "ACTIVE"}, ` + body + "}\n"
	describedYAML = `createTime: '2031-05-01T00:00:00Z'
name: projects/lab/locations/us-east5-a/queuedResources/job
spot: {}
tpu:
  nodeSpec:
  - parent: projects/42/locations/us-east5-a
    node:
      acceleratorType: v6e-8
      labels:
        tpuboard-action: a1
      networkConfig:
        enableExternalIps: true
      runtimeVersion: rt
`
)

func TestDocumentsAndCurl(t *testing.T) {
	snake := strings.NewReplacer("nodeSpec", "node_spec", "Type", "_type", "Version", "_version", "ExternalIps", "_external_ips")
	for name, paste := range map[string]string{
		"YAML":            describedYAML,
		"indented":        "    ---\n    " + strings.ReplaceAll(describedYAML, "\n", "\n    "),
		"from a web page": strings.ReplaceAll(describedYAML, "  ", "\u00a0\u00a0"),
		"transcript":      "$ gcloud compute tpus queued-resources describe job \\\n --zone us-east5-a\nWARNING: impersonating.\n" + describedYAML + "$ ",
		"fenced":          "It's this:\n```yaml\n" + describedYAML + "```",
		"JSON":            describedJSON,
		"snake case":      snake.Replace(describedJSON),
		"list":            "[\n" + describedJSON + "]",
		"API list":        `{"queuedResources": [` + describedJSON + `]}`,
		"operation":       `{"done": true, "response": {"@type": "x", ` + describedJSON[1:] + `}`,
		"Python":          strings.NewReplacer(`"`, "'", "true", "True").Replace(describedJSON),
		"smart quotes":    strings.NewReplacer(`{"`, "{“", ` "`, " “", `"`, "”").Replace(describedJSON),
		"curl":            `curl -sS -H "Authorization: Bearer $(gcloud auth print-access-token)" --json '{` + body + `}' "` + address + `&requestId=$R"`,
		"curl snake case": "curl -d '{" + snake.Replace(body) + "}' " + strings.Replace(address, "queuedResourceId", "queued_resource_id", 1),
		"node outputs":    describedYAML + "      bootDisk: {}\n      useTpuVm: true\n      queuedResource: q\n      schedulingConfig: {}\n      serviceAccount: {}\n      shieldedInstanceConfig: {}\n",
		"curl heredoc":    "T=v6e-8\ncurl " + address + " -d @- <<EOF\n{\n" + strings.Replace(body, "v6e-8", "$T", 1) + "\n}\nEOF",
		"curl pipe":       "cat <<EOF | curl --data-binary @- --url " + address + "\n{" + body + "}\nEOF",
		"curl file":       "  cat > r.json << 'EOF'\n  {" + body + "}\n  EOF\n  curl -X POST -d@r.json " + address,
	} {
		t.Run(name, func(t *testing.T) {
			got := Read(paste, Options{})
			wantClean(t, got, 1)
			wantDrafts(t, got, "lab/us-east5-a/job spot", "")
			spec := got.Requests[0].Spec
			wantSpec(t, spec, "{"+body+"}")
			if spec.Name != "" || spec.Tpu.NodeSpec[0].Parent != "" || len(tpuspec.FirstNode(spec).Labels) > 0 {
				t.Errorf("outputs remain in %+v", spec)
			}
		})
	}
}

func TestListsGiveSeveralDrafts(t *testing.T) {
	other := strings.NewReplacer("/job", "/other")
	for _, paste := range []string{
		"---\n" + describedYAML + "---\n" + other.Replace(describedYAML),
		"$ describe job\n" + describedYAML + "$ describe other\n" + other.Replace(describedYAML),
		"[" + describedJSON + "," + other.Replace(describedJSON) + "]",
		describedJSON + other.Replace(describedJSON),
	} {
		wantDrafts(t, read(paste), "lab/us-east5-a/job spot, lab/us-east5-a/other spot", "")
	}
}

func TestMultisliceIsSentAsOneNodeSpec(t *testing.T) {
	slice := func(id string) string {
		return "  - nodeId: " + id + "\n    node: {acceleratorType: v6e-8, runtimeVersion: rt, multisliceNode: true}\n"
	}
	head := "name: projects/lab/locations/us-east5-a/queuedResources/job\ntpu:\n  nodeSpec:\n"
	got := read(head + slice("w-0") + slice("w-1"))
	wantClean(t, got, 1)
	wantSpec(t, got.Requests[0].Spec, `{"tpu": {"nodeSpec": [{"multiNodeParams": {"nodeCount": 2, "nodeIdPrefix": "w"},
		"node": {"acceleratorType": "v6e-8", "runtimeVersion": "rt"}}]}}`)
	wantProblems(t, read(head+slice("left")+slice("right")), "not one multislice")
}

func TestLooseValues(t *testing.T) {
	got := read(`curl ` + address + ` -d "{'provisioning_model': 'flex-start', 'run_duration': {'max_run_duration': {'seconds': 60}},
		'queueing_policy': {'valid_until_time': {'seconds': 1935532800}},
		'tpu': {'node_spec': {'multislice_params': {'node_count': '2'}, 'node': {'accelerator_type': 'V6E-8', 'runtime_version': 'rt',
		'tags': 'ssh', 'boot_disk_config': {'disk_size_gb': 200},}}}}"`)
	wantClean(t, got, 1)
	wantSpec(t, got.Requests[0].Spec, `{"provisioningModel": "FLEX_START", "runDuration": {"maxRunDuration": "60s"},
		"queueingPolicy": {"validUntilTime": "2031-05-03T00:00:00Z"}, "tpu": {"nodeSpec": [{"multiNodeParams": {"nodeCount": 2},
		"node": {"acceleratorType": "v6e-8", "runtimeVersion": "rt", "tags": ["ssh"], "bootDiskConfig": {"diskSizeGb": "200"}}}]}}`)
}

func TestMetadataOfADescriptionIsData(t *testing.T) {
	script := "```\n" + plain + "--spot $X\n```\n"
	got := read(describedYAML + "      metadata:\n        startup-script: |\n          " + strings.ReplaceAll(script, "\n", "\n          "))
	wantClean(t, got, 1)
	if text := tpuspec.FirstNode(got.Requests[0].Spec).Metadata[tpuspec.StartupScriptKey]; text != script {
		t.Errorf("script = %q, want %q", text, script)
	}
}

func TestDocumentProblems(t *testing.T) {
	const spot, onDemand = "lab/us-east5-a/job spot", "lab/us-east5-a/job on-demand"
	yaml := func(from, to string) string { return strings.Replace(describedYAML, from, to, 1) }
	for name, c := range map[string]struct{ paste, drafts, problem string }{
		"misspelt tier":    {yaml("spot", "sopt"), onDemand, "sopt is not part"},
		"tier as a switch": {yaml("{}", "true"), onDemand, "spot must be an object"},
		"empty tier":       {yaml("{}", ""), onDemand, "write spot: {}"},
		"unquoted label":   {yaml("tpuboard-action: a1", "keep: no"), spot, "labels.keep must be text"},
		"repeated key":     {describedYAML + describedYAML, "", "a key is repeated"},
		"both spellings":   {yaml("runtimeVersion: rt", "runtimeVersion: rt\n      runtime_version: x"), spot, "given twice"},
		"bad indentation":  {"\n\n" + yaml("      labels", "     labels"), "", "near line 1"},
		"another zone":     {yaml("42/locations/us-east5-a", "42/locations/us-east1-d"), spot, "parent is in us-east1-d"},
		"no name":          {yaml("name:", "#"), "/us-east5-a/ spot", "by its number"},
		"node":             {"acceleratorType: v6e-8\nname: projects/lab/locations/us-east5-a/nodes/n\n", "", "not a queued resource"},
		"brace too many":   {"curl " + address + ` -d '{"tpu": {}}, "spot": {}}'`, onDemand, "opens 3 braces and closes 4"},
		"brace too few":    {"curl " + address + ` -d '{"tpu": {}'`, onDemand, "opens 2 braces and closes 1"},
		"body in a file":   {"curl " + address + " -d @request.json", onDemand, "the file request.json"},
		"gap in the body":  {"curl " + address + " -d @- <<E\n{" + strings.Replace(body, `"rt"`, `"$RT"`, 1) + "}\nE", spot, "$RT is not set"},
		"gap for address":  {"curl $URL -d '{" + body + "}'", "lab// spot", "$URL is not set"},
		"curl for a node":  {"curl " + strings.Replace(address, "queuedResources", "nodes", 1) + " -d {}", "", "not a queued resource"},
	} {
		t.Run(name, func(t *testing.T) { wantDrafts(t, read(c.paste), c.drafts, c.problem) })
	}
}
