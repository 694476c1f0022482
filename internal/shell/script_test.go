package shell_test

import (
	"strings"
	"testing"

	"tpuboard/internal/tpuspec"
)

func TestScripts(t *testing.T) {
	const (
		job     = "lab/us-east5-a/job on-demand"
		spotJob = "lab/us-east5-a/job spot"
		nowhere = "lab//job on-demand"
		both    = job + ", lab/us-east1-d/job on-demand"
	)
	// In a script, PLAIN is a whole create, and CREATE one that lacks the id and the zone.
	for name, c := range map[string]struct{ script, drafts, problem string }{
		"prefix ends":        {"CLOUDSDK_COMPUTE_ZONE=us-east5-a CREATE job\nCREATE job", job + ", " + nowhere, "no zone"},
		"wrappers":           {"time sudo -E env CLOUDSDK_CORE_PROJECT=b timeout 60 /opt/bin/PLAIN", "b/us-east5-a/job on-demand", ""},
		"alias":              {"alias qr='gcloud compute tpus queued-resources'\nqr create job --zone us-east5-a" + hardware, job, ""},
		"defaults":           {`: "${Z:=us-east5-a}"; CREATE "${1:-job}" --zone "${ZONE:-$Z}" ${MORE:-}`, job, ""},
		"edits":              {`Z=US-EAST5-B; N=a_job.txt; N=${N#*_}; Z=${Z/B/a}; CREATE ${N%.*} --zone ${Z,,}`, job, ""},
		"arithmetic":         {"n=3; ((n++)); let n*=2; CREATE job-$((n + 1)) --zone us-east5-a", "lab/us-east5-a/job-9 on-demand", ""},
		"unknown arithmetic": {"CREATE job-$((N + 1)) --zone us-east5-a", "lab/us-east5-a/ on-demand", "$N is not set"},
		"arrays":             {`A=(--description "a b"); A+=(--spot); E=(); PLAIN "${A[@]}" "${E[@]}" ${E[@]+"${E[@]}"}`, spotJob, ""},
		"table":              {"declare -A T=([us-east5-a]=--spot); z=us-east5-a; PLAIN ${T[$z]}", spotJob, ""},
		"zones":              {"for z in us-east5-a us-east1-d; do CREATE job --zone $z && break; done", both, ""},
		"zones by index":     {"Z=(us-east{5-a,1-d}); for ((i=0; i<${#Z[@]}; i++)); do CREATE job --zone ${Z[i]}; done", both, ""},
		"zones by commas":    {"L=us-east5-a,us-east1-d; IFS=,; for z in $L; do CREATE job --zone $z; done", both, ""},
		"zones from command": {"for z in $(list-zones); do CREATE job --zone $z; done", nowhere, "$(list-zones …)"},
		"zones from input":   {"while read -r z; do CREATE job --zone $z; done < zones.txt", nowhere, "$z is read in"},
		"zone found by loop": {"for z in us-east5-a us-east1-d; do if free $z; then Z=$z; break; fi; done; CREATE job --zone $Z", nowhere, "$Z depends"},
		"counted loop":       {"i=0; while [ $i -lt 2 ]; do CREATE j$i --zone us-east5-a || exit 1; i=$((i+1)); done", "lab/us-east5-a/j0 on-demand, lab/us-east5-a/j1 on-demand", ""},
		"until":              {"until PLAIN --spot; do sleep 30; done", spotJob, ""},
		"retry for ever":     {"n=0; while true; do n=$((n+1)); if PLAIN; then break; fi; done", job, ""},
		"retry 500 times":    {"for try in {1..500}; do PLAIN && break; echo $try; done", job, ""},
		"retry moves on":     {"Z=(us-east5-a us-east1-d); i=0; until CREATE job --zone ${Z[i]}; do i=$((i+1)); done", job + ", " + nowhere, "$i depends"},
		"known branch":       {`M=spot; if [[ $M == sp* && -n $M ]]; then T=--spot; else T=--reserved; fi; PLAIN $T`, spotJob, ""},
		"known case":         {"F=v6e; case $F in v4|v5p) Z=x;; v6*) Z=us-east5-a;; *) exit 1;; esac; CREATE job --zone $Z", job, ""},
		"known switch":       {"CHEAP=true; $CHEAP && T=--spot; PLAIN $T", spotJob, ""},
		"open branch":        {"T=\nif [ -f cheap ]; then T=--spot; fi\nPLAIN $T", job, "$T depends on which way the script goes at line 2"},
		"open append":        {`A=(--zone us-east5-a); [ "$1" = s ] && A+=(--spot); CREATE job "${A[@]}"`, job, "$A depends"},
		"open string":        {`A="--zone us-east5-a"; test -e f && A="$A --spot"; CREATE job $A`, job, "$A depends"},
		"open case":          {"Z=us-east5-a; while [ $# -gt 0 ]; do case $1 in -z) Z=$2;; esac; shift; done; CREATE job --zone $Z", nowhere, "$Z depends"},
		"early return":       {"T=; pick() { probe && return; T=--spot; }; pick; PLAIN $T", job, "$T depends"},
		"guard that exits":   {"Z=us-east5-a; if ! which gcloud; then Z=; exit 1; fi; CREATE job --zone $Z", job, ""},
		"rival branches":     {"if probe; then PLAIN --spot; else PLAIN; fi", spotJob + ", " + job, "more than one way"},
		"branch not taken":   {"GO=no; if [ $GO = yes ]; then PLAIN; fi", job, "would not reach"},
		"function":           {"z=none; up() { local z=$1; shift; CREATE \"$@\" --zone $z; }; up us-east5-a job; up us-east1-d job; [ $z = none ] || PLAIN --spot", both, ""},
		"retry function":     {`retry() { until "${@:2}"; do sleep $1; done; }; retry 5 PLAIN`, job, ""},
		"function alone":     {"up() {\n CREATE job --zone $1\n}", nowhere, "$1"},
		"subshell":           {"Z=us-east5-a; (Z=other); CREATE job --zone $Z", job, ""},
		"pipes":              {"yes | PLAIN 2>&1 | tee log >/dev/null &", job, ""},
		"captured":           {"OUT=$(PLAIN 2>&1) || echo \"$OUT\"", job, ""},
		"eval":               {`C="PLAIN"; C+=" --spot"; echo "$C"; eval "$C"`, spotJob, ""},
		"bash -c":            {`nohup bash -c 'PLAIN --spot'`, spotJob, ""},
		"over ssh":           {"ssh box <<'END'\nPLAIN\nEND", job, ""},
		"sourced":            {"source team.env\nPLAIN", job, "the file team.env"},
		"missing backslash":  {"PLAIN\n  --spot", spotJob, "Line 2 starts with --spot"},
		"comment inside":     {"PLAIN \\\n  # --reserved \\\n  --spot", spotJob, "Line 3 starts with --spot"},
		"flag after a pipe":  {"PLAIN | tee log\n--spot", job, "continues no create"},
		"broken further on":  {"PLAIN\nif true; then", job, "line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			script := strings.NewReplacer("PLAIN", plain, "CREATE", verb+hardware).Replace(c.script)
			wantDrafts(t, read(script), c.drafts, c.problem)
		})
	}
}

func TestStartupScriptWrittenInThePaste(t *testing.T) {
	const want = "echo “$HOME” \\ \n$ it's <b>\n"
	for name, script := range map[string]string{
		"file":     "cat > up.sh <<'EOF'\n" + want + "EOF\n" + plain + "--metadata-from-file=startup-script=./up.sh",
		"variable": "S=$(cat <<'EOF'\n" + want + "EOF\n)\n" + plain + "--metadata=startup-script=\"$S\n\"",
		"input":    plain + "--metadata-from-file=startup-script=- <<EOF\n" + strings.Replace(want, "$HOME", `\$HOME`, 1) + "EOF  \n",
	} {
		t.Run(name, func(t *testing.T) {
			got := read(script)
			wantClean(t, got, 1)
			if text := tpuspec.FirstNode(got.Requests[0].Spec).Metadata[tpuspec.StartupScriptKey]; text != want {
				t.Errorf("script = %q, want %q", text, want)
			}
		})
	}
	edited := read("echo one > up.sh; sed -i s/one/two/ up.sh\n" + plain + "--metadata-from-file=startup-script=up.sh")
	wantProblems(t, edited, "the file up.sh is not followed")
}

func TestTheServersEnvironmentAndFilesAreNotRead(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	t.Setenv("CLOUDSDK_CORE_PROJECT", "hunter2")
	got := read("A=x; " + plain + `--network=$SECRET --description ~root --tags read.g? --subnetwork ${A/x/~root} --metadata "a=$(<read.go)"`)
	wantDrafts(t, got, "lab/us-east5-a/job on-demand", "$SECRET is not set")
	wantSpec(t, got.Requests[0].Spec, specWith("",
		`"description": "~root", "tags": ["read.g?"], "networkConfig": {"subnetwork": "~root", "enableExternalIps": true},`))
}
