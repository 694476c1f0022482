package views

import (
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

var missingTitles = map[fleet.MissingUse]string{
	fleet.UseNotRead:   "Not read yet",
	fleet.UseOutdated:  "The latest figures are too old",
	fleet.UseUnmatched: "Not every worker is tied to its metrics",
	fleet.UseSilent:    "Not every worker is reporting",
	fleet.UsePartial:   "Google's reply was incomplete",
}

// missingReasons say what lies behind "No data", and what to do about it.
func missingReasons(ctx context.Context, e *fleet.Entry, g useGrid) (reasons []string) {
	switch useMissing(ctx, e) {
	case fleet.UseNotRead:
		return []string{"The first figures come some minutes after it starts to run. This page fills in by itself."}
	case fleet.UseOutdated:
		return []string{"The latest read of Cloud Monitoring has not finished. Google is slow to answer, or this server has only just started."}
	case fleet.UsePartial:
		return []string{"Cloud Monitoring left part of the project out. That usually passes, and tpuboard keeps asking."}
	}
	reasons = unmatchedReasons(e, g)
	if silent := g.lacking(fleet.UseSilent); len(silent) > 0 {
		reasons = append(reasons, "Cloud Monitoring has nothing recent from "+text.Listed(g.names(silent))+". "+
			"A worker is silent while it boots or hangs, or if its image lacks Google's monitoring agent. If it lasts, try SSH and look at its logs.")
	}
	if len(reasons) == 0 && e.Parent != nil {
		reasons = append(reasons, "The details of "+e.Parent.Name.ID+" say which.")
	}
	return reasons
}

func unmatchedReasons(e *fleet.Entry, g useGrid) []string { return nil }
