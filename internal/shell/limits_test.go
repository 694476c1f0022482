package shell_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"tpuboard/internal/gcloud"
	"tpuboard/internal/tpuspec"
)

const (
	maxRequests = 100
	maxProblems = 50
)

func TestLimits(t *testing.T) {
	fill := func(text string) string { return strings.Repeat(text, (gcloud.MaxPaste-500)/len(text)) }
	for name, c := range map[string]struct{ paste, problem string }{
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
		"stray lines":       {plain + fill("\n--spot"), "too much"},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(c.paste)
			wantProblems(t, got, c.problem)
			wantSound(t, got)
		})
	}
}

// wantSound checks what gcloud.Read promises for any text.
func wantSound(t *testing.T, result gcloud.Result) {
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
