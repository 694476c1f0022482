package capacity

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// Column is one column of a chart. Partial is set when some zone was watched for less than half of it, and Gap when none was at all.
type Column struct {
	Period
	Gap, Partial bool
}

// markUnwatched goes by the zones that have had anything in the period or since, or in the last month.
func (u *Usage) markUnwatched(ctx context.Context, report *store.Report, zones []string) error {
	places, err := report.Places(ctx, fleet.Earlier(u.Period.Start, report.Now.Add(-fleet.Recent-text.Day)))
	places = slices.DeleteFunc(places, func(place fleet.Place) bool { return !fleet.Allows(zones, place.Zone) })
	for _, place := range places {
		u.Unwatched = max(u.Unwatched, u.Period.Length()-report.Gaps(place).CutFrom(u.Period).Length())
	}
	u.Watched = len(u.Rows) > 0
	for i := range u.Columns {
		column := &u.Columns[i]
		column.Gap = len(places) > 0
		for _, place := range places {
			watched := report.Gaps(place).CutFrom(column.Period).Length()
			column.Gap, column.Partial = column.Gap && watched == 0, column.Partial || watched < column.Length()/2
			u.Watched = u.Watched || watched > 0
		}
	}
	return err
}
