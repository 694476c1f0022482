package tpuspec

import (
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// ReservationName is a reservation's full name in its parts.
type ReservationName struct {
	Host string // projects/P, folders/F or organizations/O
	Zone string
	ID   string

	places string // gcloud documents both "locations" and "zones"
}

var (
	reservationPattern = regexp.MustCompile(`^([^/]+/[^/]+)/(locations|zones)/([^/]+)/reservations/([^/]+)$`)
	numberedProject    = regexp.MustCompile(`^projects/[0-9]+$`)
)

// ParseReservation gives the zero name for text of any other form.
func ParseReservation(text string) ReservationName {
	part := reservationPattern.FindStringSubmatch(text)
	if part == nil {
		return ReservationName{}
	}
	return ReservationName{Host: part[1], places: part[2], Zone: part[3], ID: part[4]}
}

func (r ReservationName) String() string {
	return r.Host + "/" + r.places + "/" + r.Zone + "/reservations/" + r.ID
}

// Any reports a name that leaves the choice among its host's reservations to Google.
func (r ReservationName) Any() bool { return r.ID == "-" }

// AnyOf reports a name that means any reservation of the given project.
func (r ReservationName) AnyOf(project string) bool {
	return r.Any() && strings.EqualFold(r.Host, "projects/"+project)
}

// projectsOf lists how a spec writes its own project. Google gives the id in the name, and the number in each parent.
func projectsOf(spec *Spec) (projects []string) {
	paths := []string{spec.Name}
	for _, nodeSpec := range NodeSpecs(spec) {
		paths = append(paths, nodeSpec.Parent)
	}
	for _, path := range paths {
		if rest, ok := strings.CutPrefix(path, "projects/"); ok {
			project, _, _ := strings.Cut(rest, "/")
			projects = append(projects, project)
		}
	}
	return projects
}

// ReservationByID is a reply's reservation, with the request's own project as an id where Google wrote its number.
// Once the parents are stripped, nothing else tells that number from another project's.
func ReservationByID(spec *Spec) string {
	reservation := ParseReservation(spec.ReservationName)
	own, err := fleet.ParseName(spec.Name)
	if err != nil || !numberedProject.MatchString(reservation.Host) || !slices.Contains(projectsOf(spec), fleet.LastSegment(reservation.Host)) {
		return spec.ReservationName
	}
	reservation.Host = "projects/" + own.Project
	return reservation.String()
}

// reservationIn moves a name that means any of a host's reservations to another zone, and keeps the host.
func reservationIn(zone, name string) string {
	reservation := ParseReservation(name)
	if !reservation.Any() {
		return name
	}
	reservation.Zone = zone
	return reservation.String()
}
