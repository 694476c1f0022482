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
	// Mine is the person whose own alone are wanted.
	Mine  string
	terms []searchTerm
}

type searchTerm struct {
	text string
	// A whole address matches exactly, so that 10.0.0.1 does not also find 10.0.0.17.
	wholeIP bool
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
		f.terms = append(f.terms, searchTerm{text: text, wholeIP: err == nil})
	}
	if mine := Keyword(query.Get("mine")); mine != "" && mine != "false" && mine != "0" {
		f.Mine = me
	}
	if len(f.terms) > maxSearchTerms {
		return Filter{}, Errorf(Invalid, "A search takes up to %d words.", maxSearchTerms)
	}
	if !slices.Contains([]string{"", "unhealthy", "maintenance", "stale"}, f.Health) {
		return Filter{}, Errorf(Invalid, "The health filter is unhealthy, maintenance or stale, not %q.", f.Health)
	}
	return f, nil
}

func (f Filter) Empty() bool {
	return len(f.Projects)+len(f.Zones)+len(f.States)+len(f.Tiers)+len(f.Types)+len(f.Owners)+len(f.terms)+len(f.Health)+len(f.Mine) == 0
}

// Select returns, in a new slice, the entries that match.
func (f Filter) Select(entries []*Entry, sources Sources, now time.Time) []*Entry {
	var matches []*Entry
	for _, e := range entries {
		if f.Matches(e, sources, now) {
			matches = append(matches, e)
		}
	}
	return matches
}

func (f Filter) Matches(e *Entry, sources Sources, now time.Time) bool {
	return f.matchesFields(e) && f.matchesHealth(e, sources, now) && f.matchesSearch(e)
}

func (f Filter) matchesFields(e *Entry) bool {
	return allows(f.Projects, e.Name.Project) && allows(f.Zones, e.Name.Zone) && allows(f.Tiers, string(e.EffectiveTier())) &&
		(allows(f.States, string(e.State)) || allows(f.States, string(e.State.Phase()))) &&
		(allows(f.Types, e.Shape.Type) || allows(f.Types, e.Shape.Family)) && allows(f.Owners, e.Owner()) && (f.Mine == "" || f.Mine == e.OwnedBy)
}

func allows(wanted []string, value string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, value) })
}

func (f Filter) matchesHealth(e *Entry, sources Sources, now time.Time) bool {
	switch f.Health {
	case "unhealthy":
		return e.Health(now).Level == Alarm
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
	for _, worker := range e.Node.Workers {
		if t.findsAddress(worker.InternalIP) || t.findsAddress(worker.ExternalIP) {
			return true
		}
	}
	for _, text := range []string{e.Name.ID, e.Node.RequestID, e.OwnedBy, e.Lineage.Note, e.Shape.Type, e.Name.Zone} {
		if strings.Contains(strings.ToLower(text), t.text) {
			return true
		}
	}
	for key, value := range e.Labels {
		if key != ActionLabel && strings.Contains(key+"="+value, t.text) {
			return true
		}
	}
	return strings.HasPrefix(t.text, "projects/") && strings.EqualFold(e.Name.String(), t.text)
}

// findsAddress wants a dot in a partial address, or a search for "10" would find every node.
func (t searchTerm) findsAddress(address string) bool {
	if t.wholeIP {
		return address == t.text
	}
	return strings.Contains(t.text, ".") && strings.Contains(address, t.text)
}
