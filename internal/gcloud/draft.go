package gcloud

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/shell"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

var (
	bracketPlaceholder = regexp.MustCompile(`<[^<>]+>|\[[^][]+\]|\$?\{+[^{}]*\}+|\$[A-Za-z_]\w*|%\w+%|\.\.\.|…`)
	// Real ids may have capitals, so a word in capitals is a placeholder only if it ends in one of these nouns, as PROJECT_ID does.
	capitalPlaceholder = regexp.MustCompile(`(?:^|[/@.:])((?:[A-Z]+[_-])*(?:ID|NAME|NUMBER|PROJECT|ZONE|REGION|LOCATION|TYPE|TOPOLOGY|VERSION|RUNTIME|PREFIX|COUNT|` +
		`NETWORK|SUBNET|SUBNETWORK|RANGE|ACCOUNT|EMAIL|RESERVATION|MODE|DURATION|TIME|KEY|VALUE|TAGS?|SCOPES?)|(?i:your[_-][\w-]+))(?:$|[/@.:])`)
	onlyPlaceholder = regexp.MustCompile(`^<[A-Za-z][\w -]{2,60}>$`)
)

// draft is a request being filled in. A value that cannot be used is reported and left empty.
type draft struct {
	Request
	gaps *shell.Gaps
	opts Options
}

func (r *reader) newDraft(gaps *shell.Gaps) *draft {
	return &draft{Request: Request{Target: fleet.Name{Collection: fleet.Requests}, Spec: &tpuspec.Spec{}}, gaps: gaps, opts: r.opts}
}

// checkKnown returns false, and adds a problem, if a value holds a gap. The problem starts with the label, and never quotes the value.
func (d *draft) checkKnown(field fleet.Field, label, value string) bool {
	why := d.gaps.Why(value)
	if why != "" {
		d.Problems.Addf(field, "%s could not be read, because %s. Fill it in.", label, why)
	}
	return why == ""
}

// freeText checks a description or a metadata value. One that looks like a placeholder is reported but kept, since it may be meant.
func (d *draft) freeText(field fleet.Field, label, value string) (string, bool) {
	if !d.checkKnown(field, label, value) {
		return "", false
	}
	if onlyPlaceholder.MatchString(value) {
		d.Problems.Addf(field, "%s looks like a placeholder. Check it.", label)
	}
	return value, true
}

// identifier checks a value that names something. A gap or a placeholder is reported, and gives an empty result.
func (d *draft) identifier(field fleet.Field, label, value string) string {
	if !d.checkKnown(field, label, value) {
		return ""
	}
	value = strings.TrimSpace(value)
	placeholder := bracketPlaceholder.FindString(value)
	if match := capitalPlaceholder.FindStringSubmatch(value); placeholder == "" && match != nil {
		placeholder = match[1]
	}
	if placeholder != "" {
		d.Problems.Addf(field, "%s holds the placeholder %s. Put the real value in its place.", label, excerpt(placeholder))
		return ""
	}
	return value
}

// parseDuration and parseTime take a value that identifier has checked. They return zero for an empty or unreadable one.
func (d *draft) parseDuration(field fleet.Field, label, value string) time.Duration {
	if value == "" {
		return 0
	}
	length, err := text.ParseDuration(excerpt(strings.TrimPrefix(value, "+")))
	if err != nil {
		d.Problems.Addf(field, "%s could not be read. %v", label, err)
	} else if length == 0 {
		d.Problems.Addf(field, "%s is zero. Give a longer time, or leave it out.", label)
	}
	return length
}

func (d *draft) parseTime(field fleet.Field, label, value string) time.Time {
	if value == "" {
		return time.Time{}
	}
	if fromNow, err := text.ParseDuration(excerpt(strings.TrimPrefix(value, "+"))); err == nil {
		return d.opts.Now.Add(fromNow)
	}
	moment, err := text.ParseTime(excerpt(value), nil) // gcloud would use the time zone of the user's machine, which is unknown here
	if err != nil {
		d.Problems.Addf(field, "%s could not be read. %v", label, err)
	}
	return moment
}

func wireDuration(length time.Duration) string {
	if length == 0 {
		return ""
	}
	return text.GoogleDuration(length)
}

func wireTime(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return text.GoogleTime(moment)
}

// setLocation sets the project and zone. Only a project that the paste does not name at all is taken from the options.
func (d *draft) setLocation(project, zone string) {
	d.Target.Zone = strings.ToLower(d.identifier(fleet.FieldZone, "The zone", zone))
	d.Target.Project = strings.ToLower(d.identifier(fleet.FieldProject, "The project", project))
	switch {
	case project == "" && d.Problems.Of(fleet.FieldProject) == "":
		d.Target.Project = d.opts.Project
	case isInteger(d.Target.Project):
		d.Problems.Addf(fleet.FieldProject, "The paste gives the project by its number, %s. Choose it by its id.", d.Target.Project)
		d.Target.Project = ""
	}
}

func isInteger(value string) bool {
	_, err := strconv.Atoi(value)
	return err == nil
}

func (d *draft) setID(id string) { d.Target.ID = d.identifier(fleet.FieldID, "The id", id) }

// finish reports what every request needs and this one lacks.
func (d *draft) finish() Request {
	if len(tpuspec.NodeSpecs(d.Spec)) == 0 {
		d.Spec.Tpu = &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{{}}}
	}
	for _, nodeSpec := range d.Spec.Tpu.NodeSpec {
		nodeSpec.Node = cmp.Or(nodeSpec.Node, &tpu.Node{})
	}
	tpuspec.Inputs(d.Spec)
	need := func(field fleet.Field, present bool, what string) {
		if !present && d.Problems.Of(field) == "" {
			d.Problems.Addf(field, "The paste gives no %s. Fill it in.", what)
		}
	}
	node := tpuspec.FirstNode(d.Spec)
	need(fleet.FieldID, d.Target.ID != "", "id for the request")
	need(fleet.FieldProject, d.Target.Project != "", "project")
	need(fleet.FieldZone, d.Target.Zone != "", "zone")
	if config := node.AcceleratorConfig; config != nil {
		need(fleet.FieldFamily, config.Type != "", "type to go with the topology")
		need(fleet.FieldTopology, config.Topology != "", "topology to go with the type")
	} else {
		need(fleet.FieldType, node.AcceleratorType != "", "accelerator type")
	}
	need(fleet.FieldRuntime, node.RuntimeVersion != "", "runtime version")
	return d.Request
}

// enum spells a choice as the API does: flex-start becomes FLEX_START.
func enum(choice string) string {
	return strings.ToUpper(strings.ReplaceAll(text.Keyword(choice), "-", "_"))
}
