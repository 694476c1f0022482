package views

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

const PageSize = 50

// List is the fleet page or the nodes page.
type List struct {
	Collection    fleet.Collection
	Snapshot      *query.Snapshot
	Totals        query.Totals
	IdleCost      capacity.Use // of an hour
	UseOffer      *UseOffer
	Recap         Recap
	Asks          AskLists
	FailedActions []*fleet.Action
	Overruns      []access.LimitUse
	EndingGrants  []fleet.Allowance
	// GivenUp are keep-alives and leases that have lately stopped by themselves, for requests that are still there.
	GivenUp  []*fleet.Rule
	Rows     []*fleet.Entry // this page's
	Matching int
	Page     int // from 1
	// Pending are the creates and requeues that match, and whose target is not listed.
	Pending  []*fleet.Entry
	Filter   query.Filter
	Counts   *query.Counts
	Filtered bool
	Mine     bool
	Order    query.Order
	Open     *Detail
	OpenRace *Race
	// FailedRaces have lately given up.
	FailedRaces []*fleet.Rule

	Grouping query.Grouping
	Groups   []query.Group // of Rows
	Waits    capacity.WaitStatsByKind
}

func (l List) title() string {
	if l.Collection == fleet.Nodes {
		return "Nodes"
	}
	return "Fleet"
}

// noun is what the rows have in common.
func (l List) noun() string {
	switch {
	case l.Collection != query.Fleet:
		return l.Collection.Noun()
	case l.Snapshot.Count(query.Fleet) == l.Snapshot.Count(fleet.Requests):
		return fleet.Requests.Noun()
	}
	return "resource"
}

func (l List) showsProject() bool { return len(l.Snapshot.Feeds.Projects) > 1 }

func (l List) showsUse() bool { return l.Snapshot.Feeds.ShowsUse() }

func (l List) isOpen(name fleet.Name) bool { return l.Open != nil && l.Open.Name == name }

func (l List) isOpenRace(id string) bool {
	return l.OpenRace != nil && l.OpenRace.Rule != nil && l.OpenRace.ID == id
}

// exceptRaces qualifies "select all", as bulk actions leave races alone.
func (l List) exceptRaces() string {
	if slices.ContainsFunc(l.Snapshot.Races(), (*query.Race).Undecided) {
		return " (not races)"
	}
	return ""
}

func (l List) position() string {
	first, all := (l.Page-1)*PageSize, l.Snapshot.RowCount(l.Collection)
	label := text.Count(l.Matching, l.noun())
	if l.Matching > len(l.Rows) {
		label = fmt.Sprintf("%s–%s of %s", text.Number(first+1), text.Number(first+len(l.Rows)), label)
	}
	if l.Filtered {
		label += ", out of " + text.Number(all)
	}
	if !l.showsProject() {
		label += " · project " + strings.Join(l.Snapshot.Feeds.Projects, "")
	}
	return label
}

func (l List) pageURL(ctx context.Context, page int) string {
	if page == 1 {
		return WithParams(frame(ctx).URL, "page", "")
	}
	return WithParams(frame(ctx).URL, "page", strconv.Itoa(page))
}

func (l List) selectable(ctx context.Context) bool {
	return l.Collection == query.Fleet && canCreate(ctx)
}

func (l List) exportURL(ctx context.Context) string {
	export := *frame(ctx).URL
	export.Path, export.RawPath = "/fleet.csv", ""
	if l.Collection == fleet.Nodes {
		export.Path = "/nodes.csv"
	}
	return WithParams(&export, "open", "", "page", "", "group", "")
}

type option struct{ value, label string }

type picker struct {
	key, label string
	options    []option
}

// chosen returns the URL's value and the options, with that value among them even if nothing in the fleet has it.
func (p picker) chosen(ctx context.Context) (string, []option) {
	value := strings.Join(frame(ctx).URL.Query()[p.key], ",")
	if i := slices.IndexFunc(p.options, func(o option) bool { return text.Keyword(o.value) == text.Keyword(value) }); i >= 0 {
		return p.options[i].value, p.options
	}
	if value == "" {
		return "", p.options
	}
	return value, append([]option{{value, value}}, p.options...)
}

func plainOptions(values []string) []option {
	options := make([]option, len(values))
	for i, value := range values {
		options[i] = option{value, value}
	}
	return options
}

func chipsText(shape fleet.Shape) string {
	if !shape.Known() && shape.Slices > 0 {
		return "unknown"
	}
	return text.Number(shape.Chips)
}
