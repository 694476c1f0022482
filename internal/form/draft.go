// Package form turns what people type into a spec, and a spec back into a filled-in form.
package form

import (
	"net/url"
	"strings"

	"tpuboard/internal/fleet"
)

// Draft is the create form as it was typed, so that it can be shown again unchanged.
type Draft map[fleet.Field]string

const ticked = "on"

// Blank is a new form. External IPs are on, as they are in gcloud.
func Blank(project string) Draft {
	return Draft{fleet.FieldProject: project, fleet.FieldTier: string(fleet.OnDemand), fleet.FieldSlices: "1", fleet.FieldExternalIPs: ticked}
}

// Posted reads a submitted form. Browsers send every line end as CRLF, which would break a shell script.
func Posted(values url.Values) Draft {
	draft := Draft{}
	for name := range values {
		draft[fleet.Field(name)] = strings.ReplaceAll(values.Get(name), "\r\n", "\n")
	}
	return draft
}

func (d Draft) Text(field fleet.Field) string { return strings.TrimSpace(d[field]) }

func (d Draft) Lower(field fleet.Field) string { return strings.ToLower(d.Text(field)) }

func (d Draft) Ticked(field fleet.Field) bool { return d[field] != "" }

func (d Draft) tick(field fleet.Field, on bool) {
	if on {
		d[field] = ticked
	}
}

func (d Draft) Target() fleet.Name {
	return fleet.Name{Project: d.Lower(fleet.FieldProject), Zone: d.Lower(fleet.FieldZone), Collection: fleet.Requests, ID: d.Text(fleet.FieldID)}
}

// words splits a list that people separate with commas, spaces or lines.
func words(text string) []string {
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

func lines(text string) (kept []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}
