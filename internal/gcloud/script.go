package gcloud

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/shell"
)

const (
	projectSetting = "project"
	zoneSetting    = "compute/zone"

	topKeys = `(?i:tpu|name|spot|state|guaranteed|best_?effort|create_?time|queueing_?policy|provisioning_?model|reservation_?name|run_?duration)`
)

var (
	createWords   = regexp.MustCompile(`(?i)(queued.resources|tpu.vm|compute\s+(?:instances|instance.templates|instance.groups\s+managed))[\s\\\p{Zs}]+create\b|/queuedResources\?`)
	wholeCreate   = regexp.MustCompile("(?i)queued-resources[\\s\\\\]+create\\s[^`]*--")
	specKeys      = regexp.MustCompile(`(?i)\b(node_?spec|accelerator_?type|runtime_?version)\W?\s*:`)
	documentKeys  = regexp.MustCompile(specKeys.String() + `|/queuedResources/`)
	documentStart = regexp.MustCompile(`^(?:- +)?` + topKeys + ` *:(?:\s|$)`)
)

// readScript adds a request for each create in a paste, and returns the rest of what the paste holds.
func (r *reader) readScript(paste string) shell.Result {
	drafts := map[*shell.Command]*draft{}
	// A draft is made during inspection, because the files that it names may change later in the script.
	inspectWith := func(read func(*shell.Command) (*draft, string)) func(*shell.Command) (bool, string) {
		return func(command *shell.Command) (bool, string) {
			d, problem := read(command)
			drafts[command] = d
			if d != nil || slices.Contains(command.Args, "--help") {
				r.readAt[command.Line]++
			}
			return d != nil, problem
		}
	}
	opts := shell.Options{
		Programs: []shell.Program{
			{
				Name: "gcloud", Subcommand: []string{"compute", "tpus"},
				Settings:  map[string]string{projectSetting: "CLOUDSDK_CORE_PROJECT", zoneSetting: "CLOUDSDK_COMPUTE_ZONE"},
				Configure: configChanges, Inspect: inspectWith(r.readGcloud),
			},
			{Name: "curl", Inspect: inspectWith(r.readCurl)},
		},
		Noun: "create", Mention: createWords, WholeCommand: wholeCreate,
		DocumentKey: specKeys, DocumentHint: documentKeys, DocumentStart: documentStart,
		IsNote: isNote, IsFlag: isCreateFlag,
		URLPrefixes: []string{"https://tpu."}, PathScripts: []string{"path.bash.inc"},
	}
	return shell.Read(paste, opts, func(command *shell.Command) error {
		request := drafts[command].finish()
		delete(drafts, command)
		request.Problems = append(noteProblems(command.Notes), request.Problems...)
		return r.add(request, command.Gaps)
	})
}

func isCreateFlag(word string) bool {
	_, known := createFlags()[strings.TrimPrefix(word, "--")]
	return known
}

// configChanges reads a call of gcloud config.
func configChanges(command *shell.Command) []shell.Change {
	if !slices.Contains(command.Args, "config") {
		return nil
	}
	line := splitArgs(command.Args, command.Gaps)
	if at := line.after("config", "set"); at >= 0 && at+1 < len(line.words) {
		return []shell.Change{{Setting: strings.TrimPrefix(line.words[at].text, "core/"), Value: line.words[at+1].text}}
	}
	if at := line.after("config", "unset"); at >= 0 && at < len(line.words) {
		return []shell.Change{{Setting: strings.TrimPrefix(line.words[at].text, "core/"), Unset: true}}
	}
	if line.after("config", "configurations", "activate") >= 0 {
		gap := configurationGap(command.Gaps)
		return []shell.Change{{Setting: projectSetting, Value: gap}, {Setting: zoneSetting, Value: gap}}
	}
	return nil
}

func configurationGap(gaps *shell.Gaps) string {
	return gaps.Markf("it comes from a gcloud configuration that is not in the paste")
}

// readGcloud returns a draft if the command creates a queued resource, and a problem if it creates a node or something in Compute Engine.
func (r *reader) readGcloud(command *shell.Command) (d *draft, problem string) {
	line := splitArgs(command.Args, command.Gaps)
	if line.has("help") || line.has("h") {
		return nil, ""
	}
	problem = computeProblem(line, command.Line)
	if line.after("tpu-vm", "create") >= 0 || line.after("tpus", "create") >= 0 {
		problem = nodeProblem("The gcloud compute tpus tpu-vm create on line %d makes", command.Line)
	}
	at := line.after("queued-resources", "create")
	if at < 0 {
		return nil, problem
	}
	project, zone := command.Settings[projectSetting], command.Settings[zoneSetting]
	if line.has("configuration") {
		gap := configurationGap(command.Gaps)
		project, zone = cmp.Or(project, gap), cmp.Or(zone, gap)
	}
	c := &create{draft: r.newDraft(command.Gaps), file: command.File}
	c.read(line, at, project, zone)
	return c.draft, problem
}

func nodeProblem(subject string, line int) string {
	return fmt.Sprintf(subject, line) + " a TPU node directly, which is not a queued resource. Use gcloud compute tpus queued-resources, or fill in the form."
}
