package gcloud

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"tpuboard/internal/tpuspec"
)

func TestLimits(t *testing.T) {
	fill := func(text string) string { return strings.Repeat(text, (MaxPaste-500)/len(text)) }
	for name, c := range map[string]struct{ paste, problem string }{
		"size":             {strings.Repeat(" ", MaxPaste+1), "1 MiB"},
		"UTF-16":           {"\xff\xfeg\x00c\x00", "not UTF-8"},
		"drafts":           {"for i in {1..999}; do " + verb + "j$i; done", "more than 100 requests"},
		"described drafts": {strings.Repeat("tpu: {nodeSpec: []}\n---\n", 200), "more than 100"},
		"empty items":      {`{"nodeSpec": 1}` + fill("{}"), "too many things"},
		"flags":            {plain + strings.Repeat("--x ", 10_000), "--x"},
		"items":            {plain + "--labels=" + fill("a=b,"), "more problems"},
		"deep JSON":        {`{"tpu": {"nodeSpec": ` + fill("["), "nested too deeply"},
		"YAML aliases":     {"tpu: {nodeSpec: &a [x]}\nb: [" + fill("*a,") + "]", "aliases"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(c.paste)
			wantProblems(t, got, c.problem)
			wantSound(t, got)
		})
	}
}

func TestAPasteAtTheLimitIsRead(t *testing.T) {
	script := strings.Repeat("echo a line\n", 20_000)
	paste := plain + "--metadata=startup-script='" + script + "'\n"
	got := read(paste + strings.Repeat("#", MaxPaste-len(paste)))
	wantClean(t, got, 1)
	if tpuspec.FirstNode(got.Requests[0].Spec).Metadata[tpuspec.StartupScriptKey] != script {
		t.Error("the startup script changed")
	}
}

// wantSound checks what Read promises for any text.
func wantSound(t *testing.T, result Result) {
	t.Helper()
	if len(result.Requests)+len(result.Problems) == 0 || len(result.Requests) > maxRequests || len(result.Problems) > maxProblems+1 {
		t.Errorf("%d requests and %d problems", len(result.Requests), len(result.Problems))
	}
	for _, request := range result.Requests {
		if _, err := json.Marshal(request.Spec); err != nil || len(tpuspec.NodeSpecs(request.Spec)) == 0 || len(request.Problems) > maxProblems+1 {
			t.Errorf("unsound request %+v: %v", request, err)
		}
		if target := request.Target; len(request.Problems) == 0 && (target.ID == "" || target.Zone == "" || target.Project == "") {
			t.Errorf("%s is incomplete, with no problem", target)
		}
	}
	if !utf8.ValidString(messages(result)) {
		t.Errorf("problems are not UTF-8: %q", messages(result))
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		describedYAML, describedJSON, "```sh\n$ " + plain + "—labels “a=b” \\ \n [--spot] <x>\n```",
		"curl " + address + " -d @- <<-E\n{" + body + ", 'runDuration': {'maxRunDuration': {'seconds': $N}}}\nE",
		`declare -A m=([a-b]=c); a=(x y); f() { local z=${1:-${a[i++]}}; ` + plain + `"${@:2}" --network ${z/x/y}${z^^}${z:1:2}${!z}; }; for i in {1..2}; do f; done`,
		`while [[ $n -lt 2 ]]; do case $(cat f) in a*) n=$((n+1));; *) break;; esac; eval "` + plain + `--metadata=^~^a=${b%.*}" && exit; done > f`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, paste string) {
		got := read(paste)
		wantSound(t, got)
		for _, request := range got.Requests {
			command, _ := Command(request.Target, request.Spec, false)
			spec, _ := json.Marshal(request.Spec)
			if drafted := request.Target.String() + string(spec); strings.ContainsRune(drafted, firstMark) && !strings.ContainsRune(paste, firstMark) && !strings.Contains(paste, `\U`) {
				t.Errorf("a gap reached the draft:\n%s", command)
			}
		}
	})
}
