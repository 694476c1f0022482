package views

import (
	"context"
	"slices"
	"strings"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

type column struct{ key, label string }

// columns are the same for the fleet and for its nodes. Their keys are also those of the sort parameter.
func (l List) columns() []column {
	return slices.DeleteFunc([]column{
		{"name", "Name"}, {"state", "State"}, {"type", "Type"}, {"chips", "Chips"}, {"tier", "Tier"}, {"project", "Project"},
		{"zone", "Zone"}, {"owner", "Owner"}, {"use", "Use, 24 hours"}, {"health", "Notes"},
	}, func(c column) bool {
		return c.key == "project" && !l.projectColumn() || c.key == "owner" && !l.ownerColumn() || c.key == "use" && !l.showsUse()
	})
}

func (l List) projectColumn() bool { return l.showsProject() && l.Grouping != query.GroupByProject }

func (l List) ownerColumn() bool { return l.Grouping != query.GroupByOwner }

func (l List) columnCount(ctx context.Context) int {
	return len(l.columns()) + fleet.CountTrue(l.selectable(ctx))
}

// sortURL cycles a column through ascending, descending and the default order.
func (l List) sortURL(ctx context.Context, key string) string {
	next := key
	if l.Order.Key() == key {
		next = "-" + key
		if l.Order.Descending() {
			next = ""
		}
	}
	return WithParams(frame(ctx).URL, "sort", next, "page", "")
}

// sortedBy is a value of aria-sort, or empty if the table is sorted by none of the keys.
func (l List) sortedBy(keys ...string) string {
	switch {
	case !slices.Contains(keys, l.Order.Key()):
		return ""
	case l.Order.Descending():
		return "descending"
	}
	return "ascending"
}

// viewURL keeps the filters, order and groups.
func viewURL(ctx context.Context, collection fleet.Collection) string {
	view := *frame(ctx).URL
	view.Path, view.RawPath = listPath(collection), ""
	return WithParams(&view, "open", "", "page", "")
}

func (l List) groupName(g query.Group) string {
	switch {
	case g.Several:
		return "Several " + string(l.Grouping) + "s"
	case g.Value != "":
		return g.Value
	case l.Grouping == query.GroupByOwner:
		return "No owner"
	}
	return "Unknown " + string(l.Grouping)
}

// groupTotals reads "896 chips running · 128 idle · 64 waiting".
func groupTotals(g query.Group) string {
	var parts []string
	add := func(t query.Tally, word string) {
		switch {
		case t.Chips == 0:
		case len(parts) == 0:
			parts = append(parts, text.Count(t.Chips, "chip")+" "+word)
		default:
			parts = append(parts, text.Number(t.Chips)+" "+word)
		}
	}
	add(g.Running, "running")
	add(g.Idle, "idle")
	add(g.Waiting, "waiting")
	add(g.Dead, "ended")
	if unsized := g.Running.Unsized + g.Waiting.Unsized + g.Dead.Unsized; unsized > 0 {
		parts = append(parts, text.Number(unsized)+" of unknown size")
	}
	return strings.Join(parts, " · ")
}

func isYours(ctx context.Context, owner string) bool { return owner != "" && owner == person(ctx).Name }

// usualWait is the median wait of requests like one that is queued. It is empty where history does not tell.
func (l List) usualWait(e *fleet.Entry) string {
	if !e.State.InQueue() {
		return ""
	}
	median := l.Waits[capacity.KindOf(e.Name.Source(), e.Name.Zone, e.Shape, e.EffectiveTier())].Wait.Median()
	if !median.Exact() {
		return ""
	}
	return text.BriefSpan(median.Value)
}

// A zone with a longer name, such as northamerica-northeast1-a, may take two lines.
const longestUnbrokenZone = len("europe-west12-a")

// An id longer than longestWholeID is shown by its ends, of idEnd characters each.
const longestWholeID, idEnd = 30, 14

func splitID(id string) (head, middle, tail string) {
	letters := []rune(id)
	if len(letters) <= longestWholeID {
		return id, "", ""
	}
	cut := len(letters) - idEnd
	return string(letters[:idEnd]), string(letters[idEnd:cut]), string(letters[cut:])
}
