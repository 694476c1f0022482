package notify

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	// endingWarning is enough time to write a checkpoint.
	endingWarning = time.Hour
	// unreadableAfter is in poll intervals, so that one bad read wakes nobody.
	unreadableAfter = 6
)

// watchConditions announces what no event records: a run time that is nearly up, and a project that cannot be read.
func (n *Notifier) watchConditions(ctx context.Context) error {
	snapshot, err := n.Store.Snapshot(ctx)
	if err != nil {
		return err
	}
	now := n.Store.Now()
	for _, e := range snapshot.All {
		if e.Tier != fleet.FlexStart || !e.Standalone() {
			continue
		}
		ends := e.EndsAt()
		// A resource that was already in its last hour when tpuboard first read it is not announced.
		seenBefore := e.Witnessed || ends.Sub(e.StateSince) > endingWarning
		if ends.After(now) && ends.Sub(now) <= endingWarning && seenBefore && !snapshot.Feeds.Stale(e.Name, now) {
			what := "reaches the end of its run time at " + text.UTCText(ends.Truncate(time.Minute))
			err = errors.Join(err, n.Store.Announce(ctx, fmt.Sprint("ending ", e.Key), fleet.Announce(fleet.TopicEnding, e, what)))
		}
	}
	for _, status := range snapshot.Feeds.Status(now) {
		err = errors.Join(err, n.watchProject(ctx, status, now))
	}
	return err
}

func (n *Notifier) watchProject(ctx context.Context, status fleet.ProjectStatus, now time.Time) error {
	prefix := "project " + status.Project + " "
	latest, err := n.Store.LatestOnce(ctx, prefix)
	a := &fleet.Announcement{Project: status.Project}
	down := strings.HasSuffix(latest, " "+string(fleet.TopicUnreadable))
	failingTooLong := status.Error != nil && !status.LastSuccess.IsZero() && now.Sub(status.LastSuccess) > unreadableAfter*n.Store.Interval()+status.Slack
	switch {
	case err != nil:
		return err
	case down && !status.Stale:
		a.Topic, a.Text = fleet.TopicReadable, status.Project+" can be read again"
	case !down && failingTooLong:
		a.Topic, a.Text = fleet.TopicUnreadable, status.Project+" cannot be read: "+n.Guides.AdviseRead(status.Feed()).Title
	default:
		return nil
	}
	return n.Store.Announce(ctx, prefix+text.GoogleTime(now)+" "+string(a.Topic), a)
}
