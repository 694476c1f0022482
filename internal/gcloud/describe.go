package gcloud

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/shell"
	"tpuboard/internal/tpuspec"
)

const maxItems = 3 * maxRequests

var parentName = regexp.MustCompile(`^projects/([^/]+)/locations/([^/]+)`)

// readDocument reads the output of describe or list, from gcloud or from the API.
func (r *reader) readDocument(doc shell.Document) {
	if !r.countItem() {
		return
	}
	values, failure := parseDocument(doc)
	if failure != "" {
		r.Problems.Addf("", "The YAML or JSON that starts on line %d could not be read to its end: %s. Fix it, or copy it again.", doc.Line, failure)
	}
	for _, value := range values {
		for _, item := range elements(value) {
			r.readItem(item, doc.Line, true)
		}
	}
}

// countItem reports whether to read one more item. It limits the work on repeats and other items that add no request.
func (r *reader) countItem() bool {
	r.items++
	if r.items > maxItems && !r.full {
		r.full = true
		r.Problems.Addf("", "The paste describes too many things, and the rest was not read. Paste up to %d requests at a time.", maxRequests)
	}
	return !r.full
}

func (r *reader) readItem(item json.RawMessage, line int, outermost bool) {
	if !r.countItem() {
		return
	}
	fields := map[string]json.RawMessage{}
	for _, member := range members(item) {
		fields[normalizeKey(member.key)] = member.value
	}
	name, _ := scalarText(fields["name"])
	switch {
	case outermost && fields["queuedresources"] != nil:
		for _, listed := range elements(fields["queuedresources"]) {
			r.readItem(listed, line, false)
		}
	case outermost && fields["response"] != nil: // a finished operation
		r.readItem(fields["response"], line, false)
	case fields["tpu"] != nil || strings.Contains(name, "/queuedResources/"):
		d := r.newDraft(r.gaps)
		d.readResource(fleet.Name{}, item)
		if err := r.add(d.finish(), r.gaps); err != nil {
			r.Problems.Addf("", "%v", err)
		}
	case fields["runtimeversion"] != nil || fields["nodes"] != nil || strings.Contains(name, "/nodes/"):
		r.Problems.Addf("", "%s", nodeProblem("The text on line %d describes", line))
	default:
		r.Problems.Addf("", "The YAML or JSON that starts on line %d holds something that is not a queued resource: it has no tpu.nodeSpec. Paste the whole output of describe.", line)
	}
}

// readResource fills the draft from a QueuedResource. The name is what the address of a curl call gave.
func (d *draft) readResource(name fleet.Name, resource json.RawMessage) {
	d.decode(reflect.ValueOf(d.Spec).Elem(), resource, location{})
	own, err := fleet.ParseName(d.Spec.Name)
	if err != nil {
		own.ID = fleet.LastSegment(d.Spec.Name)
	}
	project, zone := cmp.Or(name.Project, own.Project), cmp.Or(name.Zone, own.Zone)
	for _, nodeSpec := range tpuspec.NodeSpecs(d.Spec) {
		if parent := parentName.FindStringSubmatch(nodeSpec.Parent); parent != nil {
			project, zone = cmp.Or(project, parent[1]), cmp.Or(zone, parent[2])
			if !strings.EqualFold(zone, parent[2]) && fleet.ValidZone(zone) && fleet.ValidZone(parent[2]) {
				d.Problems.Addf(fleet.FieldZone, "The request is in %s, but its node's parent is in %s. Choose the zone that you mean.", zone, parent[2])
			}
		}
	}
	d.setID(cmp.Or(name.ID, own.ID))
	d.setLocation(project, zone)

	spec, err := tpuspec.Resubmittable(d.Target, d.Spec, nil)
	if err != nil {
		d.Problems.Addf("", "The request could not be copied. Fill in the form by hand.")
		return
	}
	d.Spec = spec
	if len(tpuspec.NodeSpecs(spec)) > 1 {
		d.Problems.Addf(fleet.FieldSlices, "The request has %d nodes that differ in settings or in name, so they are not one multislice. Make a request for each.", len(tpuspec.NodeSpecs(spec)))
	}
}
