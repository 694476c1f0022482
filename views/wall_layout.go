package views

import (
	"math"
	"strings"
)

// The wall is laid out for a screen of 1920 by 1080 pixels, and scales with the real one. These sizes are those of static/css/6-wall.css.
const (
	tilePadding   = 24 // across, with the gap to the next tile
	tilePaddingY  = 16
	lineHeight    = 1.25
	narrowestTile = 180
	nameSize      = 20
	longNameSize  = 17
	problemSize   = 26
	// longProblemSize keeps the longest name of a problem larger than any other name.
	longProblemSize = 21
	whySize         = 20
	detailSize      = 17
)

// box is a part of a panel, in percent.
type box struct{ X, Y, Width, Height float64 }

// extent is the size of a panel's tiles, in pixels.
type extent struct{ width, height float64 }

// textWidth is at least the width of bold text in the usual sans-serif fonts. The server cannot know which one a screen has.
func textWidth(text string, size float64) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune("mwMW%", r):
			width += 1.1
		case strings.ContainsRune("fijlrtI-. ·", r):
			width += 0.5
		case r >= 'A' && r <= 'Z':
			width += 0.85
		default:
			width += 0.72
		}
	}
	return width * size
}

// measure sets the least room in which a tile shows its whole name and state, and unless it is compact its size too.
func (t *tile) measure(panelWidth float64, compact bool) {
	size, longSize, secondSize := float64(nameSize), float64(longNameSize), float64(detailSize)
	if t.Kind.isRaised() {
		size, longSize, secondSize = problemSize, longProblemSize, whySize
	}
	room := panelWidth - tilePadding
	if textWidth(t.Title, size) > room {
		t.Long, size = true, longSize
	}
	title, state := textWidth(t.Title, size), textWidth(t.state, secondSize)*0.9 // it is not bold
	lines := func(width float64) float64 { return math.Ceil(width / room) }
	t.least.width = min(max(title+tilePadding, state+tilePadding, narrowestTile), panelWidth)
	t.least.height = tilePaddingY + lineHeight*(lines(title)*size+lines(state)*secondSize+detailSize)
	if compact && t.state != "" {
		t.least.height -= lineHeight * detailSize
	}
}

// tileRow is tiles side by side.
type tileRow struct {
	tiles  []tile
	least  extent
	weight float64
}

// arrange puts tiles in rows, and shares what room is left by their weights. It reports whether they fit.
func arrange(tiles []tile, within extent) bool {
	// Tiles read best at about twice as wide as they are high.
	perRow := int(math.Ceil(math.Sqrt(float64(len(tiles)) * within.width / within.height / 2)))
	var rows []tileRow
	var height, weight float64
	for first := 0; first < len(tiles); {
		row := nextRow(tiles[first:min(first+perRow, len(tiles))], within.width)
		rows, first, height, weight = append(rows, row), first+len(row.tiles), height+row.least.height, weight+row.weight
	}
	y := 0.0
	for _, row := range rows {
		x, rowHeight := 0.0, 100*(row.least.height+(within.height-height)*row.weight/weight)/within.height
		if height > within.height {
			rowHeight = 100 * row.least.height / height
		}
		for i, t := range row.tiles {
			width := 100 * (t.least.width + (within.width-row.least.width)*t.weight/row.weight) / within.width
			row.tiles[i].box, x = box{x, y, width, rowHeight}, x+width
		}
		y += rowHeight
	}
	return height <= within.height
}

func nextRow(tiles []tile, width float64) (row tileRow) {
	for i, t := range tiles {
		if i > 0 && row.least.width+t.least.width > width {
			break
		}
		row.tiles, row.weight = tiles[:i+1], row.weight+t.weight
		row.least = extent{row.least.width + t.least.width, max(row.least.height, t.least.height)}
	}
	return row
}

// tileExtent is what the wall's heading, banners and news, and a panel's own heading and footer, leave of a panel.
func tileExtent(p *panel, columns, rows, bannerLines int) extent {
	const wide, high, gap, bannerLine = 1868, 884, 14, 62
	zoom := [...]float64{1: 1.5, 2: 1.25, 3: 1, 4: 1}[columns]
	width := (wide-gap*float64(columns-1))/float64(columns)/zoom - 32
	height := (high - bannerLine*float64(bannerLines) - gap*float64(rows-1)) / float64(rows) / zoom
	return extent{width, max(height-74-24*p.footerLines(width), 1)}
}

// footerLines is an upper bound.
func (p *panel) footerLines(width float64) float64 {
	lines, used := 1.0, 0.0
	for _, item := range []struct {
		count int
		width float64
	}{{p.Idle, 160}, {p.Queued.Requests, 410}, {p.Provisioning.Requests, 310}} {
		if item.count == 0 {
			continue
		}
		if used > 0 && used+item.width > width {
			lines, used = lines+1, 0
		}
		used += item.width
	}
	return lines
}
