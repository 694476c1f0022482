package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// timelineLine is an event, an action or a step of an ask.
type timelineLine struct {
	Time   time.Time
	Approx bool // it happened at some point before Time
	Tone   string
	Text   string
	Event  fleet.Event
	Action *fleet.Action   // nil for an event
	Ask    fleet.AskStatus // set for a step of an ask
}

const (
	timelineShown = 8
	// timelineInline is the longest timeline whose earlier lines come with the page.
	timelineInline = 60
)

func (d Detail) lines() []timelineLine {
	var lines []timelineLine
	previous := map[int64]fleet.Event{}
	for _, event := range slices.Backward(d.Timeline) {
		own := event.Name == d.Name
		notable := !event.Routine() || d.Entry.Pool && event.Preempted()
		if !own && (d.Name.HasWorkers() || !notable) {
			continue
		}
		line := timelineLine{Time: event.Time, Approx: !event.Witnessed && event.Kind != fleet.Appeared, Tone: eventTone(event), Text: event.Headline(), Event: event}
		if !own {
			line.Text = event.Name.ID + ": " + line.Text
		} else if event.IsState() {
			if before, known := previous[event.ResourceKey]; known {
				if repeats(before, event) {
					continue
				}
				line.Text += afterText(before, event)
			}
			previous[event.ResourceKey] = event
		}
		lines = append(lines, line)
	}
	for _, action := range d.Actions {
		if len(d.Timeline) == 0 || action.Made == d.Entry.Key || !action.AcceptedAt.Before(d.Timeline[len(d.Timeline)-1].Time) {
			text := fmt.Sprintf("%s by %s: %s", action.Label(), action.By(), action.Status)
			if action.LostOriginal() {
				text += ", after deleting the original"
			}
			lines = append(lines, timelineLine{Time: action.AcceptedAt, Tone: statusTone(action.Status), Text: text, Action: action})
		}
	}
	lines = append(lines, askTimeline(d.Asks)...)
	lines = append(lines, d.leaseLines()...)
	slices.SortStableFunc(lines, func(a, b timelineLine) int { return a.Time.Compare(b.Time) })
	slices.Reverse(lines)
	return lines
}

// repeats reports a step of Compute Engine's that would read as the last line again. Emptying a preempted slice is no second preemption.
func repeats(before, event fleet.Event) bool {
	if event.Name.Source() != fleet.ComputeSource || event.Kind != fleet.StateChanged || !event.State().Known() || before.Cause != event.Cause {
		return false
	}
	return before.Stage == event.Stage || before.Stage == fleet.Ended && event.Stage == fleet.Ending
}

// afterText says how long the previous state lasted. It is empty unless the change was witnessed and the state lasted a minute.
func afterText(before, event fleet.Event) string {
	length := event.Time.Sub(before.Time)
	if !event.Witnessed || length < time.Minute {
		return ""
	}
	qualifier := ""
	if !before.Witnessed {
		qualifier = "at least "
	}
	return fmt.Sprintf(", after %s%s %s", qualifier, text.Span(length), stateInSentence(before.State()))
}

// stateInSentence uses the words of the table, and Google's own only for a state that is new to tpuboard.
func stateInSentence(state fleet.State) string {
	switch {
	case !state.Known():
		return state.Label()
	case state.Stage == fleet.Admitting:
		return "being created"
	}
	return strings.ToLower(state.PlainLabel())
}
