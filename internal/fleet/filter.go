package fleet

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Filter picks resources. Within a list any value may match; every list that is set must.
type Filter struct {
	Projects, Zones, States, Tiers, Types, Owners []string
	Health                                        string // "unhealthy", "maintenance" or "stale"
	// Mine holds the person whose own alone are wanted.
	Mine  []string
	terms []searchTerm
}

type searchTerm struct {
	text string
	// A whole address matches exactly, so that 10.0.0.1 does not also find 10.0.0.17.
	wholeIP bool
	dotted  bool
	state   State
}

const maxSearchTerms = 16

// ParseFilter reads a query string. Values may be repeated or comma-separated, in any case.
func ParseFilter(query url.Values, me string) (Filter, error) {
	list := func(key string, clean func(string) string) (values []string) {
		for value := range strings.SplitSeq(strings.Join(query[key], ","), ",") {
			if value = clean(strings.TrimSpace(value)); value != "" {
				values = append(values, value)
			}
		}
		return values
	}
	asState := func(text string) string { return strings.ToUpper(strings.ReplaceAll(Keyword(text), "-", "_")) }
	f := Filter{
		Projects: list("project", strings.ToLower), Zones: list("zone", strings.ToLower), Owners: list("owner", strings.ToLower),
		Types: list("type", strings.ToLower), States: list("state", asState), Tiers: list("tier", Keyword), Health: Keyword(query.Get("health")),
	}
	for text := range strings.FieldsSeq(strings.ToLower(query.Get("q"))) {
		_, err := netip.ParseAddr(text)
		f.terms = append(f.terms, searchTerm{text: text, wholeIP: err == nil, dotted: strings.Contains(text, "."), state: StateNamed(text)})
	}
	if mine := Keyword(query.Get("mine")); mine != "" && mine != "false" && mine != "0" {
		f.Mine = []string{me}
	}
	if len(f.terms) > maxSearchTerms {
		return Filter{}, Errorf(Invalid, "A search takes up to %d words.", maxSearchTerms)
	}
	for _, tier := range f.Tiers {
		if !slices.Contains(append(Tiers(), UnknownTier), Tier(tier)) {
			return Filter{}, Errorf(Invalid, "A tier is one of %v, not %q.", Tiers(), tier)
		}
	}
	if !slices.Contains([]string{"", "unhealthy", "maintenance", "stale"}, f.Health) {
		return Filter{}, Errorf(Invalid, "The health filter is unhealthy, maintenance or stale, not %q.", f.Health)
	}
	return f, nil
}

func (f Filter) Empty() bool {
	return len(f.Projects)+len(f.Zones)+len(f.States)+len(f.Tiers)+len(f.Types)+len(f.Owners)+len(f.terms)+len(f.Health)+len(f.Mine) == 0
}

func (f Filter) Matches(e *Entry, sources Sources, now time.Time) bool {
	return f.matchesFields(e) && f.matchesHealth(e, sources, now) && f.matchesSearch(e)
}

// condition is met by an entry that has a wanted value in any of the facets.
type condition struct {
	wanted []string
	facets []Facet
}

func (f Filter) conditions() []condition {
	return slices.DeleteFunc([]condition{
		{f.Projects, []Facet{ByProject}}, {f.Zones, []Facet{ByZone}}, {f.States, []Facet{ByState, ByPhase}}, {f.Tiers, []Facet{ByTier}},
		{f.Types, []Facet{ByType, ByFamily}}, {f.Owners, []Facet{ByOwner}}, {f.Mine, []Facet{byOwnedBy}},
	}, func(c condition) bool { return len(c.wanted) == 0 })
}

func (f Filter) matchesFields(e *Entry) bool {
	for _, c := range f.conditions() {
		if !slices.ContainsFunc(c.facets, func(facet Facet) bool { return allows(c.wanted, e.facet(facet)) }) {
			return false
		}
	}
	return true
}

func allows(wanted []string, value string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, value) })
}

func (f Filter) matchesHealth(e *Entry, sources Sources, now time.Time) bool {
	switch f.Health {
	case "unhealthy":
		return e.Trouble(now) == Alarm
	case "maintenance":
		return slices.ContainsFunc(e.Members(), func(node *Entry) bool { return node.Node.Maintenance != nil })
	case "stale":
		return sources.Stale(e.Name, now)
	}
	return true
}

func (f Filter) matchesSearch(e *Entry) bool {
	for _, term := range f.terms {
		if !term.finds(e) && !slices.ContainsFunc(e.Nodes, term.finds) {
			return false
		}
	}
	return true
}

func (t searchTerm) finds(e *Entry) bool {
	// Without a dot it is no address, or a search for "10" would find every node.
	if t.dotted && slices.ContainsFunc(e.Node.Workers, func(w Worker) bool {
		return t.findsAddress(w.InternalIP) || t.findsAddress(w.ExternalIP) || w.OtherIPs != "" && slices.ContainsFunc(strings.Fields(w.OtherIPs), t.findsAddress)
	}) {
		return true
	}
	if strings.Contains(e.searchText, t.text) || strings.Contains(e.OwnedBy, t.text) {
		return true
	}
	// A state or a tier counts only as a whole word, or "act" would find all that is active.
	if t.text == string(e.EffectiveTier()) || t.text == e.Shape.Family || t.state == e.State {
		return true
	}
	return strings.HasPrefix(t.text, "projects/") && strings.EqualFold(e.Name.String(), t.text)
}

func (t searchTerm) findsAddress(address string) bool {
	if t.wholeIP {
		return address == t.text
	}
	return strings.Contains(address, t.text)
}

// Seal prepares a resource to be shared. Nothing in it may change afterwards.
func (r *Resource) Seal() {
	texts := []string{r.Name.ID, r.Node.RequestID, r.Lineage.Note, r.Shape.Type, r.Name.Zone, r.Name.Project}
	for key, value := range r.Labels {
		if key != ActionLabel {
			texts = append(texts, key+"="+value)
		}
	}
	r.searchText = strings.ToLower(strings.Join(texts, " "))
}
