package views

import (
	"context"

	"github.com/a-h/templ"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// shownOfACause is how many lines a merged line opens to.
const shownOfACause = 20

// cause is one line of the attention list, which stands for all that have the same problem.
type cause struct {
	tone, noun, text, allURL string
	count                    int
	names                    string // "a, b, c and 9 more"
	lines                    []templ.Component
}

// gathered completes a cause with the things that have it.
func gathered[T any](c cause, items []T, name func(T) string, line func(T) templ.Component) cause {
	names := make([]string, len(items))
	for i, item := range items[:min(len(items), shownOfACause)] {
		names[i], c.lines = name(item), append(c.lines, line(item))
	}
	c.count, c.names = len(items), text.Listed(names)
	return c
}

func troubleCauses(ctx context.Context, groups [][]*fleet.Entry) (causes []cause) {
	for _, same := range groups {
		raised := same[0].Raised(now(ctx))
		c := cause{tone: levelTone(raised.Level), noun: "resource", text: raised.Text, allURL: link("/", "q", raised.Text)}
		causes = append(causes, gathered(c, same, func(e *fleet.Entry) string { return e.Name.ID }, troubleLine))
	}
	return causes
}

func (a agenda) failedActionLines(ctx context.Context) (causes []cause) {
	for _, same := range a.failedActions {
		c := cause{tone: statusTone(same[0].Status), noun: "resource", text: failureText(ctx, same[0]), allURL: "/activity?show=actions"}
		causes = append(causes, gathered(c, same, func(action *fleet.Action) string { return action.Target.ID }, failedActionLine))
	}
	return causes
}

func (a agenda) failedRaceLines() (causes []cause) {
	for _, same := range a.failedRaces {
		c := cause{tone: "bad", noun: "race", text: raceEndText(same[0]), allURL: "/autopilot#ended"}
		causes = append(causes, gathered(c, same, (*fleet.Rule).Title, failedRaceLine))
	}
	return causes
}

func (a agenda) givenUpLines() (causes []cause) {
	for _, same := range a.givenUp {
		c := cause{tone: "notice", noun: "resource", text: lapseText(same[0]), allURL: "/autopilot#ended"}
		causes = append(causes, gathered(c, same, (*fleet.Rule).Title, givenUpLine))
	}
	return causes
}
