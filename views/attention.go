package views

import (
	"context"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// shownOfAKind is how many items of one kind are listed. The rest are shown as a count.
const shownOfAKind = 3

// agenda is what needs attention on the fleet page, gathered by cause. known holds the problems that have been acknowledged.
type agenda struct {
	outages              [][]fleet.Feed
	alarms, notices      [][]*fleet.Entry
	failedActions        [][]*fleet.Action
	failedRaces, givenUp [][]*fleet.Rule
	known                []*fleet.Acknowledgement
}

func (l List) agenda(ctx context.Context) (a agenda) {
	var stale []fleet.Feed
	for _, feed := range l.Snapshot.Feeds.Outages(now(ctx)) {
		if known := l.Snapshot.AcknowledgedOutage(feed, now(ctx)); known != nil {
			a.known = append(a.known, known)
		} else {
			stale = append(stale, feed)
		}
	}
	a.known = append(a.known, l.Totals.Known...)
	a.outages = byCause(stale, func(feed fleet.Feed) outageCause { return causeOfOutage(ctx, feed) })
	for _, same := range byCause(l.Totals.Troubled, func(e *fleet.Entry) fleet.Verdict {
		raised := e.Raised(now(ctx))
		return fleet.Verdict{Level: raised.Level, Text: raised.Text}
	}) {
		switch same[0].Raised(now(ctx)).Level {
		case fleet.Alarm:
			a.alarms = append(a.alarms, same)
		case fleet.Notice:
			a.notices = append(a.notices, same)
		}
	}
	a.failedActions = byCause(l.FailedActions, func(action *fleet.Action) string { return failureText(ctx, action) })
	a.failedRaces = byCause(l.FailedRaces, raceEndText)
	a.givenUp = byCause(l.GivenUp, lapseText)
	return a
}

// byCause gathers the items that have the same cause, in the order in which each cause first occurs.
func byCause[T any, Cause comparable](items []T, causeOf func(T) Cause) (groups [][]T) {
	places := map[Cause]int{}
	for _, item := range items {
		cause := causeOf(item)
		if _, found := places[cause]; !found {
			places[cause], groups = len(groups), append(groups, nil)
		}
		groups[places[cause]] = append(groups[places[cause]], item)
	}
	return groups
}

func firstFew[T any](items []T) []T { return items[:min(len(items), shownOfAKind)] }

// count is how many causes need attention. What has been acknowledged does not.
func (a agenda) count(l List) int {
	return len(a.outages) + len(a.alarms) + len(a.notices) + len(a.failedActions) + len(a.failedRaces) + len(a.givenUp) + len(l.Overruns) +
		fleet.CountTrue(len(l.EndingGrants) > 0, l.Totals.RaisedDead.Requests > 0, l.Totals.RaisedEnded.Count() > 0)
}

// headline is the list in one line: its worst tone, its length, and its first cause where that is urgent.
func (a agenda) headline(ctx context.Context, l List) (tone, title, brief string) {
	count := a.count(l)
	tone, title = "notice", text.Number(count)+text.Plural(count, " needs attention", " need attention")
	switch {
	case count == 0:
		return "idle", text.Count(len(a.known), "acknowledged problem"), ""
	case len(a.alarms) > 0:
		return "alarm", title, a.alarms[0][0].Raised(now(ctx)).Text
	case len(a.outages) > 0:
		return tone, title, staleAdvice(ctx, a.outages[0][0]).Title
	case len(a.failedActions)+len(a.failedRaces) > 0:
		tone = "bad"
	case count == 1 && l.Totals.RaisedDead.Requests > 0:
		return "held", title, deadText(l.Totals)
	}
	return tone, title, ""
}

func failureText(ctx context.Context, action *fleet.Action) string {
	what := action.Label() + " " + outcome(action.Status)
	if action.LostOriginal() {
		what += " · The original is deleted"
	}
	return what + " · " + advise(ctx, action.Error, action.Target).Title
}

func outcome(status fleet.Status) string {
	if status == fleet.StatusUnknown {
		return "has no known result"
	}
	return string(status)
}

func raceEndText(race *fleet.Rule) string {
	if race.Status == fleet.RaceFailed {
		return "Race failed"
	}
	return "Race ended"
}

func lapseText(rule *fleet.Rule) string { return rule.Kind.Lapsed() + " · " + rule.Next }

func deadText(t query.Totals) string {
	dead, held := t.RaisedDead, "quota"
	if dead.Chips > 0 {
		held = text.Count(dead.Chips, "chip") + " of quota"
	}
	if dead.Chips > 0 && dead.Unsized > 0 {
		held = "at least " + held
	}
	return text.Count(dead.Requests, "ended request") + text.Plural(dead.Requests, " holds ", " hold ") + held + " in " + namedOrCounted(t.DeadZones, "zone")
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
