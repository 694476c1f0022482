package gcloud

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

var strayStart = regexp.MustCompile(`^(?:\[?--?[A-Za-z]|https://tpu\.)`)

// invocation is a call of gcloud or curl. Its draft is held back until the next command,
// which may turn out to be more of its flags.
type invocation struct {
	args          []string
	input         *string
	project, zone string // gcloud's settings at the time
	read          func(*invocation) *draft
	draft         *draft // nil when the call creates nothing
	problems      fleet.Problems
}

func (s *shell) begin(call *invocation) {
	s.latest = call
	if s.spend(costOfCreate + costOfParsing*variable{items: call.args}.size()) {
		call.draft = call.read(call)
	}
	if call.draft == nil {
		return
	}
	for _, note := range s.notes {
		call.problems = append(call.problems, noteProblem(note))
	}
	for _, source := range s.sourced {
		s.Problems.Addf("", "The script takes settings from %s, which is not in the paste. Paste those lines in its place, or check the values.", source)
	}
	s.notes, s.sourced = nil, nil
}

// continues takes a line that starts with a flag as the rest of the command before it.
// A shell would send the create without those flags, so this is always reported.
func (s *shell) continues(args []string) bool {
	if !strayStart.MatchString(args[0]) {
		return false
	}
	name, _, _ := strings.Cut(args[0], "=")
	call := s.latest
	if call == nil {
		if _, ours := createFlags()[strings.TrimPrefix(name, "--")]; ours {
			s.Problems.Addf("", "Line %d starts with %s, but continues no create. Join it to its command with a backslash.", s.line, short(name))
		}
		return true
	}
	call.args = slices.Concat(call.args, args)
	name, _, _ = strings.Cut(name, "?")
	call.problems.Addf("", "Line %d starts with %s, but a missing backslash, a blank line or a comment cuts it off from its command. It was read as part of it; check that you mean it.", s.line, short(name))
	s.begin(call)
	return true
}

func (s *shell) settle() {
	if call := s.latest; call != nil && call.draft != nil {
		request := call.draft.finish()
		request.Problems = append(call.problems, request.Problems...)
		s.add(request)
	}
	s.latest = nil
}

// gcloud follows a call. The words before it may set its environment, as those of env and sudo do.
func (s *shell) gcloud(before, args []string, input *string) verdict {
	setting := func(name, variable string) string {
		value := s.vars[variable].text()
		for _, word := range before {
			if given, ok := strings.CutPrefix(word, variable+"="); ok {
				value = given
			}
		}
		return cmp.Or(value, s.vars[settingPrefix+name].text())
	}
	if s.configure(args) {
		return yes
	}
	s.begin(&invocation{
		args: args, input: input, read: s.readGcloud,
		project: setting("project", "CLOUDSDK_CORE_PROJECT"), zone: setting("compute/zone", "CLOUDSDK_COMPUTE_ZONE"),
	})
	return maybe
}

// configure follows gcloud config.
func (s *shell) configure(args []string) bool {
	if !slices.Contains(args, "config") {
		return false
	}
	line := splitArgs(args, s.gaps)
	if at := line.after("config", "set"); at >= 0 && at+1 < len(line.words) {
		s.vars[settingPrefix+strings.TrimPrefix(line.words[at].text, "core/")] = scalar(line.words[at+1].text)
	} else if at := line.after("config", "unset"); at >= 0 && at < len(line.words) {
		s.vars[settingPrefix+strings.TrimPrefix(line.words[at].text, "core/")] = list(nil)
	} else if line.after("config", "configurations", "activate") >= 0 {
		s.vars[settingPrefix+"project"], s.vars[settingPrefix+"compute/zone"] = scalar(s.configuration()), scalar(s.configuration())
	} else {
		return false
	}
	return true
}

func (s *shell) configuration() string {
	return s.gaps.markf("it comes from a gcloud configuration that is not in the paste")
}

func (s *shell) readGcloud(call *invocation) *draft {
	line := splitArgs(call.args, s.gaps)
	if line.has("help") || line.has("h") {
		return nil
	}
	if line.after("tpu-vm", "create") >= 0 || line.after("tpus", "create") >= 0 {
		s.reportNode("The gcloud compute tpus tpu-vm create on line %d makes", s.line)
	}
	at := line.after("queued-resources", "create")
	if at < 0 {
		return nil
	}
	if line.has("configuration") {
		call.project, call.zone = cmp.Or(call.project, s.configuration()), cmp.Or(call.zone, s.configuration())
	}
	c := &create{draft: s.newDraft(), file: func(name string) string { return s.file(name, call.input) }}
	c.read(line, at, call.project, call.zone)
	return c.draft
}

func (r *reader) reportNode(subject string, line int) {
	r.Problems.Addf("", subject+" a TPU node directly, which is not a queued resource. Use gcloud compute tpus queued-resources, or fill in the form.", line)
}
