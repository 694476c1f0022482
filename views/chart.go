package views

import (
	"fmt"
	"math"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Range is a stretch of time that the charts can cover, and how it is cut up.
type Range struct {
	Name string
	fleet.Columns
	// labelEvery and labelLayout mark the time axis, in UTC.
	labelEvery  time.Duration
	labelLayout string
}

func Ranges() []Range {
	columns := fleet.ChartColumns()
	return []Range{
		{"day", columns[0], 4 * time.Hour, "15:04"},
		{"week", columns[1], text.Day, "Jan 2"},
		{"month", columns[2], 6 * text.Day, "Jan 2"},
	}
}

// chart is columns of stacked bars. Positions are in percent, so that it stretches while its text does not.
type chart struct {
	Title, Unit string
	Columns     []chartColumn
	YTicks      []tick
	XTicks      []tick
}

type tick struct{ At, Label string }

type chartColumn struct {
	X, Width, Tooltip string
	Gap, Partial      bool
	Bars              []bar
}

type bar struct{ Tone, Y, Height string }

type layer struct {
	word, tone string
	value      func(capacity.Bucket) float64
}

func chipLayers() []layer {
	return []layer{
		{"running", "ok", func(b capacity.Bucket) float64 { return b.Running }},
		{"waiting", "wait", func(b capacity.Bucket) float64 { return b.Waiting }},
		{"dead", "held", func(b capacity.Bucket) float64 { return b.Dead }},
	}
}

func preemptionLayers() []layer {
	return []layer{{"preempted", "alarm", func(b capacity.Bucket) float64 { return float64(b.Preemptions) }}}
}

func newChart(title, unit string, r Range, buckets []capacity.Bucket, layers []layer) chart {
	c, tallest := chart{Title: title, Unit: unit}, 0.0
	for _, bucket := range buckets {
		total := 0.0
		for _, l := range layers {
			total += l.value(bucket)
		}
		tallest = max(tallest, total)
	}
	step := roundStep(tallest / 4)
	top := step * max(math.Ceil(tallest/step), 1)
	for value := 0.0; value <= top; value += step {
		c.YTicks = append(c.YTicks, tick{percent(100 - 100*value/top), text.Number(int(value))})
	}
	width := 100 / float64(len(buckets))
	for i, bucket := range buckets {
		column, floor := chartColumn{X: percent(float64(i) * width), Width: percent(width), Gap: bucket.Gap, Partial: bucket.Partial}, 100.0
		column.Tooltip = "From " + text.UTCText(bucket.Start) + ":"
		for _, l := range layers {
			if height := 100 * l.value(bucket) / top; height > 0 {
				floor -= height
				column.Bars = append(column.Bars, bar{l.tone, percent(floor), percent(height)})
			}
			if !bucket.Gap {
				column.Tooltip += fmt.Sprintf(" %s %s,", text.Number(int(math.Round(l.value(bucket)))), l.word)
			}
		}
		column.Tooltip += map[bool]string{false: " all watched", true: " not all watched"}[bucket.Gap || bucket.Partial]
		c.Columns = append(c.Columns, column)
		if bucket.Start.Truncate(r.labelEvery).Equal(bucket.Start) {
			c.XTicks = append(c.XTicks, tick{column.X, bucket.Start.UTC().Format(r.labelLayout)})
		}
	}
	return c
}

// roundStep returns the first of 1, 2, 5, 10, 20 and so on that is not below least.
func roundStep(least float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*power >= least {
				return digit * power
			}
		}
	}
}
