package capacity

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// Column is one column of a chart. Unwatched is set when some zone was watched for less than half of it.
type Column struct {
	Period
	Unwatched bool
}

// markUnwatched goes by the zones that have had anything in the period or since, or in the last month.
func (u *Usage) markUnwatched(ctx context.Context, report *store.Report, zones []string) error {
	places, err := report.Places(ctx, fleet.Earlier(u.Period.Start, report.Now.Add(-fleet.Recent-text.Day)))
	places = slices.DeleteFunc(places, func(place fleet.Place) bool { return !fleet.Allows(zones, place.Zone) })
	u.Watched = len(u.Rows) > 0
	for _, place := range places {
		watched := report.Gaps(place).CutFrom(u.Period)
		u.Unwatched = max(u.Unwatched, u.Period.Length()-watched.Length())
		u.Watched = u.Watched || len(watched) > 0
		if ever := report.Gaps(place).CutFrom(Period{Start: time.Unix(0, 0), End: report.Now}); len(ever) > 0 {
			u.HistoryBegins = fleet.Earlier(cmp.Or(u.HistoryBegins, report.Now), ever[0].Start)
		}
	}
	for i := range u.Columns {
		column := &u.Columns[i]
		column.Unwatched = slices.ContainsFunc(places, func(place fleet.Place) bool {
			return report.Gaps(place).CutFrom(column.Period).Length() < column.Length()/2
		})
	}
	return err
}
