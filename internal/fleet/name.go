// Package fleet is tpuboard's vocabulary, the same for every source. It does no I/O, and knows none of Google's APIs.
package fleet

import (
	"regexp"
	"slices"
	"strings"
)

// AllZones is Google's wildcard location, which stands for every zone of a project.
const AllZones = "-"

// Name is a resource's full name, always with the project id and never its number.
type Name struct {
	Project    string
	Zone       string
	Collection Collection
	ID         string
}

var (
	projectPattern = regexp.MustCompile(`^([a-z0-9][a-z0-9.-]{0,62}:)?[a-z0-9][a-z0-9-]{0,62}$`)
	zonePattern    = regexp.MustCompile(`^[a-z]{1,30}-[a-z0-9]{1,30}-[a-z0-9]{1,10}$`)
	idPattern      = regexp.MustCompile(`^[A-Za-z0-9_.~+%-]{1,255}$`)
)

func ValidProject(project string) bool { return projectPattern.MatchString(project) }

func ValidZone(zone string) bool { return zonePattern.MatchString(zone) }

// ValidID follows Google's documented pattern, less the two ids that no URL can address.
func ValidID(id string) bool { return idPattern.MatchString(id) && id != "." && id != ".." }

// ParseName checks only the form of a name, so that whatever Google lists can be shown.
func ParseName(text string) (Name, error) {
	part := strings.Split(strings.TrimSpace(text), "/")
	if len(part) == 6 && part[0] == "projects" && part[2] == "locations" && !slices.Contains(part, "") {
		if collection := Collection(part[4]); collection.Source() != "" {
			return Name{Project: part[1], Zone: part[3], Collection: collection, ID: part[5]}, nil
		}
	}
	return Name{}, Errorf(Invalid, "%q is not a full name, such as projects/P/locations/Z/queuedResources/ID, projects/P/locations/Z/nodes/ID or projects/P/locations/Z/instances/ID.", text)
}

func (n Name) String() string { return n.Location() + "/" + string(n.Collection) + "/" + n.ID }

func (n Name) Location() string { return Location(n.Project, n.Zone) }

func (n Name) Source() Source { return n.Collection.Source() }

func (n Name) Place() Place { return Place{n.Source(), n.Project, n.Zone} }

// HasWorkers reports a machine, such as a node, and not something that has machines as its members.
func (n Name) HasWorkers() bool { return n.Collection.info().hasWorkers }

// IsRequest reports a queued resource: the only kind that is cloned, requeued and kept alive.
func (n Name) IsRequest() bool { return n.Collection == Requests }

// Sibling names another resource in the same project and zone.
func (n Name) Sibling(collection Collection, id string) Name {
	n.Collection, n.ID = collection, id
	return n
}

func (n Name) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

func (n *Name) UnmarshalText(text []byte) (err error) {
	*n, err = ParseName(string(text))
	return err
}

func Location(project, zone string) string { return "projects/" + project + "/locations/" + zone }

// LastSegment is the only part of a reference that is safe to compare: Google
// writes the project as an id in some fields and as a number in others.
func LastSegment(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
