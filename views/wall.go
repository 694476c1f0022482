package views

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// Wall is the page for a shared screen. Its snapshot holds only what matches the filter.
type Wall struct {
	Snapshot *query.Snapshot
	Totals   query.Totals
	IdleCost capacity.Use // of an hour
	Filter   query.Filter
	Wave     *query.Wave // the latest large preemption, if there is one
	News     []fleet.Event
}

// hasLongTotals reports figures that at full size would push the clock and the sync status off the screen.
func (w Wall) hasLongTotals() bool {
	t, length := w.Totals, 0
	for _, chips := range []int{t.Running.Chips, t.Use.Idle.Chips, t.Waiting.Chips, t.Dead.Chips} {
		length += len(text.Number(chips))
	}
	return length > 16 || t.Running.Unsized+t.Waiting.Unsized+t.Dead.Unsized > 0
}

// filterWords reads "lab, spot", since a screen shows no address bar.
func filterWords(params url.Values) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(params)) {
		for _, value := range params[key] {
			if key == "mine" {
				value = key
			}
			if value != "" {
				parts = append(parts, value)
			}
		}
	}
	return strings.Join(parts, ", ")
}

const (
	maxPanels = 12
	// longTitle is the length from which a zone's name takes smaller type, as northamerica-northeast1-b must.
	longTitle = 18
	// wallTiles is about how many named tiles can be taken in from across a room.
	wallTiles = 40
)

// panel is a zone, or the zones for which there was no room.
type panel struct {
	Title string
	Tiles []tile
	// Stale is the least fresh of the stale feeds that it shows.
	Stale                *fleet.Feed
	Running, Idle        int
	Queued, Provisioning queue
	members              []member
	alarms, notices      int
}

type queue struct {
	Requests, Chips int
	Since           time.Time
}

func (q *queue) add(e *fleet.Entry) {
	q.Requests, q.Chips = q.Requests+1, q.Chips+e.Shape.Chips
	if q.Since.IsZero() || e.StateSince.Before(q.Since) {
		q.Since = e.StateSince
	}
}

func (p *panel) addPlace(place query.ZoneGroup, feeds fleet.Feeds, now time.Time) {
	feed := feeds.Of(place.Place)
	stale := feeds.IsStale(feed, now)
	if stale && (p.Stale == nil || feed.LastSuccess.Before(p.Stale.LastSuccess)) {
		p.Stale = new(feed)
	}
	for _, e := range place.Roots {
		if kind := kindOfTile(e, stale, now); !e.FoldedIntoRace() || kind.isProblem() {
			p.add(e, kind, now)
		}
	}
}

func (p *panel) add(e *fleet.Entry, kind tileKind, now time.Time) {
	switch kind {
	case alarmTile:
		p.alarms++
	case noticeTile:
		p.notices++
	}
	queued := e.Phase() == fleet.Waiting && e.Name.Collection != fleet.Nodes
	switch {
	case e.Phase() == fleet.Running:
		p.Running += e.Shape.Chips
		p.Idle += e.Shape.Chips * fleet.CountTrue(e.Use.Idle(now))
	case !queued, e.FoldedIntoRace():
	case e.State.Stage == fleet.Provisioning:
		p.Provisioning.add(e)
	default:
		p.Queued.add(e)
	}
	if !queued || kind.isProblem() {
		p.members = append(p.members, member{e, kind})
	}
}

func (p *panel) activeChips() int { return p.Running + p.Queued.Chips + p.Provisioning.Chips }

func (p *panel) urgency() int {
	switch {
	case p.alarms > 0:
		return 3
	case p.Stale != nil:
		return 2
	}
	return min(p.notices, 1)
}

// byShownZone puts a regional group where it runs, and leaves out the groups that hold nothing.
func byShownZone(place query.ZoneGroup) map[string]query.ZoneGroup {
	if place.Source != fleet.ComputeSource {
		return map[string]query.ZoneGroup{place.Zone: place}
	}
	parts := map[string]query.ZoneGroup{}
	for _, e := range place.Roots {
		if !e.HoldsNothing() {
			parts[e.ShownZone()] = query.ZoneGroup{Place: place.Place, Roots: append(parts[e.ShownZone()].Roots, e)}
		}
	}
	return parts
}

// racePlaces has each undecided race once, in the zone of its largest option.
func (w Wall) racePlaces() (places []query.ZoneGroup) {
	for _, race := range w.Snapshot.Races() {
		if race.Undecided() {
			places = append(places, query.ZoneGroup{Place: race.Row.Name.Place(), Roots: []*fleet.Entry{race.Row}})
		}
	}
	return places
}

func (w Wall) gather(now time.Time, titleOf func(zone string) string) []*panel {
	byTitle := map[string]*panel{}
	for _, place := range slices.Concat(w.Snapshot.Places(), w.racePlaces()) {
		for zone, part := range byShownZone(place) {
			title := titleOf(zone)
			if byTitle[title] == nil {
				byTitle[title] = &panel{Title: title}
			}
			byTitle[title].addPlace(part, w.Snapshot.Feeds, now)
		}
	}
	return slices.SortedFunc(maps.Values(byTitle), func(a, b *panel) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(a.Title, b.Title))
	})
}

// panels are sorted by urgency and then by name, so that they seldom move.
func (w Wall) panels(ctx context.Context) (panels []*panel, columns int) {
	panels = w.gather(now(ctx), func(zone string) string { return zone })
	if len(panels) > maxPanels {
		overflow, title := map[string]bool{}, text.Count(len(panels)-maxPanels+1, "more zone")
		slices.SortStableFunc(panels, func(a, b *panel) int { return cmp.Or(b.urgency()-a.urgency(), b.activeChips()-a.activeChips()) })
		for _, p := range panels[maxPanels-1:] {
			overflow[p.Title] = true
		}
		panels = w.gather(now(ctx), func(zone string) string {
			if overflow[zone] {
				return title
			}
			return zone
		})
		slices.SortStableFunc(panels, func(a, b *panel) int { return fleet.CountTrue(a.Title == title) - fleet.CountTrue(b.Title == title) })
	}
	maxRows := [...]int{0, 1, 2, 3, 3} // by number of columns
	columns = 1
	for columns*maxRows[columns] < len(panels) {
		columns++
	}
	rows, banners := (len(panels)+columns-1)/columns, w.bannerLines(ctx)
	for _, p := range panels {
		p.Tiles = layTiles(p.members, min(max(wallTiles/(columns*rows), 3), 20), tileExtent(p, columns, rows, banners), now(ctx))
	}
	return panels, columns
}
