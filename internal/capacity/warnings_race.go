package capacity

import (
	"slices"
	"strings"

	"tpuboard/internal/text"
)

// ZoneWarnings are those of one option of a race.
type ZoneWarnings struct {
	Zone     string
	Warnings []Warning
}

// MergeWarnings says each of a race's warnings once, with the zones that it covers. Those about quota come first, as the parts of one.
func MergeWarnings(options []ZoneWarnings) []Warning {
	var groups []*warningGroup
	var short []string
	for _, option := range options {
		for _, warning := range option.Warnings {
			i := slices.IndexFunc(groups, func(g *warningGroup) bool { return g.takes(warning) })
			if i < 0 {
				i, groups = len(groups), append(groups, &warningGroup{Warning: warning})
			}
			groups[i].zones, groups[i].places = appendNew(groups[i].zones, option.Zone), appendNew(groups[i].places, warning.Place)
			if warning.OfQuota {
				short = appendNew(short, option.Zone)
			}
		}
	}
	quota := Warning{Message: "Not enough quota in " + text.Number(len(short)) + " of " + text.Count(len(options), "zone"), OfQuota: true}
	var others []Warning
	for _, group := range groups {
		if group.OfQuota {
			quota.Parts = append(quota.Parts, group.merged())
		} else {
			others = append(others, group.merged())
		}
	}
	if len(short) == 0 {
		return others
	}
	return append([]Warning{quota}, others...)
}

// warningGroup is the first of some warnings that differ only in their place.
type warningGroup struct {
	Warning
	zones, places []string
}

// takes no warning that offers a reclaim, as each of those has its own link.
func (g *warningGroup) takes(w Warning) bool {
	return g.Reclaim == nil && w.Reclaim == nil && g.about("") == w.about("")
}

func (g *warningGroup) merged() Warning {
	merged := g.Warning
	if g.Place == "" {
		merged.Message = strings.Join(g.zones, ", ") + ": " + g.Message
	} else {
		merged.Message = g.about(strings.Join(g.places, ", "))
	}
	return merged
}

// about is the message for another place.
func (w Warning) about(place string) string {
	if w.Place == "" {
		return w.Message
	}
	return strings.Replace(w.Message, " in "+w.Place, " in "+place, 1)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
