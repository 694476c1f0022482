package views

import (
	"cmp"
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// The details show this many of a resource's problems, and link to a page of them all.
const (
	troubledNodesShown = 4
	symptomsShown      = 3 // of a node
	knownShown         = 8
)

type problems struct {
	known []*fleet.Acknowledgement
	nodes []*fleet.Entry // those that report something, worst first
}

func problemsOf(ctx context.Context, e *fleet.Entry) problems {
	p, levels := problems{known: e.Known(now(ctx))}, map[*fleet.Entry]fleet.Level{}
	reporters := e.Members()
	if e.Name.Collection == fleet.Groups {
		reporters = append([]*fleet.Entry{e}, reporters...) // Google reports on a slice as a whole too
	}
	for _, node := range reporters {
		if current, _ := symptomsOf(ctx, node); len(current) > 0 || node.Node.Report.Level > fleet.Fine || node.Node.Maintenance != nil {
			p.nodes, levels[node] = append(p.nodes, node), node.Raised(now(ctx)).Level
		}
	}
	slices.SortStableFunc(p.nodes, func(a, b *fleet.Entry) int { return cmp.Compare(levels[b], levels[a]) })
	return p
}

func (p problems) shown() problems {
	return problems{known: p.known[:min(len(p.known), knownShown)], nodes: p.nodes[:min(len(p.nodes), troubledNodesShown)]}
}

func (p problems) callouts(ctx context.Context, e *fleet.Entry) (all []callout) {
	several := len(e.Nodes) > 1
	for _, node := range p.nodes {
		if health := node.Node.Report; health.Level > fleet.Fine {
			all = append(all, callout{health.Text, healthCallout(node, several)})
		}
		current, _ := symptomsOf(ctx, node)
		for _, symptom := range current[:min(len(current), symptomsShown)] {
			all = append(all, callout{symptom.Headline(), symptomCallout(node, symptom, several)})
		}
		if len(current) > symptomsShown {
			all = append(all, callout{"More symptoms", allSymptomsLink(node, len(current))})
		}
		if m := node.Node.Maintenance; m != nil {
			all = append(all, callout{maintenanceTitle(m), maintenanceCallout(node, several)})
		}
	}
	return all
}

func maintenanceTitle(m *fleet.Maintenance) string {
	if m.Ongoing {
		return "Maintenance is under way"
	}
	return "Maintenance ahead"
}

// knownBySubject groups acknowledgements, of which those of one subject come together.
func knownBySubject(all []*fleet.Acknowledgement) (groups [][]*fleet.Acknowledgement) {
	for i, known := range all {
		if i == 0 || known.Subject != all[i-1].Subject {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], known)
	}
	return groups
}
