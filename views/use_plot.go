package views

import (
	"fmt"
	"strconv"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// usePlot is a day of use as SVG paths. Its x counts periods, and its y runs from 0 at 100% down to Height at no use.
type usePlot struct {
	Width, Height int
	Line, Area    string // empty when the day has no data
	Gaps          string
	// IdleFrom is where the idle stretch begins. It is Width when there is none.
	IdleFrom int
	// Summary is the plot in words.
	Summary string
}

// newUsePlot draws the mean of up to stride periods as one point. It never draws across a gap, however short.
func newUsePlot(use *fleet.Use, stride, height int) usePlot {
	day := use.Day
	p := usePlot{Width: len(day), Height: height, IdleFrom: len(day), Summary: daySummary(use)}
	if !use.IdleSince.IsZero() {
		p.IdleFrom = max(len(day)-int(use.AsOf.Sub(use.IdleSince)/fleet.UsePeriod), 0)
	}
	var line, area, gaps []byte
	for start, end := 0, 0; start < len(day); start = end {
		missing := day[start] == fleet.NoData
		for end < len(day) && (day[end] == fleet.NoData) == missing {
			end++
		}
		if missing {
			gaps = fmt.Appendf(gaps, "M%d 0V%dH%dV0z", start, height, end)
			continue
		}
		stretch := p.stretch(day, start, end, stride)
		line = append(line, stretch...)
		area = fmt.Appendf(append(area, stretch...), "V%dH%dz", height, start)
	}
	p.Line, p.Area, p.Gaps = string(line), string(area), string(gaps)
	return p
}

// stretch is the line through periods that all have data. The idle part has points of its own, so that it lies flat from its start.
func (p usePlot) stretch(day []fleet.UsePoint, start, end, stride int) []byte {
	var path []byte
	var x, y int
	for from, to := start, 0; from < end; from = to {
		to = min(from+stride, end)
		if from < p.IdleFrom {
			to = min(to, p.IdleFrom)
		}
		level := p.yOf(day[from:to])
		switch {
		case from == start:
			path, x, y = fmt.Appendf(path, "M%d %d", start, level), start, level
		case level != y:
			if from > x {
				path = fmt.Appendf(path, "h%d", from-x)
			}
			x = to
			if from == p.IdleFrom {
				x = from
			}
			path, y = fmt.Appendf(path, "l%d %d", x-from, level-y), level
		}
	}
	if x < end {
		path = fmt.Appendf(path, "h%d", end-x)
	}
	return path
}

// yOf rounds up, so that only no use at all lies on the floor.
func (p usePlot) yOf(points []fleet.UsePoint) int {
	sum, full := 0, 100*len(points)
	for _, point := range points {
		sum += int(point)
	}
	return p.Height - (sum*p.Height+full-1)/full
}

func (p usePlot) label() string { return "Last 24 hours. " + p.Summary }

func (p usePlot) viewBox() string {
	return "0 0 " + strconv.Itoa(p.Width) + " " + strconv.Itoa(p.Height)
}

func daySummary(use *fleet.Use) string {
	var sum, known int
	var peak fleet.UsePoint
	for _, point := range use.Day {
		if point != fleet.NoData {
			sum, known, peak = sum+int(point), known+1, max(peak, point)
		}
	}
	summary := "No use"
	if peak > 0 {
		summary = fmt.Sprintf("Mean %s, peak %d%%", usePercent(float64(sum)/float64(known)), peak)
	}
	if known < len(use.Day) {
		summary += ", no data for " + text.Span(time.Duration(len(use.Day)-known)*fleet.UsePeriod)
	}
	return summary
}

// usePercent never rounds some use down to none.
func usePercent(percent float64) string {
	if percent > 0 && percent < 1 {
		return "<1%"
	}
	return strconv.FormatFloat(percent, 'f', 0, 64) + "%"
}
