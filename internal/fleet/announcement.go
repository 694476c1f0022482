package fleet

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/text"
)

// Topic is a kind of announcement, as a webhook's filter names it.
type Topic string

const (
	TopicGranted     Topic = "granted"
	TopicPreempted   Topic = "preempted"
	TopicFailed      Topic = "failed"
	TopicUnhealthy   Topic = "unhealthy"
	TopicMaintenance Topic = "maintenance"
	TopicEnding      Topic = "ending"
	TopicReset       Topic = "reset"
	TopicDeleted     Topic = "deleted"
	TopicIdle        Topic = "idle"
	TopicRuleStopped Topic = "rule-stopped"
	TopicLeaseSet    Topic = "lease-set"
	TopicLeaseEnding Topic = "lease-ending"
	TopicUnreadable  Topic = "unreadable"
	TopicReadable    Topic = "readable"
	TopicAskedBack   Topic = "asked-back"
	TopicGrantEnding Topic = "grant-ending"
	// These two are for a source other than the project's lead.
	TopicSourceUnreadable Topic = "source-unreadable"
	TopicSourceReadable   Topic = "source-readable"
	// TopicTest passes every filter.
	TopicTest Topic = "test"
)

func Topics() []Topic {
	return []Topic{
		TopicGranted, TopicPreempted, TopicFailed, TopicUnhealthy, TopicMaintenance, TopicEnding, TopicIdle, TopicLeaseSet, TopicLeaseEnding,
		TopicReset, TopicDeleted, TopicRuleStopped, TopicUnreadable, TopicReadable, TopicSourceUnreadable, TopicSourceReadable,
		TopicAskedBack, TopicGrantEnding,
	}
}

// Announcement is one thing worth telling. It is stored as JSON, and never holds metadata or Google's own error text.
type Announcement struct {
	Key     int64     `json:"-"`
	Time    time.Time `json:"-"`
	Topic   Topic     `json:"topic"`
	Project string    `json:"project,omitempty"`
	Name    Name      `json:"name,omitzero"`
	Owner   string    `json:"owner,omitempty"`
	Text    string    `json:"text"`
	// Resource is the key of the incarnation, where that is known.
	Resource int64 `json:"resource,omitempty"`
	// AlsoFor are people who are told as if they were its owner.
	AlsoFor []string `json:"alsoFor,omitempty"`

	AcceleratorType string `json:"acceleratorType,omitempty"`
	Chips           int    `json:"chips,omitempty"`
	Slices          int    `json:"slices,omitempty"`
}

// People are those whom it is for.
func (a Announcement) People() []string { return append([]string{a.Owner}, a.AlsoFor...) }

// Tell adds people to those whom it is for.
func (a *Announcement) Tell(people ...string) {
	for _, person := range people {
		if person != "" && !slices.Contains(a.AlsoFor, person) {
			a.AlsoFor = append(a.AlsoFor, person)
		}
	}
}

// Announce builds an announcement about a resource. what is the rest of a sentence that starts with its name.
func Announce(topic Topic, e *Entry, what string) *Announcement {
	a := &Announcement{Topic: topic, Project: e.Name.Project, Name: e.Name, Resource: e.Key, Owner: e.Owner(), Text: what}
	a.AcceleratorType, a.Chips, a.Slices = e.Shape.Type, e.Shape.Chips, e.Shape.Slices
	// Webhooks and mentions that go by the owner label still work once the audit log has named a creator.
	if e.Lineage.Owner == "" && e.OwnedBy == e.CreatedBy().Address() {
		a.Tell(e.Labels["owner"])
	}
	return a
}

// Announcement is nil for an event that nobody would want to be told of.
func (e Event) Announcement(entry *Entry) *Announcement {
	switch {
	case entry.InCompute() && (e.Kind == StateChanged || e.Kind == Appeared):
		return e.computeAnnouncement(entry)
	case e.Kind == StateChanged, e.Kind == Appeared:
		return e.stateAnnouncement(entry)
	case e.Kind == ShortfallChanged && entry.Shortfall == NodesPreempted:
		return announcePreempted(entry)
	case e.Kind == ShortfallChanged && entry.Shortfall == NodesMissing:
		return Announce(TopicUnhealthy, entry, "is unhealthy: it is listed as running, but lacks some of its "+entry.Name.Source().MachineNoun()+"s")
	case e.Kind == SymptomSeen, e.Kind == HealthChanged && e.To != "" && e.Report.Level == Alarm:
		return Announce(TopicUnhealthy, entry, "is unhealthy: "+e.Text())
	case e.Kind != MaintenanceChanged || e.To != MaintenancePending:
		return nil
	case entry.Node.Maintenance.Start.IsZero():
		return Announce(TopicMaintenance, entry, "has maintenance ahead")
	}
	return Announce(TopicMaintenance, entry, "has maintenance ahead, from "+text.UTCText(entry.Node.Maintenance.Start.Truncate(time.Minute)))
}

func (e Event) stateAnnouncement(entry *Entry) *Announcement {
	machine := entry.Name.HasWorkers()
	switch {
	case machine && e.Cause == Preempted:
		return announcePreempted(entry)
	case machine && (e.Stage == Repairing || e.Stage == Ended):
		return Announce(TopicUnhealthy, entry, "is unhealthy: "+e.Text())
	case machine:
		return nil
	case e.Stage == Up:
		return Announce(TopicGranted, entry, "has started")
	case e.State().HasFailed():
		return Announce(TopicFailed, entry, "failed: "+cmp.Or(entry.Request.Failure, &Error{}).Brief())
	case entry.Shortfall == NodesPreempted, !e.Cause.IsGoogles():
		return nil // preempted nodes were announced when they were first seen
	// A resource that is ending without having been up is about to fail, and is announced then.
	case e.FromStage != Up && (e.Stage != Ended || e.FromStage == Ending):
		return nil
	case e.Cause == ByGoogle:
		return announceOtherEnd(entry)
	}
	return announcePreempted(entry)
}

func announcePreempted(entry *Entry) *Announcement {
	if entry.Tier == FlexStart {
		return announceOtherEnd(entry)
	}
	return Announce(TopicPreempted, entry, "was preempted")
}

// announceOtherEnd is for an end that is Google's doing, and no preemption.
func announceOtherEnd(entry *Entry) *Announcement {
	if entry.Tier == FlexStart {
		return Announce(TopicPreempted, entry, "has ended, most likely as its run time was up")
	}
	return Announce(TopicPreempted, entry, "has ended, not by preemption but through "+OtherEnds)
}

// Announcement reports a reset or delete that succeeded and that the owner did not ask for, or a requeue that
// deleted its target and could not make it again. It is nil for any other action.
func (a *Action) Announcement(entry *Entry) *Announcement {
	// A rule's retries of the create delete nothing, so they are not announced. The rule announces it when it gives up.
	if a.LostOriginal() && a.Plan.Did(StepDelete) {
		return Announce(TopicFailed, entry, "was deleted by a requeue, and could not be made again: "+a.Error.Brief())
	}
	if a.LeftEmpty() && a.Plan.Did(StepShrink) {
		return Announce(TopicFailed, entry, "was resized to 0 by a requeue, and could not be resized back: "+a.Error.Brief())
	}
	topic := map[Verb]Topic{Reset: TopicReset, Delete: TopicDeleted}[a.Verb]
	if topic == "" || a.Status != StatusSucceeded || a.SentAt.IsZero() {
		return nil
	}
	switch {
	case a.RuleKind == JanitorRule, a.RuleKind == LeaseRule:
	case a.RuleKind == RaceRule && a.Force: // a race's loser that had started was announced, so its deletion is too
	case entry.Owner() != "" && a.Actor != entry.OwnedBy: // someone other than the owner did it
	default:
		return nil
	}
	text := "was " + string(topic) + " by " + a.By()
	if a.Reason != "" {
		text += ": " + a.Reason
	}
	return Announce(topic, entry, text)
}

// Webhook is somewhere to send announcements. An empty filter lets everything through. Its URL and secret are never shown.
type Webhook struct {
	Name, URL, Secret string
	Slack             bool
	Projects, Owners  []string
	Topics            []Topic
}

func (w Webhook) Wants(a Announcement) bool {
	ownerless := slices.Contains([]Topic{TopicUnreadable, TopicReadable, TopicSourceUnreadable, TopicSourceReadable, TopicGrantEnding}, a.Topic)
	switch {
	case a.Topic == TopicTest:
		return true
	case !Allows(w.Projects, a.Project):
		return false
	case !ownerless && !slices.ContainsFunc(a.People(), func(person string) bool { return Allows(w.Owners, person) }):
		return false
	}
	return len(w.Topics) == 0 || slices.Contains(w.Topics, a.Topic)
}

// Message is a body in the outbox. It has been delivered when it has finished with no error.
type Message struct {
	Key                           int64
	ID, Webhook                   string
	Body                          []byte
	About                         string // a one-line summary
	Test                          bool
	Made, Tried, NextAt, Finished time.Time
	HoldUntil                     time.Time // the webhook asked to be sent nothing before this
	Attempts                      int
	Error                         string
}

// Messages are the first few of a larger number.
type Messages struct {
	Shown []*Message
	Total int
}

// Outbox is the delivery status of one webhook's messages.
type Outbox struct {
	Last    *Message // of the latest attempt; nil before the first
	Waiting Messages // oldest first
	GivenUp Messages // newest first
}
