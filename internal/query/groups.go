package query

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Grouping is what a table's rows are grouped by. It is empty for a table without groups.
type Grouping string

const (
	GroupByOwner   Grouping = "owner"
	GroupByZone    Grouping = "zone"
	GroupByType    Grouping = "type"
	GroupByProject Grouping = "project"
)

func Groupings() []Grouping {
	return []Grouping{GroupByOwner, GroupByZone, GroupByType, GroupByProject}
}

// ParseGrouping reads the group parameter, in any case.
func ParseGrouping(typed string) (Grouping, error) {
	word := text.Keyword(typed)
	if word == "" {
		return "", nil
	}
	return Grouping(word), checkWords("grouping", []string{word}, Groupings())
}

// GroupKey is what the rows of a group share. Value is empty where they have none, and for Several.
type GroupKey struct {
	Value string
	// Several is the group of the races whose options differ, so that each is listed and counted once.
	Several bool
}

// Group is a group as one page shows it. Its totals also count its rows on other pages.
type Group struct {
	GroupKey
	Yours     bool
	Rows      []*fleet.Entry // those on the page
	Size      int
	Continued bool // it began on an earlier page
	// Idle is a part of Running.
	Running, Idle, Waiting, Dead Tally
}

// Page groups rows, keeping their order within each group, and returns the part from first up to end.
// The reader's own group is first, and the others are in order of name, so that no change of state moves a group.
func (by Grouping) Page(rows []*fleet.Entry, reader string, first, end int, now time.Time) (page []Group) {
	byKey := map[GroupKey]*Group{}
	var groups []*Group
	for _, e := range rows {
		key := by.keyOf(e)
		group := byKey[key]
		if group == nil {
			group = &Group{GroupKey: key, Yours: by == GroupByOwner && reader != "" && key.Value == reader}
			byKey[key], groups = group, append(groups, group)
		}
		group.Rows = append(group.Rows, e)
	}
	slices.SortFunc(groups, compareGroups)
	start := 0
	for _, group := range groups {
		group.Size = len(group.Rows)
		if from, to := max(first-start, 0), min(end-start, group.Size); from < to {
			group.addUp(now)
			group.Rows, group.Continued = group.Rows[from:to], from > 0
			page = append(page, *group)
		}
		start += group.Size
	}
	return page
}

func (by Grouping) keyOf(e *fleet.Entry) GroupKey {
	if by == GroupByOwner {
		return GroupKey{Value: e.Owner()}
	}
	value := by.valueOf(e.Name.Project, e.ShownZone(), e.Shape)
	if e.IsRaceRow() {
		for _, option := range e.Race.Rule.Race.Options {
			if by.valueOf(option.Target.Project, option.Target.Zone, option.Shape) != value {
				return GroupKey{Several: true}
			}
		}
	}
	return GroupKey{Value: value}
}

func (by Grouping) valueOf(project, zone string, shape fleet.Shape) string {
	switch by {
	case GroupByProject:
		return project
	case GroupByZone:
		return zone
	}
	return shape.Type
}

func compareGroups(a, b *Group) int {
	return cmp.Or(
		fleet.CountTrue(b.Yours)-fleet.CountTrue(a.Yours),
		fleet.CountTrue(a.Value == "")-fleet.CountTrue(b.Value == ""),
		fleet.CountTrue(b.Several)-fleet.CountTrue(a.Several),
		text.CompareNatural(a.Value, b.Value),
		cmp.Compare(a.Value, b.Value),
	)
}

// addUp counts as Totals does, so that the groups of a whole fleet add up to the figures above them.
func (g *Group) addUp(now time.Time) {
	for _, e := range g.Rows {
		switch countedPhase(e) {
		case fleet.Running:
			g.Running.count(e)
			if e.UseState(now) == fleet.UseIdle {
				g.Idle.count(e)
			}
		case fleet.Waiting:
			g.Waiting.count(e)
		case fleet.Dead:
			g.Dead.count(e)
		}
	}
}
