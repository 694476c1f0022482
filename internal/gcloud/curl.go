package gcloud

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/shell"
)

var (
	collectionURL = regexp.MustCompile(`(?:projects/([^/]*)/locations/([^/]*))?/(queuedResources|nodes)/?(?:\?(.*))?$`)
	dataFlag      = regexp.MustCompile(`(?s)^(?:-[sSfLivk]*d(.*)|--(?:data|data-raw|data-binary|data-ascii|json)(?:=(.*))?)$`)
)

// readCurl returns a draft if the command posts a queued resource, and a problem if it posts a node.
// Headers are never looked at: they hold the token.
func (r *reader) readCurl(command *shell.Command) (*draft, string) {
	var bodies, address, others []string
	for i := 0; i < len(command.Args); i++ {
		arg := command.Args[i]
		if data := dataFlag.FindStringSubmatch(arg); data != nil {
			body := data[1] + data[2]
			if body == "" && i+1 < len(command.Args) {
				i++
				body = command.Args[i]
			}
			if name, isFile := strings.CutPrefix(body, "@"); isFile {
				body = command.File(name)
			}
			bodies = append(bodies, body)
		} else if slices.Contains([]string{"-H", "--header", "--oauth2-bearer", "-u", "--user", "-o", "--output"}, arg) {
			i++
		} else if match := collectionURL.FindStringSubmatch(strings.TrimSpace(arg)); match != nil {
			address = match
			if address[1] == "" {
				others = append(others, arg)
			}
		} else {
			others = append(others, arg)
		}
	}
	switch {
	case len(bodies) == 0:
		return nil, ""
	case address == nil && !documentKeys.MatchString(bodies[0]):
		return nil, ""
	case address != nil && address[3] == string(fleet.Nodes):
		if address[1] != "" {
			return nil, nodeProblem("The curl call on line %d makes", command.Line)
		}
		return nil, ""
	}
	d := r.newDraft(command.Gaps)
	if len(bodies) > 1 {
		d.Problems.Addf("", "The curl call has more than one body, and only the first was read. Join them into one.")
	}
	var name fleet.Name
	if address != nil {
		name = fleet.Name{Project: address[1], Zone: address[2], ID: d.queryID(address[4])}
	}
	d.checkKnown("", "Part of the curl call", strings.Join(others, " "))
	command.CountParsing(bodies[0])
	d.readBody(name, bodies[0])
	return d, ""
}

func (d *draft) queryID(query string) (id string) {
	for item := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(item, "=")
		switch normalizeKey(key) {
		case "queuedresourceid":
			id = value
			if unescaped, err := url.QueryUnescape(value); err == nil {
				id = unescaped
			}
		case "", "requestid", "alt", "prettyprint", "accesstoken", "key":
		default:
			if d.checkKnown("", "Part of the address", key) {
				d.Problems.Addf("", "The address has a parameter %s, which a create does not take. Correct or remove it.", excerpt(key))
			}
		}
	}
	return id
}

func (d *draft) readBody(name fleet.Name, body string) {
	values, failure := parseDocument(shell.Document{Text: body, Line: 1})
	switch {
	case len(values) == 1 && failure == "" && isObject(values[0]):
		d.readResource(name, values[0])
		return
	case !d.checkKnown("", "The body of the curl call", body):
	case failure != "":
		d.Problems.Addf("", "The body of the curl call is not valid JSON: %s. Fix it and paste again.", failure)
	default:
		d.Problems.Addf("", "The body of the curl call is not one JSON object. Check its quotes and braces.")
	}
	d.setID(name.ID)
	d.setLocation(name.Project, name.Zone)
}
