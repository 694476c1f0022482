package views

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Every URL is built here: ids may hold + % and ~, and templ escapes no path segment.

// Section is the first segment of the paths of a collection's pages.
func Section(collection fleet.Collection) string {
	switch collection {
	case fleet.Nodes:
		return "nodes"
	case fleet.Groups:
		return "instance-groups"
	case fleet.Instances:
		return "instances"
	}
	return "queued-resources"
}

// Path is a resource's own page.
func Path(name fleet.Name) string {
	return "/" + Section(name.Collection) + "/" + url.PathEscape(name.Project) + "/" + url.PathEscape(name.Zone) + "/" + url.PathEscape(name.ID)
}

// RacePath is a race's own page.
func RacePath(id string) string { return "/races/" + url.PathEscape(id) }

// RacePaneURL is the fleet page with a race's details open.
func RacePaneURL(id string) string { return link("/", "open", racePane+id) }

// racePane begins the open parameter of a race.
const racePane = "races/"

// RaceInPane reads the id out of an open parameter that names a race.
func RaceInPane(value string) (id string, found bool) { return strings.CutPrefix(value, racePane) }

// partURL keeps to this incarnation when the name is used again.
func partURL(e *fleet.Entry, kind PartKind) string {
	path := Path(e.Name) + "/parts/" + string(kind)
	if e.CreateTime.IsZero() {
		return path
	}
	return link(path, "created", text.GoogleTime(e.CreateTime))
}

// WithParams returns the URL with query parameters set from key, value pairs. Every parameter that ends up empty is dropped.
func WithParams(base *url.URL, keysAndValues ...string) string {
	query := base.Query()
	for pair := range slices.Chunk(keysAndValues, 2) {
		query.Set(pair[0], pair[1])
	}
	for key, values := range query {
		if strings.Join(values, "") == "" {
			query.Del(key)
		}
	}
	return strings.TrimSuffix(base.EscapedPath()+"?"+readable.Replace(query.Encode()), "?")
}

// Slashes and commas are legal in a query, and a pasted link reads better with them.
var readable = strings.NewReplacer("%2F", "/", "%2C", ",")

func link(path string, keysAndValues ...string) string {
	base, _ := url.Parse(path) // always one of our own paths
	return WithParams(base, keysAndValues...)
}

func listPath(collection fleet.Collection) string {
	if collection == fleet.Nodes {
		return "/nodes"
	}
	return "/"
}

// PaneValue names a resource in the open parameter of the fleet page, and in the create form's clone parameter.
func PaneValue(name fleet.Name) string { return paneValue(fleet.Requests, name) }

// paneValue has the section too, unless the collection is the list's own: ids repeat across collections.
func paneValue(list fleet.Collection, name fleet.Name) string {
	value := name.Project + "/" + name.Zone + "/" + name.ID
	if name.Collection != list {
		return Section(name.Collection) + "/" + value
	}
	return value
}

// paneURL is a list with a resource's details open.
func paneURL(list fleet.Collection, name fleet.Name) string {
	return link(listPath(list), "open", paneValue(PaneCollection(list), name))
}

// PaneCollection is what a list's open parameter means when it names no section.
func PaneCollection(list fleet.Collection) fleet.Collection {
	if list == fleet.Nodes {
		return fleet.Nodes
	}
	return fleet.Requests
}

// PaneURL is a resource's list, with its details open.
func PaneURL(name fleet.Name) string {
	return paneURL(name.Collection, name)
}

// domID is unique across zones and safe in a selector.
func domID(prefix, unique string) string {
	sum := sha256.Sum256([]byte(unique))
	return prefix + "-" + hex.EncodeToString(sum[:6])
}

const console = "https://console.cloud.google.com"

func metricsURL(node fleet.Name) string {
	return console + "/compute/tpus/details/" + url.PathEscape(node.Zone) + "/" + url.PathEscape(node.ID) +
		"?" + url.Values{"project": {node.Project}, "tab": {"monitoring"}}.Encode()
}

func logsURL(node fleet.Name) string {
	query := fmt.Sprintf("resource.type=\"tpu_worker\"\nresource.labels.zone=%q\nresource.labels.node_id=%q", node.Zone, node.ID)
	return console + "/logs/query;query=" + strings.ReplaceAll(url.QueryEscape(query), "+", "%20") + "?" + url.Values{"project": {node.Project}}.Encode()
}
