package views

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/text"
)

// colouredRows is how many rows have a colour of their own. The rest share one.
const colouredRows = 6

func seriesClass(row int) string { return "series-" + strconv.Itoa(min(row, colouredRows)) }

// measure is what a chart shows of a point. One in chip-hours is drawn as the mean of chips, so that a short column is no lower.
type measure struct {
	id, title, unit string
	isCount         bool
	of              func(capacity.Point) float64
}

func runningMeasure() measure {
	return measure{"running", "Running", "chips", false, func(p capacity.Point) float64 { return p.ChipHours }}
}

func downtimeMeasures() []measure {
	return []measure{
		{"preemptions", "Preemptions", "preemptions", true, func(p capacity.Point) float64 { return float64(p.Preemptions) }},
		{"lost", "Lost to preemption", "chips", false, func(p capacity.Point) float64 { return p.Lost }},
		{"waiting", "Waiting", "chips", false, func(p capacity.Point) float64 { return p.Waiting }},
		{"ended", "Ended, holding quota", "chips", false, func(p capacity.Point) float64 { return p.Ended }},
	}
}

// chart is columns of stacked bars. Positions are in percent, so that it stretches while its text does not.
type chart struct {
	measure
	YLabel         string
	Columns        []chartColumn
	Paths          []string // of each series
	YTicks, XTicks []tick
}

type tick struct{ At, Label string }

type chartColumn struct {
	X, Width, Tooltip string
	Unwatched         bool
}

func newChart(m measure, u capacity.Usage, labels []string, xTicks int) chart {
	c := chart{measure: m, YLabel: "average chips", Paths: make([]string, len(labels)), XTicks: timeTicks(u, xTicks)}
	if m.isCount {
		c.YLabel = "number"
	}
	values, tallest := stackValues(m, u)
	step := roundStep(tallest / 4)
	top := step * max(math.Ceil(tallest/step-1e-9), 1)
	for value := 0.0; value <= top; value += step {
		c.YTicks = append(c.YTicks, tick{percent(100 - 100*value/top), text.Number(int(value))})
	}
	for i, column := range u.Columns {
		left, right := timeAt(u.Period, column.Start), timeAt(u.Period, column.End)
		inset, floor, total, parts := (right-left)*.08, 100.0, 0.0, ""
		for series, value := range values[i] {
			if value > 0 {
				height := 100 * value / top
				c.Paths[series] += fmt.Sprintf("M%.2f %.2fH%.2fv-%.2fH%.2[1]fz", left+inset, floor, right-inset, height)
				floor, total, parts = floor-height, total+value, parts+"\n"+labels[series]+": "+hours(value)
			}
		}
		tooltip := fmt.Sprintf("From %s: %s %s", text.UTCText(column.Start.Truncate(time.Minute)), hours(total), m.unit)
		if column.Gap || column.Partial {
			tooltip += ", not all watched"
		}
		c.Columns = append(c.Columns, chartColumn{percent(left), percent(right - left), tooltip + parts, column.Gap || column.Partial})
	}
	return c
}

// stackValues has a value for each column and series.
func stackValues(m measure, u capacity.Usage) (values [][colouredRows + 1]float64, tallest float64) {
	values = make([][colouredRows + 1]float64, len(u.Columns))
	for i, column := range u.Columns {
		total := 0.0
		for r, row := range u.Rows {
			value := m.of(row.Points[i])
			if !m.isCount {
				value /= column.Length().Hours()
			}
			values[i][min(r, colouredRows)] += value
			total += value
		}
		tallest = max(tallest, total)
	}
	return values, tallest
}

func timeAt(p capacity.Period, moment time.Time) float64 {
	return 100 * moment.Sub(p.Start).Seconds() / p.Length().Seconds()
}

// timeTicks labels the starts of columns, at round times.
func timeTicks(u capacity.Usage, most int) (ticks []tick) {
	every := u.ColumnWidth
	for _, times := range []time.Duration{1, 2, 3, 4, 6, 12, 24, 48} {
		if every = times * u.ColumnWidth; u.Period.Length() <= every*time.Duration(most) {
			break
		}
	}
	for _, column := range u.Columns {
		start, layout := column.Start.UTC(), "Jan 2"
		switch {
		case u.Period.Length() > 370*text.Day:
			layout = "Jan 2006"
		case !start.Truncate(text.Day).Equal(start):
			layout = "15:04"
		}
		if at := timeAt(u.Period, start); start.UnixMilli()%every.Milliseconds() == 0 && at < 97 {
			ticks = append(ticks, tick{percent(at), start.Format(layout)})
		}
	}
	return ticks
}

// columnText reads "day" or "8 days".
func columnText(width time.Duration) string {
	count, unit := int(width/time.Minute), "minute"
	switch {
	case width >= text.Day:
		count, unit = int(width/text.Day), "day"
	case width >= time.Hour:
		count, unit = int(width/time.Hour), "hour"
	}
	return strings.TrimPrefix(text.Count(count, unit), "1 ")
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
