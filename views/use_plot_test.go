package views

import (
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func TestAPlotKeepsGapsAndNeverFlattensSomeUse(t *testing.T) {
	const gap = fleet.NoData
	asOf := time.Date(2031, 5, 1, 12, 0, 0, 0, time.UTC)
	for title, c := range map[string]struct {
		day         []fleet.UsePoint
		idlePeriods time.Duration
		line        string
		idleFrom    int
	}{
		"a gap shorter than a point": {[]fleet.UsePoint{50, 50, gap, 50, 50, 50}, 0, "M0 5h2M3 5h3", 6},
		"the least use":              {[]fleet.UsePoint{0, 1, 0}, 0, "M0 9h3", 3},
		"means":                      {[]fleet.UsePoint{0, 0, 0, 100, 50, 0}, 0, "M0 10h3l3 -5", 6},
		"idle from mid-point":        {[]fleet.UsePoint{80, 80, 0, 0, 0, 0}, 4, "M0 2h2l0 8h4", 2},
		"idle for longer than shown": {[]fleet.UsePoint{0, 0, 0}, 100, "M0 10h3", 0},
		"no data":                    {[]fleet.UsePoint{gap, gap}, 0, "", 2},
	} {
		use := &fleet.Use{AsOf: asOf, Day: c.day}
		if c.idlePeriods > 0 {
			use.IdleSince = asOf.Add(-c.idlePeriods * fleet.UsePeriod)
		}
		if p := newUsePlot(use, 3, 10); p.Line != c.line || p.IdleFrom != c.idleFrom {
			t.Errorf("%s: got %q, idle from %d; want %q and %d", title, p.Line, p.IdleFrom, c.line, c.idleFrom)
		}
	}
}
