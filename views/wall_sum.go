package views

import (
	"slices"

	"tpuboard/internal/text"
)

// tileSum counts resources by kind.
type tileSum struct{ counts, chips [restTile]int }

func (s *tileSum) add(m member, sign int) {
	s.counts[m.kind], s.chips[m.kind] = s.counts[m.kind]+sign, s.chips[m.kind]+sign*m.entry.Shape.Chips
}

func (s tileSum) Count() int { return sumOverKinds(s.counts) }
func (s tileSum) Chips() int { return sumOverKinds(s.chips) }

func sumOverKinds(amounts [restTile]int) (sum int) {
	for _, amount := range amounts {
		sum += amount
	}
	return sum
}

// kinds reads "3 running", "2 ended".
func (s tileSum) kinds() (all []string) {
	for kind := range restTile {
		if s.counts[kind] > 0 {
			all = append(all, text.Number(s.counts[kind])+" "+kind.word())
		}
	}
	return all
}

// tiles has one for each kind of raised problem, and one for all the rest.
func (s tileSum) tiles() (tiles []tile) {
	for _, kind := range []tileKind{alarmTile, noticeTile} {
		t := tile{Kind: kind, Title: text.Number(s.counts[kind]) + " " + kind.word()}
		t.Sum.counts[kind], t.Sum.chips[kind], s.counts[kind], s.chips[kind] = s.counts[kind], s.chips[kind], 0, 0
		tiles = append(tiles, t)
	}
	tiles = append(tiles, tile{Kind: restTile, Title: text.Number(s.Count()) + " " + restTile.word(), Sum: s})
	return slices.DeleteFunc(tiles, func(t tile) bool { return t.Sum.Count() == 0 })
}
