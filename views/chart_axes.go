package views

import (
	"math"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/text"
)

type tick struct{ At, Label string }

// valueTicks go from zero to a round top, in no more than so many steps.
func valueTicks(tallest float64, most int) (ticks []tick, top float64) {
	step := roundStep(tallest / float64(most))
	top = step * max(math.Ceil(tallest/step-1e-9), 1)
	for value := 0.0; value <= top; value += step {
		ticks = append(ticks, tick{percent(100 - 100*value/top), text.Number(int(value))})
	}
	return ticks, top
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

// timeTicks stand under the middles of some columns, and say when those begin.
func timeTicks(u capacity.Usage) (ticks []tick) {
	const most = 8
	every := 1
	for _, every = range []int{1, 2, 3, 4, 6, 12} {
		if len(u.Columns) <= every*most+1 { // a period that begins within a column has one more
			break
		}
	}
	for i, column := range u.Columns {
		start, layout, labelled := column.Start.UTC(), "Jan 2", i%every == 0
		switch {
		case u.ColumnWidth < text.Day:
			labelled = start.UnixMilli()%(int64(every)*u.ColumnWidth.Milliseconds()) == 0
			if !isMidnight(start) {
				layout = "15:04"
			}
		case u.Period.Length() > 370*text.Day:
			layout = "Jan 2006"
		}
		if labelled {
			ticks = append(ticks, tick{percent(100 * (float64(i) + .5) / float64(len(u.Columns))), start.Format(layout)})
		}
	}
	return ticks
}

func isMidnight(moment time.Time) bool { return moment.Truncate(text.Day).Equal(moment) }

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
