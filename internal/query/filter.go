package query

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Filter picks resources. Within a list any value may match; every list that is set must.
type Filter struct {
	Projects, Zones, States, Tiers, Types, Owners []string
	Sources, Phases, Causes, Uses                 []string
	// Shown has states as pages word them, such as "not-running". With States too, either may match.
	Shown  []string
	Health string // "unhealthy", "maintenance" or "stale"
	// Mine is empty, or holds the one person whose resources are wanted.
	Mine  []string
	terms []searchTerm
	paste *paste // in place of terms
}

type searchTerm struct {
	text string
	// A whole address matches exactly, so that 10.0.0.1 does not also find 10.0.0.17.
	wholeIP bool
	dotted  bool
	// state is the term in capitals, as Google writes states.
	state string
	// words are its parts, as "on-demand" has two. afterNot is set if the term before it is "not".
	words    []string
	afterNot bool
	reader   string // whom "yours" means
}

const maxSearchTerms = 16

// Values reads one parameter, whose values may be repeated or comma-separated.
func Values(values url.Values, key string, clean func(string) string) (cleaned []string) {
	for value := range strings.SplitSeq(strings.Join(values[key], ","), ",") {
		if value = clean(strings.TrimSpace(value)); value != "" {
			cleaned = append(cleaned, value)
		}
	}
	return cleaned
}

// ParseFilter reads a query string, in any case.
func ParseFilter(values url.Values, me string) (Filter, error) {
	f := readFilter(values, me)
	if err := f.check(); err != nil {
		return Filter{}, err
	}
	return f, nil
}

func readFilter(values url.Values, me string) Filter {
	list := func(key string, clean func(string) string) []string { return Values(values, key, clean) }
	asState := func(word string) string {
		return strings.ToUpper(strings.ReplaceAll(text.Keyword(word), "-", "_"))
	}
	f := Filter{
		Projects: list("project", strings.ToLower), Zones: list("zone", strings.ToLower), Owners: list("owner", strings.ToLower),
		Types: list("type", strings.ToLower), States: list("state", asState), Tiers: list("tier", text.Keyword), Health: text.Keyword(values.Get("health")),
		Sources: list("source", text.Keyword), Phases: list("phase", text.Keyword), Causes: list("cause", text.Keyword), Uses: list("use", text.Keyword),
		Shown: list("shown", text.Keyword),
	}
	previous := ""
	for word := range strings.FieldsSeq(strings.ToLower(values.Get("q"))) {
		_, err := netip.ParseAddr(word)
		f.terms = append(f.terms, searchTerm{
			text: word, wholeIP: err == nil, dotted: strings.Contains(word, "."), state: strings.ToUpper(word), words: splitWords(word), afterNot: previous == "not", reader: me,
		})
		previous = word
	}
	if mine := text.Keyword(values.Get("mine")); mine != "" && mine != "false" && mine != "0" {
		f.Mine = []string{me}
	}
	return f
}

func (f Filter) check() error {
	if len(f.terms) > maxSearchTerms {
		return fleet.Errorf(fleet.Invalid, "A search takes up to %d words.", maxSearchTerms)
	}
	for _, tier := range f.Tiers {
		if !slices.Contains(append(fleet.Tiers(), fleet.UnknownTier), fleet.Tier(tier)) {
			return fleet.Errorf(fleet.Invalid, "A tier is one of %v, not %q.", fleet.Tiers(), tier)
		}
	}
	if !slices.Contains([]string{"", "unhealthy", "maintenance", "stale"}, f.Health) {
		return fleet.Errorf(fleet.Invalid, "The health filter is unhealthy, maintenance or stale, not %q.", f.Health)
	}
	return cmp.Or(checkWords("source", f.Sources, fleet.Sources()), checkWords("phase", f.Phases, fleet.PublicPhases()), checkWords("cause", f.Causes, fleet.Causes()),
		checkWords("use", f.Uses, fleet.UseStates()))
}

func checkWords[Word ~string](what string, typed []string, known []Word) error {
	for _, word := range typed {
		if !slices.Contains(known, Word(word)) {
			return fleet.Errorf(fleet.Invalid, "A %s is one of %v, not %q.", what, known, word)
		}
	}
	return nil
}

func (f Filter) Empty() bool {
	return len(f.conditions())+len(f.terms)+len(f.Health)+len(f.Uses) == 0 && f.paste == nil
}

// condition is met by an entry that has a wanted value in any of the facets.
type condition struct {
	wanted []string
	facets []Facet
	or     *condition // another way to meet it
}

func (f Filter) conditions() []condition {
	in := func(wanted []string, facets ...Facet) condition { return condition{wanted: wanted, facets: facets} }
	states := in(f.Shown, ByShownState)
	if len(f.States) > 0 {
		plain := in(plainStatesFor(f.States), ByPlainState)
		if len(f.Shown) > 0 {
			plain.or = new(states)
		}
		states = in(f.States, ByState, ByPhase)
		states.or = &plain
	}
	return slices.DeleteFunc([]condition{
		in(f.Projects, ByProject), in(f.Zones, ByZone, ByRunsIn), states, in(f.Tiers, ByTier), in(f.Types, ByType, ByFamily),
		in(f.Owners, ByOwner), in(f.Mine, byOwnedBy), in(f.Sources, BySource), in(f.Phases, byPublicPhase), in(f.Causes, byCause),
	}, func(c condition) bool { return len(c.wanted) == 0 })
}

func (f Filter) matchesHealth(e *fleet.Entry, feeds fleet.Feeds, now time.Time) bool {
	switch f.Health {
	case "unhealthy":
		return e.Trouble(now) == fleet.Alarm
	case "maintenance":
		return e.HasMaintenance()
	case "stale":
		return feeds.Stale(e.Name, now)
	}
	return true
}

func (t *searchTerm) findsWhole(e *fleet.Entry) bool {
	return t.finds(e) || slices.ContainsFunc(e.Nodes, t.finds)
}

func (t *searchTerm) finds(e *fleet.Entry) bool {
	if strings.Contains(e.SearchText(), t.text) || strings.Contains(e.OwnedBy, t.text) {
		return true
	}
	// Without a dot it is no address, or a search for "10" would find every node.
	if t.dotted && slices.ContainsFunc(e.Node.Workers, t.findsWorker) {
		return true
	}
	// A state or a tier counts only as a whole word, or "act" would find all that is active.
	if t.text == string(e.EffectiveTier()) || t.text == e.Shape.Family || t.findsState(stateWord(e)) || strings.EqualFold(t.text, plainState(e)) {
		return true
	}
	return t.isFullName() && strings.EqualFold(e.Name.String(), t.text)
}

func (t *searchTerm) isFullName() bool { return strings.HasPrefix(t.text, "projects/") }

// findsState also takes the first word of a state, which is what the page shows.
func (t *searchTerm) findsState(word string) bool {
	first, _, _ := strings.Cut(word, "_")
	return t.state == word || t.state == first
}

func (t *searchTerm) findsWorker(w fleet.Worker) bool {
	if t.findsAddress(w.InternalIP) || t.findsAddress(w.ExternalIP) {
		return true
	}
	return w.OtherIPs != "" && slices.ContainsFunc(strings.Fields(w.OtherIPs), t.findsAddress)
}

func (t *searchTerm) findsAddress(address string) bool {
	if t.wholeIP {
		return address == t.text
	}
	return strings.Contains(address, t.text)
}
