package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

var missingTitles = map[fleet.MissingUse]string{
	fleet.UseNotRead:   "Not read yet",
	fleet.UseOutdated:  "The latest figures are too old",
	fleet.UseUnmatched: "Not every worker is tied to its metrics",
	fleet.UseSilent:    "Not every worker is reporting",
	fleet.UseNoMetric:  "Google has no metric for it",
	fleet.UseShort:     "Not all of it is up",
	fleet.UsePartial:   "Google's reply was incomplete",
}

// missingReasons say what lies behind "No data", and what to do about it.
func missingReasons(ctx context.Context, d Detail, g useGrid) (reasons []string) {
	e := d.Entry
	switch useMissing(ctx, e) {
	case fleet.UseNotRead:
		return []string{"The first figures come 10 to 15 minutes after it starts to run. This page fills in by itself."}
	case fleet.UseOutdated:
		return []string{"The latest read of Cloud Monitoring has not finished. Google is slow to answer, or this server has only just started."}
	case fleet.UseNoMetric:
		return []string{"Cloud Monitoring lists no metric of use for this kind of hardware in the project. A custom image needs Google's AI Telemetry Collector to send one."}
	case fleet.UseShort:
		return []string{"It lacks some of its workers, or is being restarted or repaired. The figures come back when all of it runs."}
	case fleet.UsePartial:
		return []string{"Cloud Monitoring left part of the project out. That usually passes, and tpuboard keeps asking."}
	}
	reasons = unmatchedReasons(d, g)
	if silent := g.silent(); len(silent) > 0 {
		reasons = append(reasons, "Cloud Monitoring has nothing recent from "+text.Listed(g.names(silent))+". "+
			"It may be booting or hung, or have a custom image that sends no metrics. If it lasts, try SSH and look at its logs.")
	}
	if len(reasons) == 0 && e.Parent != nil {
		reasons = append(reasons, "The details of "+e.Parent.Name.ID+" say which.")
	}
	return reasons
}

func unmatchedReasons(d Detail, g useGrid) (reasons []string) {
	for _, gap := range slices.Sorted(maps.Keys(d.Ties)) {
		var names []string
		for _, worker := range d.Ties[gap] {
			names = append(names, g.name(worker))
		}
		who := "For " + text.Listed(names)
		if len(names) > 1 && len(names) == len(g.Workers) {
			who = "For each worker"
		}
		reasons = append(reasons, who+": "+cmp.Or(gap.Explain(),
			"Its VM is known, but no series carries that VM's id. It may not have reported yet, or have a custom image that sends no metrics."))
	}
	if u := d.Unmatched; len(reasons) > 0 && u.Workers > 0 {
		reasons = append(reasons, fmt.Sprintf("Unmatched in all of %s: %s, %s in use, with a mean of %s. tpuboard never guesses whose they are.",
			u.Zone, text.Count(u.Workers, "reporting worker"), text.Number(u.Busy), usePercent(u.Percent)))
	}
	return reasons
}
