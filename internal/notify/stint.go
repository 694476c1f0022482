package notify

import (
	"context"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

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
