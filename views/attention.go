package views

import (
	"context"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// shownOfAKind is how many items of one kind are listed. The rest are shown as a count.
const shownOfAKind = 3

// outage is one reason why projects or zones are stale.
type outage struct {
	id      string
	project string // the project named in the suggested command
	places  []string
	sources string // those that are stale, where that needs saying
	whole   bool   // projects, not zones
	feed    fleet.Feed
}

// agenda is what needs attention on the fleet page. known holds the problems that have been acknowledged.
type agenda struct {
	outages         []outage
	alarms, notices []*fleet.Entry
	known           []*fleet.Acknowledgement
}

func (l List) agenda(ctx context.Context) agenda {
	var a agenda
	for _, feed := range l.Snapshot.Feeds.Outages(now(ctx)) {
		a.addOutage(ctx, l, feed)
	}
	for _, e := range l.Totals.Troubled {
		switch e.Raised(now(ctx)).Level {
		case fleet.Alarm:
			a.alarms = append(a.alarms, e)
		case fleet.Notice:
			a.notices = append(a.notices, e)
		}
	}
	a.known = append(a.known, l.Totals.Known...)
	return a
}

// addOutage merges places that have the same fix, so that missing credentials show as one line and not one for each project.
func (a *agenda) addOutage(ctx context.Context, l List, feed fleet.Feed) {
	if known := l.Snapshot.AcknowledgedOutage(feed, now(ctx)); known != nil {
		a.known = append(a.known, known)
		return
	}
	place, whole := feed.Zone, feed.Zone == fleet.AllZones
	if whole {
		place = feed.Project
	}
	sources := l.Snapshot.Feeds.SourcesOut(feed, now(ctx))
	i := slices.IndexFunc(a.outages, func(o outage) bool {
		return o.sources == sources && o.whole == whole && (whole || o.project == feed.Project) && staleAdvice(ctx, o.feed) == staleAdvice(ctx, feed)
	})
	if i < 0 {
		a.outages = append(a.outages, outage{id: domID("outage", string(feed.Source)+feed.Project+place), project: feed.Project, sources: sources, whole: whole, feed: feed})
		i = len(a.outages) - 1
	}
	a.outages[i].places = append(a.outages[i].places, place)
	if feed.LastSuccess.Before(a.outages[i].feed.LastSuccess) {
		a.outages[i].feed.LastSuccess = feed.LastSuccess
	}
}

func staleAdvice(ctx context.Context, feed fleet.Feed) fleet.Advice {
	if feed.Error == nil {
		return fleet.Advice{Title: "The latest read has not finished", Next: "Google is slow to answer, or this server has only just started."}
	}
	return frame(ctx).Guides.AdviseRead(feed)
}

func (o outage) subject(severalProjects bool) string {
	subject := text.Listed(o.places)
	if !o.whole && severalProjects {
		subject += " in " + o.project
	}
	if o.sources != "" {
		subject += " (" + o.sources + ")"
	}
	return subject
}

func firstFew[T any](items []T) []T { return items[:min(len(items), shownOfAKind)] }

func (a agenda) empty(l List) bool {
	return len(a.outages)+len(a.known)+len(a.alarms)+len(a.notices)+len(l.FailedActions)+len(l.GivenUp)+len(l.Overruns)+len(l.EndingGrants)+len(l.FailedRaces)+l.Totals.RaisedDead.Requests+l.Totals.RaisedEnded.Count() == 0
}

func deadText(t query.Totals) string {
	held := "quota"
	if t.RaisedDead.Cores > 0 {
		held = text.Count(t.RaisedDead.Cores, "core") + " of quota"
	}
	if t.RaisedDead.Cores > 0 && t.RaisedDead.Unsized > 0 {
		held = "at least " + held
	}
	return text.Count(t.RaisedDead.Requests, "dead request") + text.Plural(t.RaisedDead.Requests, " holds ", " hold ") + held + " in " + text.Listed(t.DeadZones)
}

// endedText says "may", as Google does not document whether a stopped TPU VM holds quota.
func endedText(t query.Tally) string {
	held := "quota"
	if t.Chips > 0 {
		held = text.Count(t.Chips, "chip") + " of quota"
	}
	what := strings.Replace(members(query.Tally{Groups: t.Groups, VMs: t.VMs}), " · ", " and ", 1)
	return what + " in Compute Engine " + text.Plural(t.Count(), "has", "have") + " ended, and may still hold " + held
}
