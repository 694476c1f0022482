package views

import (
	"fmt"
	"slices"
	"strconv"

	"tpuboard/internal/capacity"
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
	return measure{"running", "Running", "chip", false, func(p capacity.Point) float64 { return p.ChipHours }}
}

func downtimeMeasures() []measure {
	return []measure{
		{"preemptions", "Preemptions", "preemption", true, func(p capacity.Point) float64 { return float64(p.Preemptions) }},
		{"lost", "Lost to preemption", "chip", false, func(p capacity.Point) float64 { return p.Lost }},
		{"waiting", "Waiting", "chip", false, func(p capacity.Point) float64 { return p.Waiting }},
		{"ended", "Ended, holding quota", "chip", false, func(p capacity.Point) float64 { return p.Ended }},
	}
}

// chart is columns of stacked bars. Positions are in percent, so that it stretches while its text does not.
type chart struct {
	measure
	YLabel         string
	Labels         []string // of each series
	Columns        []chartColumn
	Paths          []string // of each series
	YTicks, XTicks []tick
}

type chartColumn struct {
	X, Width, Tooltip string
	Unwatched         bool
}

// newChart gives every column one width, so that the first and last can be read however little of them the period has.
func newChart(m measure, u capacity.Usage, by capacity.Facet, ySteps int) chart {
	c := chart{measure: m, YLabel: "average chips", Labels: seriesLabels(u, by), XTicks: timeTicks(u)}
	if m.isCount {
		c.YLabel = "number"
	}
	c.Paths = make([]string, len(c.Labels))
	values, tallest := stackValues(m, u)
	var top float64
	c.YTicks, top = valueTicks(tallest, ySteps)
	width := 100 / float64(len(u.Columns))
	for i, column := range u.Columns {
		left, inset, floor, total, parts := float64(i)*width, width*.08, 100.0, 0.0, ""
		for series, value := range values[i] {
			if value > 0 {
				height := 100 * value / top
				c.Paths[series] += fmt.Sprintf("M%.2f %.2fH%.2fv-%.2fH%.2[1]fz", left+inset, floor, left+width-inset, height)
				floor, total, parts = floor-height, total+value, parts+"\n"+c.Labels[series]+": "+hours(value)
			}
		}
		tooltip := periodText(column.Period) + ": " + hours(total) + " " + m.unit
		if hours(total) != "1" {
			tooltip += "s"
		}
		if column.Unwatched {
			tooltip += ", not fully watched"
		}
		c.Columns = append(c.Columns, chartColumn{percent(left), percent(width), tooltip + parts, column.Unwatched})
	}
	return c
}

func (c chart) hasGaps() bool {
	return slices.ContainsFunc(c.Columns, func(column chartColumn) bool { return column.Unwatched })
}

// seriesLabels name the colours of a chart.
func seriesLabels(u capacity.Usage, by capacity.Facet) (labels []string) {
	for _, row := range u.Rows[:min(len(u.Rows), colouredRows+1)] {
		labels = append(labels, holderLabel(by, row.Holder))
	}
	if len(u.Rows) > len(labels) {
		labels[colouredRows] = "Others"
	}
	return labels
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
