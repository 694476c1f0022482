package fleet

import (
	"slices"
	"strings"
)

// Source is one of Google's APIs that TPUs come from, or one of TelemetrySources.
type Source string

const (
	TPUSource     Source = "tpu"
	ComputeSource Source = "compute" // Compute Engine, which holds GKE's TPUs too
)

func Sources() []Source { return []Source{TPUSource, ComputeSource} }

// Label is the API's name as Google writes it.
func (s Source) Label() string {
	switch s {
	case ComputeSource:
		return "Compute Engine"
	case LogsSource:
		return "Cloud Logging"
	case MetricsSource:
		return "Cloud Monitoring"
	}
	return "Cloud TPU API"
}

// InSentence is the label with its article, if it takes one.
func (s Source) InSentence() string {
	if s == TPUSource {
		return "the " + s.Label()
	}
	return s.Label()
}

// ListsWholeProjects reports a source whose one list covers a project and names what it could not reach, so that it is never read zone by zone.
func (s Source) ListsWholeProjects() bool { return s == ComputeSource }

// TellsCausesApart reports a source that tells why something ended apart from its state: perhaps later, and only for a while.
func (s Source) TellsCausesApart() bool { return s == ComputeSource }

// Collection is the path segment that tells one kind of resource from another.
type Collection string

const (
	Requests Collection = "queuedResources"
	Nodes    Collection = "nodes"
	// Groups are managed instance groups. A regional one has its region in place of a zone.
	Groups    Collection = "instanceGroupManagers"
	Instances Collection = "instances"
)

// Collections lists every kind of resource, each before its members.
func Collections() []Collection { return []Collection{Requests, Nodes, Groups, Instances} }

type collectionInfo struct {
	source Source
	noun   string
	// hasWorkers marks a machine. Any other kind holds its hardware through members, which are machines.
	hasWorkers bool
}

// info is zero for a collection that does not exist.
func (c Collection) info() collectionInfo {
	switch c {
	case Requests:
		return collectionInfo{TPUSource, "request", false}
	case Nodes:
		return collectionInfo{TPUSource, "node", true}
	case Groups:
		return collectionInfo{ComputeSource, "instance group", false}
	case Instances:
		return collectionInfo{ComputeSource, "VM", true}
	}
	return collectionInfo{}
}

func (c Collection) Source() Source { return c.info().source }

func (c Collection) Noun() string { return c.info().noun }

// OneNoun is the noun with its article, as in "an instance group".
func (c Collection) OneNoun() string {
	if c == Groups {
		return "an " + c.Noun()
	}
	return "a " + c.Noun()
}

// Collections lists the source's kinds of resource, each before its members.
func (s Source) Collections() []Collection {
	return slices.DeleteFunc(Collections(), func(c Collection) bool { return c.Source() != s })
}

// Place is one zone of a project, or with AllZones all of them, as one source sees it.
type Place struct {
	Source        Source
	Project, Zone string
}

// ParsePlace reads what Location wrote.
func ParsePlace(source Source, location string) (Place, bool) {
	project, zone, _ := strings.Cut(strings.TrimPrefix(location, "projects/"), "/locations/")
	wellFormed := location == Location(project, zone) && (zone == AllZones || ValidZone(zone) || source == ComputeSource && ValidZone(zone+"-a"))
	return Place{source, project, zone}, wellFormed && len(source.Collections()) > 0
}

func (p Place) In(zone string) Place {
	p.Zone = zone
	return p
}

// Holds reports whether a name lies in the place.
func (p Place) Holds(name Name) bool {
	return name.Project == p.Project && (p.Zone == AllZones || name.Zone == p.Zone) && name.Source() == p.Source
}
