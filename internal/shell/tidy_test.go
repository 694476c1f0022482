package shell_test

import (
	"strings"
	"testing"
)

func TestUntidyTextReadsAsClean(t *testing.T) {
	const clean = verb + "job \\\n  --zone=us-east5-a \\\n  --accelerator-type v6e-8 \\\n  --runtime-version=\"rt\" \\\n  --description='run 2' \\\n  --spot\n"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, paste := range map[string]string{
		"clean":                  clean,
		"CRLF":                   swap("\n", "\r\n"),
		"CR":                     swap("\n", "\r"),
		"BOM":                    "\ufeff" + clean,
		"space after backslash":  swap("\\\n", "\\ \t\n"),
		"remark after backslash": swap("\\\n", "\\ # it's needed\n"),
		"last backslash":         swap("--spot\n", "--spot \\"),
		"lines joined":           swap("\n", " "),
		"non-breaking spaces":    swap("run 2", "run 2", " ", "\u00a0"),
		"zero-width spaces":      swap("--", "\u200b--"),
		"smart quotes":           swap(`"rt"`, "“rt”", "'run 2'", "‘run 2’"),
		"long dashes":            swap("--z", "—z", "--", "–"),
		"non-breaking hyphens":   swap("-", "‑"),
		"capitals":               swap("gcloud", "Gcloud", "--zone=us-east5-a", "--Zone=US-East5-A", "v6e", "V6E"),
		"prompt":                 "$ " + swap("\n  ", "\n> "),
		"cloud shell":            "me@cloudshell:~ (lab)$ " + clean + "Create request issued for: [job]\nWaiting for operation (it's slow)...done.\nme@cloudshell:~ (lab)$",
		"zsh":                    "(base) me@laptop tpu % " + clean,
		"PowerShell":             `PS C:\Users\me> ` + swap("\\\n", "`\n"),
		"cmd":                    swap("\\\n", "^\n", "gcloud", "gcloud.cmd"),
		"notebook":               "%env A=b\n!" + clean,
		"notebook cell":          "%%bash\n" + clean,
		"fence":                  "Here's mine (it works):\n```bash\n" + clean + "```\nThen `ssh` in, that's all.",
		"chat fence":             "try ```" + strings.TrimSpace(clean) + "``` and don't wait",
		"closing fence alone":    clean + "```\n",
		"tilde fence":            "~~~sh\n" + clean + "~~~\n",
		"inline code":            "Run `" + strings.TrimSpace(swap("\\\n", "")) + "` today.",
		"prose":                  "here's what i ran\nNote: it's slow (really)\n" + clean,
		"quoted mail":            "> " + swap("\n  ", "\n>   "),
	} {
		t.Run(name, func(t *testing.T) {
			got := read(paste)
			wantClean(t, got, 1)
			wantDrafts(t, got, "lab/us-east5-a/job spot", "")
			wantSpec(t, got.Requests[0].Spec, specWith(`"spot": {},`, `"description": "run 2",`))
		})
	}
}

func TestQuotedTextIsLeftAlone(t *testing.T) {
	got := read(plain + "--description='“a” — b\u00a0c \\ \n$ d ```e```'")
	wantClean(t, got, 1)
	wantSpec(t, got.Requests[0].Spec, specWith("", `"description": "“a” — b\u00a0c \\ \n$ d `+"```e```"+`",`))
}

func TestSeveralFences(t *testing.T) {
	got := read("First:\n```\nZ=us-east5-a\n```\nThen:\n```sh\n" + verb + "job --zone $Z" + hardware + "\n--spot\n```\n" + plain)
	wantDrafts(t, got, "lab/us-east5-a/job spot", "Line 8")
	wantProblems(t, got, "outside the code fences")
}
