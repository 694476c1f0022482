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

// watchConditions announces what no event records: a run time that is nearly up, a project that cannot be read, and a grant that ends soon.
func (n *Notifier) watchConditions(ctx context.Context) error {
	snapshot, err := n.Store.Snapshot(ctx)
	if err != nil {
		return err
	}
	now := n.Store.Now()
	for _, e := range snapshot.All {
		if e.Tier != fleet.FlexStart && !e.InCompute() || !e.Standalone() {
			continue
		}
		ends := e.EndsAt()
		// A resource that was already in its last hour when tpuboard first read it is not announced.
		seenBefore := e.Witnessed || ends.Sub(e.StateSince) > endingWarning
		if ends.After(now) && ends.Sub(now) <= endingWarning && seenBefore && !snapshot.Feeds.Stale(e.Name, now) {
			what := "reaches the end of its run time at " + text.UTCText(ends.Truncate(time.Minute))
			err = errors.Join(err, n.Store.Announce(ctx, endingKey(e, ends), fleet.Announce(fleet.TopicEnding, e, what)))
		}
	}
	for _, project := range snapshot.Feeds.Projects {
		err = errors.Join(err, n.watchProject(ctx, snapshot.Feeds, project, now))
	}
	return errors.Join(err, n.watchGrants(ctx, now))
}

// readability is what is announced about the reading of a project, or of one of its further sources.
type readability struct {
	key, subject string
	down, up     fleet.Topic
	// covered holds back the news of an outage while the whole project is unreadable, and until the source has had its next try after that.
	covered bool
}

// endingKey names one run. A group can have many under one key.
func endingKey(e *fleet.Entry, ends time.Time) string {
	if e.Name.Collection == fleet.Groups {
		return fmt.Sprint("ending ", e.Key, " ", ends.Unix())
	}
	return fmt.Sprint("ending ", e.Key)
}

func (n *Notifier) watchProject(ctx context.Context, feeds fleet.Feeds, project string, now time.Time) error {
	sources := feeds.InUse(project)
	lead := feeds.StatusOf(sources[0], project, now)
	err := n.watchReading(ctx, readability{key: "project " + project, subject: project, down: fleet.TopicUnreadable, up: fleet.TopicReadable}, lead, now)
	if n.leadFailedAt == nil {
		n.leadFailedAt = map[string]time.Time{}
	}
	if lead.Error != nil {
		n.leadFailedAt[project] = now
	}
	for _, source := range sources[1:] {
		about := readability{
			key: "source " + string(source) + " " + project, subject: source.Label() + " in " + project,
			down: fleet.TopicSourceUnreadable, up: fleet.TopicSourceReadable, covered: lead.Stale || now.Sub(n.leadFailedAt[project]) <= (unreadableAfter+1)*n.Store.Interval()+lead.Slack,
		}
		status := feeds.StatusOf(source, project, now)
		err = errors.Join(err, n.watchReading(ctx, about, status, now))
	}
	return err
}

func (n *Notifier) watchReading(ctx context.Context, about readability, status fleet.ProjectStatus, now time.Time) error {
	prefix := about.key + " "
	latest, err := n.Store.LatestOnce(ctx, prefix)
	a := &fleet.Announcement{Project: status.Project}
	down := strings.HasSuffix(latest, " "+string(about.down))
	failingTooLong := status.Error != nil && !status.LastSuccess.IsZero() && now.Sub(status.LastSuccess) > unreadableAfter*n.Store.Interval()+status.Slack
	switch {
	case err != nil:
		return err
	case down && !status.Stale:
		a.Topic, a.Text = about.up, about.subject+" can be read again"
	case !down && failingTooLong && !about.covered:
		a.Topic, a.Text = about.down, about.subject+" cannot be read: "+n.Guides.AdviseRead(status.Feed()).Title
	default:
		return nil
	}
	return n.Store.Announce(ctx, prefix+text.GoogleTime(now)+" "+string(a.Topic), a)
}
