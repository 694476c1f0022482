package views

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// filterMenu is a button of the filter bar, which opens to tick boxes.
type filterMenu struct {
	id, label string
	sections  []filterSection
}

// filterSection has the choices of one query parameter.
type filterSection struct {
	key, title string
	choices    []filterChoice
}

type filterChoice struct {
	option
	chosen bool
	count  int
}

// filterMenus offer the values that occur in the fleet. A section that tells no rows apart is left out, unless the URL uses it.
func (l List) filterMenus(ctx context.Context) []filterMenu {
	params := frame(ctx).URL.Query()
	section := func(key, title string, offered bool, options []option) filterSection {
		if !offered && params.Get(key) == "" {
			return filterSection{}
		}
		return l.filterSection(params, key, title, options)
	}
	values := func(facet query.Facet) []string { return l.Snapshot.Values(l.Collection, facet) }
	zones := append(values(query.ByZone), values(query.ByRunsIn)...)
	slices.SortFunc(zones, text.CompareNatural)
	shown := slices.DeleteFunc(values(query.ByShownState), func(state string) bool { return slices.Contains([]string{"running", "waiting", "ended"}, state) })
	return []filterMenu{
		{"state", "State", []filterSection{
			section("state", "", true, []option{{"running", "Running"}, {"waiting", "Waiting"}, {"dead", "Ended"}}),
			section("shown", "", true, labelled(shown, text.Sentence)),
		}},
		{"type", "Type", []filterSection{section("type", "", true, append(
			labelled(values(query.ByFamily), func(family string) string { return "All " + family }),
			labelled(values(query.ByType), func(name string) string { return fleet.ShapeOfType(name).Label() })...))}},
		{"zone", "Zone", []filterSection{section("zone", "", true, plainOptions(slices.Compact(zones)))}},
		{"more", "More", []filterSection{
			section("mine", "", true, []option{{"on", "Mine"}}),
			section("project", "Project", l.showsProject(), plainOptions(l.Snapshot.Feeds.Projects)),
			section("tier", "Tier", true, labelled(values(query.ByTier), func(tier string) string { return fleet.Tier(tier).Label() })),
			section("use", "Use", l.showsUse(), useOptions()),
			section("health", "Health", true, []option{{"", "Any"}, {"unhealthy", "Unhealthy"}, {"maintenance", "Maintenance"}, {"stale", "Stale"}}),
			section("source", "API", l.Collection == query.Fleet && l.Snapshot.HasCompute(), labelled(fleet.Sources(), fleet.Source.Label)),
			section("phase", "Phase", false, labelled(fleet.PublicPhases(), phaseLabel)),
			section("cause", "Why it ended", false, labelled(fleet.Causes(), fleet.Cause.Meaning)),
			section("owner", "Owner", true, plainOptions(values(query.ByOwner))),
		}},
	}
}

// filterSection also lists the URL's values that are not among the options, so that no filter is in force unseen.
func (l List) filterSection(params url.Values, key, title string, options []option) filterSection {
	chosen := query.Values(params, key, strings.TrimSpace)
	switch {
	case key == "mine" && l.Mine:
		chosen = []string{"on"}
	case key == "mine":
		chosen = nil
	case key == "health":
		chosen = []string{l.Filter.Health}
	}
	same := strings.EqualFold
	if !slices.Contains([]string{"project", "zone", "type", "owner"}, key) {
		same = func(a, b string) bool { return text.Keyword(a) == text.Keyword(b) }
	}
	for _, value := range chosen {
		if !slices.ContainsFunc(options, func(o option) bool { return same(o.value, value) }) {
			options = append(options, option{value, value})
		}
	}
	section := filterSection{key: key, title: title, choices: make([]filterChoice, 0, len(options))}
	for _, o := range options {
		ticked := slices.ContainsFunc(chosen, func(value string) bool { return same(o.value, value) })
		section.choices = append(section.choices, filterChoice{o, ticked, l.Counts.Of(key, o.value)})
	}
	return section
}

func labelled[Value ~string](values []Value, label func(Value) string) []option {
	options := make([]option, len(values))
	for i, value := range values {
		options[i] = option{string(value), label(value)}
	}
	return options
}

func phaseLabel(phase string) string {
	if phase == string(fleet.Dead) {
		return "Ended"
	}
	return text.Sentence(phase)
}

// chosen is what the menu's button shows of the choices in force.
func (m filterMenu) chosen() string {
	var labels []string
	for _, section := range m.sections {
		for _, choice := range section.choices {
			if choice.chosen && choice.value != "" {
				labels = append(labels, choice.label)
			}
		}
	}
	if len(labels) > 2 {
		return text.Number(len(labels)) + " chosen"
	}
	return strings.Join(labels, ", ")
}

// inputType is a radio button for the one parameter that takes a single value.
func (s filterSection) inputType() string {
	if s.key == "health" {
		return "radio"
	}
	return "checkbox"
}
