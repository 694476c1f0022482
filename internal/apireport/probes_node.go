package apireport

import (
	"regexp"
	"strings"

	alpha "google.golang.org/api/tpu/v2alpha1"
)

var projectNumber = regexp.MustCompile(`^projects/\d+/`)

func nodeLinks(s *sample, t *tally) {
	for _, n := range s.nodes {
		switch link := n.QueuedResource; {
		case link == "":
			t.countWords()
		case projectNumber.MatchString(link):
			t.countWords("by project number")
		case strings.HasPrefix(link, "projects/"):
			t.countWords("by project id")
		default:
			t.countWords("with no project")
		}
	}
}

func nodeNetworks(s *sample, t *tally) {
	for _, n := range s.nodes {
		countNetworks(&n.Node, t)
	}
}

func countNetworks(n *alpha.Node, t *tally) {
	if n.NetworkConfig != nil || len(n.NetworkConfigs) > 0 {
		t.count(n.NetworkConfig != nil && len(n.NetworkConfigs) > 0)
	}
}

func endpointsPerInterface(s *sample, t *tally) {
	for _, n := range s.nodes {
		if interfaces := len(n.NetworkConfigs); interfaces > 1 && n.facts.State.Word == "READY" && n.facts.Shape.Known() {
			t.count(len(n.NetworkEndpoints) == interfaces*n.facts.Shape.Workers)
		}
	}
}

func missingHealth(s *sample, t *tally) {
	for _, n := range s.nodes {
		if n.facts.State.Word == "READY" {
			t.count(n.facts.Node.Health == "")
		}
	}
}

func reschedulableWhileOngoing(s *sample, t *tally) {
	for _, n := range s.nodes {
		if m := n.UpcomingMaintenance; m != nil && m.MaintenanceStatus == "ONGOING" {
			t.count(m.CanReschedule)
		}
	}
}
