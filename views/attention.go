package views

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// shownOfAKind keeps the list short enough to read. What is past it is counted, never dropped.
const shownOfAKind = 3

// outage is one reason why projects or zones are stale.
type outage struct {
	id      string
	project string // whose command fixes it
	places  []string
	whole   bool // projects, not zones
	source  fleet.Source
}

type agenda struct {
	outages         []outage
	alarms, notices []*fleet.Entry
	known           []*fleet.Acknowledgement
}

func (l List) agenda(ctx context.Context) agenda {
	var a agenda
	for _, status := range l.Snapshot.Sources.Status(now(ctx)) {
		if status.Stale && !status.Loading() {
			a.addOutage(ctx, l, fleet.Source{Project: status.Project, Zone: fleet.AllZones, LastSuccess: status.LastSuccess, Error: status.Error})
		}
		for _, source := range status.StaleZones {
			if !status.Stale && (source.Error != nil || !source.LastSuccess.IsZero()) {
				a.addOutage(ctx, l, source)
			}
		}
	}
	for _, e := range l.Totals.Troubled {
		if known := e.Acknowledged(now(ctx)); known != nil {
			a.known = append(a.known, known)
		} else if e.Health(now(ctx)).Level == fleet.Alarm {
			a.alarms = append(a.alarms, e)
		} else {
			a.notices = append(a.notices, e)
		}
	}
	return a
}

// addOutage merges places that have the same remedy, so that missing credentials are one line and not one a project.
func (a *agenda) addOutage(ctx context.Context, l List, source fleet.Source) {
	if known := l.Snapshot.AcknowledgedOutage(source, now(ctx)); known != nil {
		a.known = append(a.known, known)
		return
	}
	place, whole := source.Zone, source.Zone == fleet.AllZones
	if whole {
		place = source.Project
	}
	i := slices.IndexFunc(a.outages, func(o outage) bool {
		return o.whole == whole && (whole || o.project == source.Project) && staleAdvice(o.source) == staleAdvice(source)
	})
	if i < 0 {
		a.outages = append(a.outages, outage{id: domID("outage", source.Project+place), project: source.Project, whole: whole, source: source})
		i = len(a.outages) - 1
	}
	a.outages[i].places = append(a.outages[i].places, place)
	if source.LastSuccess.Before(a.outages[i].source.LastSuccess) {
		a.outages[i].source.LastSuccess = source.LastSuccess
	}
}

func staleAdvice(source fleet.Source) fleet.Advice {
	if source.Error == nil {
		return fleet.Advice{Title: "The latest read has not finished", Next: "Google is slow to answer, or this server has only just started."}
	}
	return source.Error.AdviseRead(source.Project)
}

func (o outage) subject(severalProjects bool) string {
	if !o.whole && severalProjects {
		return fleet.Listed(o.places) + " in " + o.project
	}
	return fleet.Listed(o.places)
}

func firstFew[T any](items []T) []T { return items[:min(len(items), shownOfAKind)] }

func (a agenda) empty(l List) bool {
	return len(a.outages)+len(a.known)+len(a.alarms)+len(a.notices)+len(l.Mishaps)+l.Totals.Dead.Requests == 0
}

func deadText(t fleet.Totals) string {
	held := "quota"
	if t.Dead.Cores > 0 {
		held = fleet.Count(t.Dead.Cores, "core") + " of quota"
	}
	if t.Dead.Cores > 0 && t.Dead.Unsized > 0 {
		held = "at least " + held
	}
	return fleet.Count(t.Dead.Requests, "dead request") + fleet.Plural(t.Dead.Requests, " holds ", " hold ") + held + " in " + fleet.Listed(t.DeadZones)
}
