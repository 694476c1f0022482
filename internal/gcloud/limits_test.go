package gcloud

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"tpuboard/internal/fleet"
)

func TestLimits(t *testing.T) {
	fill := func(text string) string { return strings.Repeat(text, (MaxPaste-500)/len(text)) }
	for name, c := range map[string]struct{ paste, problem string }{
		"size":              {strings.Repeat(" ", MaxPaste+1), "1 MiB"},
		"UTF-16":            {"\xff\xfeg\x00c\x00", "not UTF-8"},
		"parentheses":       {fill("( "), "nested too deeply"},
		"substitutions":     {fill(`"$(`), "nested too deeply"},
		"defaults":          {fill("${a:-"), "nested too deeply"},
		"ifs":               {fill("if "), "nested too deeply"},
		"negations":         {"((" + fill("!") + "1))", "nested too deeply"},
		"long sum":          {"((" + fill("1+") + "1))", "nested too deeply"},
		"long pipe":         {fill("a|") + "a", "nested too deeply"},
		"long chain":        {fill("a&&") + "a", "Reading stopped"},
		"recursion":         {"f() { f; f; }; f", "nested too deeply"},
		"eval of itself":    {`a='eval $a'; eval $a`, "nested too deeply"},
		"doubling":          {"a=x;" + strings.Repeat("a=$a$a;", 60), "past 1 MiB"},
		"doubling an array": {"a=(x);" + strings.Repeat(`a+=("${a[@]}");`, 60), "too much"},
		"replacing":         {"a=xxxxxxxx; for i in {1..99}; do a=${a//x/xxxxxxxx}; done", "too much"},
		"braces":            {"echo {1..9999999999}", "too many words"},
		"nested braces":     {"echo " + fill("a{b,"), "too many braces"},
		"loops":             {"for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do :; done; done; done", "too much"},
		"branches":          {strings.Repeat("a && b || c && ", 30) + "d", "too much"},
		"drafts":            {"for i in {1..999}; do " + verb + "j$i; done", "more than 100 requests"},
		"described drafts":  {strings.Repeat("tpu: {nodeSpec: []}\n---\n", 200), "more than 100"},
		"empty items":       {`{"nodeSpec": 1}` + fill("{}"), "too many things"},
		"flags":             {plain + strings.Repeat("--x ", 10_000), "--x"},
		"stray lines":       {plain + fill("\n--spot"), "too much"},
		"items":             {plain + "--labels=" + fill("a=b,"), "more problems"},
		"deep JSON":         {`{"tpu": {"nodeSpec": ` + fill("["), "nested too deeply"},
		"YAML aliases":      {"tpu: {nodeSpec: &a [x]}\nb: [" + fill("*a,") + "]", "aliases"},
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
	if fleet.FirstNode(got.Requests[0].Spec).Metadata[fleet.StartupScriptKey] != script {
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
		if _, err := json.Marshal(request.Spec); err != nil || len(fleet.NodeSpecs(request.Spec)) == 0 || len(request.Problems) > maxProblems+1 {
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
			if text := request.Target.String() + string(spec); strings.ContainsRune(text, firstMark) && !strings.ContainsRune(paste, firstMark) && !strings.Contains(paste, `\U`) {
				t.Errorf("a gap reached the draft:\n%s", command)
			}
		}
	})
}
