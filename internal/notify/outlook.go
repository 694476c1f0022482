package notify

import (
	"context"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// outlook is how things stand when a message is made. The autopilot has had its turn by then, so a rule still in force means to act.
type outlook struct {
	snapshot *query.Snapshot
	rules    map[fleet.Name][]*fleet.Rule // the auto-requeues and races in force
	paused   bool
}

func (n *Notifier) outlook(ctx context.Context, snapshot *query.Snapshot) (outlook, error) {
	o := outlook{snapshot: snapshot, rules: map[fleet.Name][]*fleet.Rule{}}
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
func (o outlook) next(a fleet.Announcement) string {
	if a.Name.ID == "" || !slices.Contains([]fleet.Topic{fleet.TopicPreempted, fleet.TopicFailed, fleet.TopicEnding}, a.Topic) {
		return ""
	}
	e, over := o.snapshot.Find(a.Name), a.Topic != fleet.TopicEnding
	again := e != nil && over && (e.Key != a.Resource || e.StateSince.After(a.Time))
	switch byRule := o.byRule(a.Name); {
	case again && e.Phase() == fleet.Running:
		return "It is running again."
	case again && e.Phase() == fleet.Waiting:
		return "It has been requeued, and is waiting."
	case e != nil && e.Requeueing():
		return "It is being requeued."
	case byRule != "" && o.paused:
		return "The autopilot is paused, so nothing brings it back until an admin resumes it."
	case byRule != "":
		return byRule
	case e == nil:
		return "It no longer exists, and tpuboard will not make it again."
	case e.Managed(), e.Parent != nil && e.Parent.Managed():
		return "GKE decides whether to replace it."
	case !e.Standalone() && e.InCompute(), e.Pool:
		return "Its group decides whether to replace it."
	case e.Name.Collection == fleet.Nodes && e.Standalone():
		return "It stays down until someone replaces it."
	case !over:
		return "It will stay down unless someone requeues it."
	}
	return "It stays down unless someone requeues it."
}

func (o outlook) byRule(name fleet.Name) (next string) {
	for _, rule := range o.rules[name] {
		switch race := rule.Race; {
		case rule.Kind == fleet.KeepAliveRule && next == "":
			next = "Auto-requeue will try to get it back."
		case race.Again.On() && (race.Winner == name || race.Round.Former == name):
			return "The race starts again."
		case rule.Kind == fleet.RaceRule && rule.Status == fleet.RuleRunning:
			return "The race goes on."
		}
	}
	return next
}

// stint is the part of a resource's latest wait and run that an announcement tells.
func (n *Notifier) stint(ctx context.Context, a fleet.Announcement) (fleet.Stint, error) {
	told := []fleet.Topic{fleet.TopicGranted, fleet.TopicPreempted, fleet.TopicFailed, fleet.TopicUnhealthy, fleet.TopicEnding, fleet.TopicDeleted}
	if a.Resource == 0 || !slices.Contains(told, a.Topic) {
		return fleet.Stint{}, nil
	}
	stint, err := n.Store.StintAt(ctx, a.Resource, a.Time)
	if a.Topic == fleet.TopicGranted {
		return fleet.Stint{Waited: stint.Waited}, err
	}
	stint.Waited = 0
	stint.Running = stint.Running && (a.Topic == fleet.TopicUnhealthy || a.Topic == fleet.TopicEnding)
	return stint, err
}

// ranText is empty for a run of unknown length.
func ranText(s fleet.Stint) string {
	switch {
	case s.Ran < time.Second:
		return ""
	case s.AtLeast:
		return "at least " + text.Span(s.Ran)
	}
	return text.Span(s.Ran)
}

// fullText continues an announcement's text with how long it waited or ran, and what happens next.
func fullText(what string, s fleet.Stint, next string) string {
	var more []string
	switch ran := ranText(s); {
	case s.Waited >= time.Second:
		more = append(more, "It waited "+text.Span(s.Waited)+".")
	case ran != "" && s.Running:
		more = append(more, "It has run for "+ran+".")
	case ran != "":
		more = append(more, "It ran for "+ran+".")
	}
	if next != "" {
		more = append(more, next)
	}
	if len(more) == 0 {
		return what
	}
	return strings.TrimSuffix(what, ".") + ". " + strings.Join(more, " ")
}
