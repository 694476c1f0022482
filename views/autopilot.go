package views

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type Autopilot struct {
	Rules      []Rule // but for races
	Races      []Race
	Ended      []*fleet.Rule
	EndedRaces map[string]Race // by id
	Webhooks   []Webhook       // for admins of every project
	PausedBy   string
}

// Rule is a rule in force, with the actions that it has submitted and the resources that it manages.
type Rule struct {
	*fleet.Rule
	Filed      []*fleet.Action // newest first
	Kept       *fleet.Entry    // nil while it does not exist
	Candidates []*fleet.Entry
}

func (a Autopilot) of(kind fleet.RuleKind) []Rule {
	return slices.DeleteFunc(slices.Clone(a.Rules), func(r Rule) bool { return r.Kind != kind })
}

// keepAlives puts the reader's own first.
func (a Autopilot) keepAlives(reader string) []Rule {
	rules := a.of(fleet.KeepAliveRule)
	slices.SortStableFunc(rules, func(x, y Rule) int { return fleet.CountTrue(y.isOf(reader)) - fleet.CountTrue(x.isOf(reader)) })
	return rules
}

// isOf reports a rule on a person's hardware. While that does not exist, the rule is its author's.
func (r Rule) isOf(person string) bool {
	if r.Kept == nil {
		return r.Author == person
	}
	return r.Kept.OwnedBy == person
}

func (a Autopilot) janitorOf(project string) (Rule, bool) {
	i := slices.IndexFunc(a.Rules, func(r Rule) bool { return r.Kind == fleet.JanitorRule && r.Project == project })
	if i < 0 {
		return Rule{}, false
	}
	return a.Rules[i], true
}

func mayStop(ctx context.Context, r Rule) bool {
	return person(ctx).CheckRuleAccess(r.Rule, r.Kept) == nil
}

func (r Rule) budget(now time.Time) string {
	return fmt.Sprintf("%d of %d this hour · %d of %d today",
		fleet.Spent(r.Filed, time.Hour, now), r.KeepAlive.PerHour, fleet.Spent(r.Filed, text.Day, now), r.KeepAlive.PerDay)
}

func (r Rule) candidatesText() string {
	if len(r.Candidates) == 0 {
		return "Nothing to delete now"
	}
	verb := "Would delete "
	if r.Janitor.Armed {
		verb = "About to delete "
	}
	return verb + text.Count(len(r.Candidates), "request") + ": " + fleet.TotalShape(r.Candidates).Size()
}

func ruleTone(status fleet.RuleStatus) string {
	return map[fleet.RuleStatus]string{
		fleet.RuleRunning: "busy", fleet.RaceWon: "ok", fleet.RaceFailed: "bad", fleet.RaceCancelled: "ended", fleet.RuleStopped: "ended", fleet.LeaseEnded: "ended",
	}[status]
}
