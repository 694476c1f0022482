package views

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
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
)

func (k tileKind) isProblem() bool { return k <= knownTile }

func (k tileKind) class() string {
	return [...]string{"alarm", "notice", "idle known", "held unused", "ok", "idle", "idle", "ended"}[k]
}

func (k tileKind) word() string {
	return [...]string{"unhealthy", "with a notice", "acknowledged", "idle", "running", "as last seen", "not running", "dead"}[k]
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

// tile is one resource, or all of a kind that are too small or too many for a tile each.
type tile struct {
	box
	Kind    tileKind
	Entries []*fleet.Entry
	Chips   int
}

// layTiles lays out about room tiles, giving problems their own first. Every member ends up in exactly one tile.
func layTiles(members []member, room int, aspect float64) []tile {
	var byKind [deadTile + 1][]*fleet.Entry
	total := 0
	for _, m := range members {
		byKind[m.kind], total = append(byKind[m.kind], m.entry), total+m.entry.Shape.Chips
	}
	smallest, left := float64(max(total, 1))/float64(2*room), room
	var tiles []tile
	for k, entries := range byKind {
		kind, rest := tileKind(k), tile{Kind: tileKind(k)}
		own := slices.DeleteFunc(slices.Clone(entries), func(e *fleet.Entry) bool {
			return len(members) > room && !kind.isProblem() && float64(e.Shape.Chips) < smallest
		})
		slices.SortFunc(own, func(a, b *fleet.Entry) int {
			return cmp.Or(cmp.Compare(b.Shape.Chips, a.Shape.Chips), cmp.Compare(a.Key, b.Key))
		})
		if len(members) > room {
			own = own[:min(len(own), left*2/3)]
		}
		for _, e := range own {
			tiles = append(tiles, tile{Kind: kind, Entries: []*fleet.Entry{e}, Chips: e.Shape.Chips})
		}
		for _, e := range entries {
			if !slices.Contains(own, e) {
				rest.Entries, rest.Chips = append(rest.Entries, e), rest.Chips+e.Shape.Chips
			}
		}
		left -= len(own)
		if len(rest.Entries) > 0 {
			tiles = append(tiles, rest)
		}
	}
	// Sorting by size keeps the treemap from making long, thin tiles.
	slices.SortStableFunc(tiles, func(a, b tile) int {
		return cmp.Or(cmp.Compare(min(a.Kind, unusedTile), min(b.Kind, unusedTile)), cmp.Compare(b.Chips, a.Chips))
	})
	weights := make([]float64, len(tiles))
	for i, t := range tiles {
		weights[i] = max(float64(t.Chips), smallest)
		if t.Kind.isProblem() {
			weights[i] = max(weights[i], 4*smallest) // it has a line more to show
		}
	}
	for i, place := range treemap(weights, box{Width: 100, Height: 100}, aspect) {
		tiles[i].box = place
	}
	return tiles
}

func (t tile) names() string {
	ids := make([]string, len(t.Entries))
	for i, e := range t.Entries {
		ids[i] = e.Name.ID
	}
	return text.Listed(ids)
}
