package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// watchGrants announces each grant that ends soon, unless the last announcement of that grant gave the same end.
func (n *Notifier) watchGrants(ctx context.Context, now time.Time) error {
	for _, grant := range fleet.EndingGrants(n.Store.Policy().Allowances, now) {
		prefix, end := grantKey(grant), " "+text.GoogleTime(grant.Until)
		latest, err := n.Store.LatestOnce(ctx, prefix)
		if err == nil && !strings.HasSuffix(latest, end) {
			err = n.Store.Announce(ctx, prefix+text.GoogleTime(now)+end, &fleet.Announcement{
				Topic: fleet.TopicGrantEnding, Project: grant.Project, Text: grant.EndingText() + ". What still runs then is billed.",
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// grantKey names a grant by what it covers, in whatever order the config lists that.
func grantKey(grant fleet.Allowance) string {
	return fmt.Sprintf("%s %s %q %q %q ", fleet.TopicGrantEnding, grant.Project,
		slices.Sorted(slices.Values(grant.Zones)), slices.Sorted(slices.Values(grant.Types)), slices.Sorted(slices.Values(grant.Tiers)))
}
