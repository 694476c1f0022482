package views

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// UseOffer is how to turn metrics on, for a server whose settings leave them out.
type UseOffer struct {
	Source  string // the whole value for --source
	Workers int
	Bill    fleet.MetricsBill
}

func showsUse(ctx context.Context) bool { return frame(ctx).Feeds.ShowsUse() }

// useMissing is all that time alone can change about how an entry's use is shown.
func useMissing(ctx context.Context, e *fleet.Entry) fleet.MissingUse {
	return e.Whole().Use.MissingAt(now(ctx))
}

func useBrief(ctx context.Context, e *fleet.Entry) string {
	switch {
	case e.Use.Idle(now(ctx)):
		return idleBrief(e.Use)
	case e.Use.Known(now(ctx)):
		return usePercent(e.Use.Percent)
	}
	return "No data"
}

// idleBrief is "Idle 9h". It counts up to the latest read, so time alone does not change it.
func idleBrief(use *fleet.Use) string {
	brief := text.BriefSpan(use.Quiet().Length())
	if use.QuietAtLeast {
		brief += "+"
	}
	return "Idle " + brief
}

func quietFor(use *fleet.Use) string {
	if use.QuietAtLeast {
		return "at least " + text.Span(use.Quiet().Length())
	}
	return text.Span(use.Quiet().Length())
}

// idleSoFar is a lower bound where the stretch began before anything was read.
func idleSoFar(use *fleet.Use, cost capacity.Use) string {
	soFar := text.Count(int(math.Round(cost.ChipHours)), "chip-hour") + " so far: " + costBrief(cost, "")
	switch {
	case cost.ChipHours == 0:
		return "Its size is unknown, and so is the cost."
	case use.QuietAtLeast:
		return "At least " + soFar + "."
	}
	return soFar + "."
}

// idleAfter is "2 hours".
func idleAfter(ctx context.Context) string {
	after := frame(ctx).IdleAfter
	switch {
	case after%time.Hour == 0:
		return text.Count(int(after/time.Hour), "hour")
	case after%time.Minute == 0:
		return text.Count(int(after/time.Minute), "minute")
	}
	return text.ExactDuration(after)
}

// costBrief takes what follows the figure, such as " an hour".
func costBrief(cost capacity.Use, per string) string {
	switch {
	case cost.Granted > 0 && cost.Granted == cost.ChipHours:
		return "inside a grant"
	case cost.Unpriced+cost.UnsizedHours == 0:
		return "about " + dollars(cost.USD) + per
	case cost.USD > 0:
		return "at least " + dollars(cost.USD) + per
	}
	return "no price known"
}

// shareInUse is a lower bound while any hardware has no data.
func shareInUse(t query.Totals) string {
	share := fmt.Sprintf("%d%% of them in use", 100*t.Use.Busy.Chips/max(t.Running.Chips, 1))
	if t.Use.Unknown.Count() > 0 {
		share = "At least " + share
	}
	if t.Running.Unsized > 0 {
		share += " · " + text.Number(t.Running.Unsized) + " of unknown size"
	}
	return share
}

func useOptions() []option {
	return []option{{"idle", "Idle"}, {"quiet", "No use, not yet idle"}, {"busy", "In use"}, {"unknown", "No data"}}
}

// useOutage is one reason why Monitoring cannot be read, with the projects that have it.
type useOutage struct {
	feed     fleet.TelemetryFeed
	projects []string
}

// useOutages merges the projects that fail in the same way, so that each fix shows once.
func useOutages(ctx context.Context) (outages []useOutage) {
	feeds := frame(ctx).Feeds
	for _, project := range feeds.Projects {
		feed, read := feeds.TelemetryOf(fleet.MetricsSource, project)
		if !read || feed.Loading() || !feed.Stale(now(ctx)) {
			continue
		}
		i := slices.IndexFunc(outages, func(o useOutage) bool {
			return o.feed.Off() == feed.Off() && metricsAdvice(ctx, o.feed).Title == metricsAdvice(ctx, feed).Title
		})
		if i < 0 {
			i, outages = len(outages), append(outages, useOutage{feed: feed})
		}
		outages[i].projects = append(outages[i].projects, project)
	}
	return outages
}

func metricsAdvice(ctx context.Context, feed fleet.TelemetryFeed) fleet.Advice {
	if feed.Error == nil {
		return staleAdvice(ctx, feed.Feed)
	}
	return frame(ctx).AdviseMetrics(feed.Error, feed.Project)
}

// advice has the command for each of its projects.
func (o useOutage) advice(ctx context.Context) fleet.Advice {
	var commands []string
	for _, project := range o.projects {
		feed, _ := frame(ctx).Feeds.TelemetryOf(fleet.MetricsSource, project)
		if command := metricsAdvice(ctx, feed).Command; !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	advice := metricsAdvice(ctx, o.feed)
	advice.Command = strings.Join(commands, "\n")
	return advice
}

func viewerRoleCommands(projects []string) string {
	var commands []string
	for _, project := range projects {
		commands = append(commands, fleet.GrantCommand(project, "MEMBER", "roles/monitoring.viewer"))
	}
	return strings.Join(commands, "\n")
}

func (o UseOffer) bill() string {
	if o.Bill.USD == 0 {
		return "up to " + dollars(o.Bill.MostUSD) + " a month"
	}
	return "about " + dollars(o.Bill.USD) + " to " + dollars(o.Bill.MostUSD) + " a month"
}
