package notify

import (
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// outlook is how things stand when a message is made. A rule decides only once Google has finished ending its hardware,
// which can be minutes later, so what it will decide is worked out here.
type outlook struct {
	store    *store.Store
	snapshot *query.Snapshot
	scope    fleet.Scope
	rules    map[fleet.Name][]*fleet.Rule // the auto-requeues and races in force
	paused   bool
}

func (n *Notifier) outlook(ctx context.Context, snapshot *query.Snapshot) (outlook, error) {
	o := outlook{store: n.Store, snapshot: snapshot, scope: n.Store.Scope(), rules: map[fleet.Name][]*fleet.Rule{}}
	rules, err := n.Store.RulesInForce(ctx, snapshot.Feeds.Projects)
	if err != nil {
		return o, err
	}
	for _, rule := range rules {
		if rule.Kind == fleet.KeepAliveRule {
			o.rules[rule.Target()] = append(o.rules[rule.Target()], rule)
		}
		for _, option := range rule.Race.Options {
			o.rules[option.Target] = append(o.rules[option.Target], rule)
		}
	}
	pausedBy, err := n.Store.PausedBy(ctx)
	o.paused = pausedBy != ""
	return o, err
}

// next says what will become of something that has ended, or is about to. It is empty for any other announcement.
func (o outlook) next(ctx context.Context, a fleet.Announcement, stint fleet.Stint) (string, error) {
	if a.Name.ID == "" || !slices.Contains([]fleet.Topic{fleet.TopicPreempted, fleet.TopicFailed, fleet.TopicEnding}, a.Topic) {
		return "", nil
	}
	if !o.scope.Watches(a.Name.Place()) { // it has left the settings since, so it is hidden and not gone
		return "", nil
	}
	e, rule := o.snapshot.Find(a.Name), o.ruleFor(a.Name)
	if since := whatFollowed(a, e); since != "" {
		return since, nil
	}
	switch {
	case rule == nil:
		return withoutRule(a, e), nil
	case a.Topic == fleet.TopicEnding, e != nil && a.Topic == fleet.TopicPreempted && ranItsTime(e, a.Time, stint):
		return "tpuboard does not renew a run time. " + withoutRule(a, e), nil
	case o.paused:
		return "The autopilot is paused, so nothing brings it back until an admin resumes it.", nil
	case rule.Reason == fleet.ReasonReadOnly:
		return "tpuboard is read-only, so nothing brings it back.", nil
	case rule.Kind == fleet.RaceRule:
		return nextOfRace(rule, a, o.store.Now()), nil
	}
	filed, err := o.store.FiledBy(ctx, rule, max(rule.KeepAlive.PerHour, rule.KeepAlive.PerDay))
	return nextOfAutoRequeue(rule, filed, o.store.Now()), err
}

// ruleFor prefers a race, as an auto-requeue waits while one controls its resource.
func (o outlook) ruleFor(name fleet.Name) (found *fleet.Rule) {
	for _, rule := range o.rules[name] {
		switch {
		case rule.Kind == fleet.KeepAliveRule:
			found = rule
		case rule.Status == fleet.RuleRunning, rule.Race.Again.On() && rule.Race.Winner == name:
			return rule
		}
	}
	return found
}

// whatFollowed is for a name that has moved on between its end and the message.
func whatFollowed(a fleet.Announcement, e *fleet.Entry) string {
	if e == nil || a.Topic == fleet.TopicEnding {
		return ""
	}
	again := e.Key != a.Resource || e.StateSince.After(a.Time)
	switch {
	case e.Key != a.Resource && e.Owner() != "" && e.Owner() != a.Owner:
		return "It no longer exists, and its name is now someone else's."
	case e.Phase() == fleet.Running && !e.LacksNodes() && (again || a.Topic == fleet.TopicPreempted):
		return "It is running again."
	case again && e.Phase() == fleet.Waiting:
		return "It has been requeued, and is waiting."
	case e.Requeueing():
		return "It is being requeued."
	}
	return ""
}

func withoutRule(a fleet.Announcement, e *fleet.Entry) string {
	switch {
	case e == nil:
		return "It no longer exists, and tpuboard will not requeue it."
	case e.Managed(), e.Parent != nil && e.Parent.Managed():
		return "GKE decides whether to replace it."
	case !e.Standalone() && e.InCompute(), e.Pool:
		return "Its group decides whether to replace it."
	case e.Name.Collection == fleet.Nodes && e.Standalone():
		return "It stays down until someone replaces it."
	case a.Topic == fleet.TopicEnding:
		return "It will stay down unless someone requeues it."
	}
	return "It stays down unless someone requeues it."
}

// ranItsTime takes a run whose start nobody saw to have begun when it was created, as the autopilot does.
func ranItsTime(e *fleet.Entry, ended time.Time, stint fleet.Stint) bool {
	ran := stint.Ran
	if stint.AtLeast {
		ran = ended.Sub(e.CreateTime)
	}
	if until := e.Request.RunUntil; !until.IsZero() {
		return until.Sub(ended) <= fleet.RunTimeSlack
	}
	return e.Request.RunFor > 0 && e.Request.RunFor-ran <= fleet.RunTimeSlack
}

func nextOfRace(rule *fleet.Rule, a fleet.Announcement, now time.Time) string {
	race := rule.Race
	switch {
	case rule.Status != fleet.RuleRunning:
		return orOutOfTries("The race starts again.", "The race", nextTry(race.Round.Restarts, race.Again.PerHour, race.Again.PerDay), race.Again.Until, now)
	case a.Topic == fleet.TopicPreempted && race.Round.Former == a.Name:
		return "The race has started again."
	}
	return "The race goes on."
}

func nextOfAutoRequeue(rule *fleet.Rule, filed []*fleet.Action, now time.Time) string {
	terms, next := rule.KeepAlive, "Auto-requeue will try to get it back"
	switch {
	case rule.Reason == fleet.ReasonOverLimit:
		next += ", once the limit on chips allows"
	case rule.Reason == fleet.ReasonNodesRemain:
		next += ", once the rest of it has ended"
	case terms.Grace > 0:
		next += ", after a grace period of " + text.Span(terms.Grace)
	}
	var tries []time.Time
	for _, requeue := range filed {
		tries = append(tries, requeue.FinishedAt)
	}
	return orOutOfTries(next+".", "Auto-requeue", nextTry(tries, terms.PerHour, terms.PerDay), terms.Until, now)
}

// nextTry is when a budget allows another try. The earlier ones come newest first.
func nextTry(tries []time.Time, perHour, perDay int) (at time.Time) {
	if perHour > 0 && len(tries) >= perHour {
		at = tries[perHour-1].Add(time.Hour)
	}
	if perDay > 0 && len(tries) >= perDay && tries[perDay-1].Add(text.Day).After(at) {
		at = tries[perDay-1].Add(text.Day)
	}
	return at
}

func orOutOfTries(next, rule string, allowed, until, now time.Time) string {
	switch {
	case !allowed.After(now):
		return next
	case !allowed.Before(until):
		return rule + " has used up its tries, and ends before it gets another. It stays down unless someone requeues it."
	}
	return rule + " has used up its tries for now, and tries again at " + text.UTCText(allowed.Truncate(time.Minute)) + "."
}
