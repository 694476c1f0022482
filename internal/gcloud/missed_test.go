package gcloud

import (
	"strings"
	"testing"
)

func TestEveryLineThatLooksLikeACreateGivesADraftOrIsNamed(t *testing.T) {
	const job = "lab/us-east5-a/job on-demand"
	other := strings.Replace(plain, "job", "other", 1)
	for name, c := range map[string]struct{ script, problem string }{
		"misspelt group":     {"PLAIN\n" + strings.Replace(other, "resources", "resource", 1), "line 2"},
		"misspelt verb":      {"PLAIN\n\n" + strings.Replace(other, "create", "craete", 1), "line 3"},
		"misspelt program":   {strings.Replace(other, "gcloud compute tpus", "glcoud compute tpu", 1) + "\nPLAIN", "line 1"},
		"space in group":     {"PLAIN\r\n" + strings.Replace(other, "queued-", "queued ", 1), "line 2"},
		"branch not taken":   {"MODE=${1:-a}\nif [ $MODE = a ]; then\nPLAIN\nelse\nOTHER\nfi", "line 5"},
		"function not used":  {"spare() {\n" + strings.Replace(other, "create", "\\\n create", 1) + "\n}\nPLAIN", "line 2"},
		"only printed":       {"PLAIN\necho OTHER", "line 2"},
		"commented out":      {"PLAIN\n# OTHER", ""},
		"kept in a variable": {"CMD='PLAIN'\n$CMD", ""},
		"other verbs":        {"PLAIN\n" + strings.Replace(other, "create", "delete", 1), ""},
		"heading":            {"Training (spot):\n\nPLAIN", ""},
		"prose around":       {"if you want one, run this:\nPLAIN\nthen wait (it's slow) for it.\nThanks! Don't forget.\n2) done!\n**Next (optional)**", ""},
	} {
		t.Run(name, func(t *testing.T) {
			wantDrafts(t, read(strings.NewReplacer("PLAIN", plain, "OTHER", other).Replace(c.script)), job, c.problem)
		})
	}
}

func TestAnotherLanguageIsNamed(t *testing.T) {
	for text, language := range map[string]string{
		`subprocess.check_call(["gcloud", "compute", "tpus", "queued-resources", "create", "a", "--spot"])`: "Python",
		"import os\nos.system(f'" + plain + "')":                                                            "Python",
		"$zone = \"us-east5-a\"\nforeach ($i in 1..2) {\n  " + plain + "\n}":                                "PowerShell",
		"$Zone = 'us-east5-a'\n" + verb + "job `\n  --zone $Zone" + hardware:                                "PowerShell",
		"ZONE ?= us-east5-a\n\ntpu:\n\t" + verb + "job --zone=$(ZONE)" + hardware:                           "Makefile",
		"tpu:\n\t@" + verb + "job --zone=$(ZONE)" + hardware:                                                "Makefile",
		"launch(now)\n" + plain: "not Bash",
	} {
		result := read(text)
		wantProblems(t, result, language)
		if strings.Contains(messages(result), "foo(") {
			t.Errorf("the parser's own words are shown: %s", messages(result))
		}
	}
	wantClean(t, read("python - <<EOF\nimport os\nEOF\n"+plain), 1)
}
