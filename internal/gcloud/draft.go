package gcloud

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

var (
	bracketed = regexp.MustCompile(`<[^<>]+>|\[[^][]+\]|\$?\{+[^{}]*\}+|\$[A-Za-z_]\w*|%\w+%|\.\.\.|…`)
	// Capitals alone make no placeholder, since ids may have them. These are the nouns that manuals end theirs with.
	spelledOut = regexp.MustCompile(`(?:^|[/@.:])((?:[A-Z]+[_-])*(?:ID|NAME|NUMBER|PROJECT|ZONE|REGION|LOCATION|TYPE|TOPOLOGY|VERSION|RUNTIME|PREFIX|COUNT|` +
		`NETWORK|SUBNET|SUBNETWORK|RANGE|ACCOUNT|EMAIL|RESERVATION|MODE|DURATION|TIME|KEY|VALUE|TAGS?|SCOPES?)|(?i:your[_-][\w-]+))(?:$|[/@.:])`)
	onlyPlaceholder = regexp.MustCompile(`^<[A-Za-z][\w -]{2,60}>$`)
)

// draft is a request being filled in. A value that cannot be used is reported and left empty.
type draft struct {
	Request
	gaps *gaps
	opts Options
}

func (r *reader) newDraft() *draft {
	return &draft{Request: Request{Target: fleet.Name{Collection: fleet.Requests}, Spec: &fleet.Spec{}}, gaps: r.gaps, opts: r.opts}
}

// settled reports any gap in a value, without quoting it. The label starts the sentence.
func (d *draft) settled(field fleet.Field, label, value string) bool {
	why := d.gaps.why(value)
	if why != "" {
		d.Problems.Addf(field, "%s could not be read, because %s. Fill it in.", label, why)
	}
	return why == ""
}

// freeText is a description or a metadata value, in which almost anything may be meant.
func (d *draft) freeText(field fleet.Field, label, value string) (string, bool) {
	if !d.settled(field, label, value) {
		return "", false
	}
	if onlyPlaceholder.MatchString(value) {
		d.Problems.Addf(field, "%s looks like a placeholder. Check it.", label)
	}
	return value, true
}

// name is a value that names something, and so cannot be a placeholder.
func (d *draft) name(field fleet.Field, label, value string) string {
	if !d.settled(field, label, value) {
		return ""
	}
	value = strings.TrimSpace(value)
	placeholder := bracketed.FindString(value)
	if match := spelledOut.FindStringSubmatch(value); placeholder == "" && match != nil {
		placeholder = match[1]
	}
	if placeholder != "" {
		d.Problems.Addf(field, "%s holds the placeholder %s. Put the real value in its place.", label, short(placeholder))
		return ""
	}
	return value
}

// duration and moment take a value that has been through name. They are zero for an empty or unreadable one.
func (d *draft) duration(field fleet.Field, label, value string) time.Duration {
	if value == "" {
		return 0
	}
	length, err := fleet.ParseDuration(short(strings.TrimPrefix(value, "+")))
	if err != nil {
		d.Problems.Addf(field, "%s could not be read. %v", label, err)
	} else if length == 0 {
		d.Problems.Addf(field, "%s is zero. Give a longer time, or leave it out.", label)
	}
	return length
}

func (d *draft) moment(field fleet.Field, label, value string) time.Time {
	if value == "" {
		return time.Time{}
	}
	if fromNow, err := fleet.ParseDuration(short(strings.TrimPrefix(value, "+"))); err == nil {
		return d.opts.Now.Add(fromNow)
	}
	moment, err := fleet.ParseTime(short(value), nil) // gcloud would use the zone of a machine that we cannot see
	if err != nil {
		d.Problems.Addf(field, "%s could not be read. %v", label, err)
	}
	return moment
}

func wireDuration(length time.Duration) string {
	if length == 0 {
		return ""
	}
	return fleet.GoogleDuration(length)
}

func wireTime(moment time.Time) string {
	if moment.IsZero() {
		return ""
	}
	return fleet.GoogleTime(moment)
}

// place sets the project and zone. Only a project that the paste does not name at all is taken from the options.
func (d *draft) place(project, zone string) {
	d.Target.Zone = strings.ToLower(d.name(fleet.FieldZone, "The zone", zone))
	d.Target.Project = strings.ToLower(d.name(fleet.FieldProject, "The project", project))
	switch {
	case project == "" && d.Problems.Of(fleet.FieldProject) == "":
		d.Target.Project = d.opts.Project
	case isInteger(d.Target.Project):
		d.Problems.Addf(fleet.FieldProject, "The paste gives the project by its number, %s. Choose it by its id.", d.Target.Project)
		d.Target.Project = ""
	}
}

func (d *draft) setID(id string) { d.Target.ID = d.name(fleet.FieldID, "The id", id) }

// finish reports what every request needs and this one lacks.
func (d *draft) finish() Request {
	if len(fleet.NodeSpecs(d.Spec)) == 0 {
		d.Spec.Tpu = &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{{}}}
	}
	for _, nodeSpec := range d.Spec.Tpu.NodeSpec {
		nodeSpec.Node = cmp.Or(nodeSpec.Node, &tpu.Node{})
	}
	fleet.Inputs(d.Spec)
	need := func(field fleet.Field, present bool, what string) {
		if !present && d.Problems.Of(field) == "" {
			d.Problems.Addf(field, "The paste gives no %s. Fill it in.", what)
		}
	}
	node := fleet.FirstNode(d.Spec)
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
	return strings.ToUpper(strings.ReplaceAll(fleet.Keyword(choice), "-", "_"))
}
