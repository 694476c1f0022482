package views

import (
	"context"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// outage is one reason why projects or zones are stale, with all that it covers.
type outage []fleet.Feed

type outageCause struct {
	source         fleet.Source
	sources, title string
	whole          bool
}

// causeOfOutage leaves out the project, which the fix may name, so that 30 projects without permission are one line.
func causeOfOutage(ctx context.Context, feed fleet.Feed) outageCause {
	return outageCause{feed.Source, frame(ctx).Feeds.SourcesOut(feed, now(ctx)), staleAdvice(ctx, feed).Title, feed.Zone == fleet.AllZones}
}

func staleAdvice(ctx context.Context, feed fleet.Feed) fleet.Advice {
	if feed.Error == nil {
		return fleet.Advice{Title: "The latest read has not finished", Next: "Google is slow to answer, or this server has only just started."}
	}
	return frame(ctx).Guides.AdviseRead(feed)
}

// advice has the commands for all of its projects, each once.
func (o outage) advice(ctx context.Context) fleet.Advice {
	advice := staleAdvice(ctx, o[0])
	advice.Command = strings.Join(eachOnce(o, func(feed fleet.Feed) string { return staleAdvice(ctx, feed).Command }), "\n")
	return advice
}

func (o outage) whole() bool { return o[0].Zone == fleet.AllZones }

func (o outage) oldest() fleet.Feed {
	return slices.MinFunc(o, func(a, b fleet.Feed) int { return a.LastSuccess.Compare(b.LastSuccess) })
}

func (o outage) subject(ctx context.Context, severalProjects bool) string {
	projects := eachOnce(o, func(feed fleet.Feed) string { return feed.Project })
	subject := namedOrCounted(projects, "project")
	if !o.whole() {
		zones := namedOrCounted(eachOnce(o, func(feed fleet.Feed) string { return feed.Zone }), "zone")
		if subject = zones + " in " + subject; !severalProjects {
			subject = zones
		}
	}
	if sources := causeOfOutage(ctx, o[0]).sources; sources != "" {
		subject += " (" + sources + ")"
	}
	return subject
}

func namedOrCounted(names []string, noun string) string {
	if len(names) > shownOfAKind {
		return text.Count(len(names), noun)
	}
	return text.Listed(names)
}

func eachOnce[T any](items []T, value func(T) string) (values []string) {
	for _, item := range items {
		if v := value(item); v != "" && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

func (l List) placeName(feed fleet.Feed) string {
	switch {
	case feed.Zone == fleet.AllZones:
		return feed.Project
	case l.showsProject():
		return feed.Zone + " in " + feed.Project
	}
	return feed.Zone
}
