package views

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// tileKind is ordered by priority: earlier kinds get tiles of their own first.
type tileKind int

const (
	alarmTile tileKind = iota
	noticeTile
	knownTile
	unusedTile // it runs, and is idle
	runningTile
	staleTile
	idleTile
	deadTile
	restTile // several kinds, none of them raised
)

func (k tileKind) isProblem() bool { return k <= knownTile }

// isRaised reports a problem that nobody has acknowledged.
func (k tileKind) isRaised() bool { return k < knownTile }

func (k tileKind) class() string {
	return [...]string{"alarm", "notice", "idle known", "held unused", "ok", "idle", "idle", "ended", "rest"}[k]
}

func (k tileKind) word() string {
	return [...]string{"unhealthy", "to look at", "acknowledged", "idle", "running", "as last seen", "not running", "ended", "more"}[k]
}

func kindOfTile(e *fleet.Entry, stale bool, now time.Time) tileKind {
	if e.Trouble(now) >= fleet.Notice {
		switch e.Raised(now).Level {
		case fleet.Alarm:
			return alarmTile
		case fleet.Notice:
			return noticeTile
		}
		return knownTile
	}
	switch {
	case e.Phase() == fleet.Dead:
		return deadTile
	case stale:
		return staleTile
	case e.Use.Idle(now):
		return unusedTile
	case e.Phase() == fleet.Running:
		return runningTile
	}
	return idleTile
}

type member struct {
	entry *fleet.Entry
	kind  tileKind
}

// tile is one resource, or the sum of those for which there is no room.
type tile struct {
	box
	Kind  tileKind
	Title string
	Long  bool         // the title takes smaller type, or several lines
	Entry *fleet.Entry // nil for a sum
	Sum   tileSum
	// state is as long as the line under the title, if there is one.
	state  string
	least  extent
	weight float64
}

func ownTile(m member, now time.Time) tile {
	t := tile{Kind: m.kind, Title: m.entry.Name.ID, Entry: m.entry}
	t.Sum.add(m, 1)
	switch {
	case m.kind.isProblem():
		verdict := m.entry.Headline(now)
		t.state = "-- " + verdict.Text
		if verdict.Level == fleet.Notice && !verdict.Time.IsZero() {
			t.state += " in 23h 59m"
		}
		if m.kind == knownTile {
			t.state += " · acknowledged"
		}
	case m.kind == deadTile, m.kind == idleTile, m.kind == unusedTile:
		t.state = "-- Preempted · 10d 23h"
	}
	return t
}

// foremost returns the first few members: problems, then idle hardware, then the largest. It does not sort all, of which there can be thousands.
func foremost(members []member, few int) (first []member) {
	for _, m := range members {
		i, _ := slices.BinarySearchFunc(first, m, func(a, b member) int {
			if order := cmp.Or(int(min(a.kind, runningTile)-min(b.kind, runningTile)), b.entry.Shape.Chips-a.entry.Shape.Chips, int(a.kind-b.kind)); order != 0 {
				return order
			}
			return cmp.Compare(a.entry.Key, b.entry.Key)
		})
		if i < few {
			first = slices.Insert(first[:min(len(first), few-1)], i, m)
		}
	}
	return first
}

// layTiles names as many members as there is room for, up to about most. Every member ends up in exactly one tile.
func layTiles(members []member, most int, within extent, now time.Time) []tile {
	if len(members) == most+1 {
		most++ // a sum of one would take the same room
	}
	var all tileSum
	for _, m := range members {
		all.add(m, 1)
	}
	for named := foremost(members, most); ; named = named[:len(named)-1] {
		var tiles []tile
		rest := all
		for _, m := range named {
			tiles = append(tiles, ownTile(m, now))
			rest.add(m, -1)
		}
		tiles = append(tiles, rest.tiles()...)
		slices.SortStableFunc(tiles, func(a, b tile) int { return cmp.Compare(min(a.Kind, knownTile), min(b.Kind, knownTile)) })
		if fit(tiles, all.Chips(), within, false) || fit(tiles, all.Chips(), within, true) || len(named) == 0 {
			return tiles
		}
	}
}

// fit gives spare room to problems first, and then by chips. It reports whether there is room for all.
func fit(tiles []tile, allChips int, within extent, compact bool) bool {
	for i := range tiles {
		t := &tiles[i]
		t.measure(within.width, compact)
		t.weight = float64(max(t.Sum.Chips(), 1))
		if t.Kind.isRaised() {
			t.weight += float64(allChips)
		}
	}
	return arrange(tiles, within)
}
