package views

import (
	"fmt"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	// asksOnFleetPage and asksOnOwnPage are the most rows in one list of asks.
	asksOnFleetPage = 3
	asksOnOwnPage   = 500
	// askersShown is how many messages show before the rest are folded.
	askersShown = 3
)

// AskLine is an ask as one reader sees it.
type AskLine struct {
	*fleet.Ask
	// Entry is nil once the incarnation is gone.
	Entry *fleet.Entry
	// Answerable is set for the owner and admins, while it is open.
	Answerable     bool
	ReleaseRefusal *fleet.Error
}

// AskLists are the asks that a reader can answer, those that they made, and the rest.
type AskLists struct{ ToAnswer, Own, Others []AskLine }

type AskButton struct {
	// First makes it the main button.
	First   bool
	Refusal *fleet.Error
}

// AskQuestion is the dialog that asks for hardware back.
type AskQuestion struct {
	// Named is what the address names. Entry is the same, or the parent of a member.
	Named, Entry              *fleet.Entry
	Owner                     string    // empty for the admins
	Seen                      time.Time // the createTime of Named when the dialog opened
	Key, Back, Message, Fault string
	Refusal                   *fleet.Error
}

// KeepQuestion is the dialog that answers an ask with a reason.
type KeepQuestion struct {
	Ask                 *fleet.Ask
	Back, Reason, Fault string
	Refusal             *fleet.Error
}

func askURL(a *fleet.Ask, verb string) string { return "/asks/" + a.ID + "/" + verb }

// detailsURL leads to a page of its own once the hardware is no longer in the list.
func (l AskLine) detailsURL() string {
	if l.Entry == nil {
		return Path(l.Target)
	}
	return PaneURL(l.Target)
}

func askTone(status fleet.AskStatus) string {
	switch status {
	case fleet.AskOpen:
		return "notice"
	case fleet.AskReleasing:
		return "busy"
	case fleet.AskReleased:
		return "ok"
	case fleet.AskLeased:
		return "wait"
	}
	return "ended"
}

func askLabel(status fleet.AskStatus) string {
	switch status {
	case fleet.AskOpen:
		return "Asked back"
	case fleet.AskLeased:
		return "Lease set"
	}
	return text.Sentence(string(status))
}

func askedOf(owner string) string {
	if owner == "" {
		return "the admins"
	}
	return owner
}

func askersText(a *fleet.Ask) string {
	askers := a.Standing()
	if len(askers) == 0 {
		askers = a.Askers
	}
	who := shortName(askers[0].Name)
	if len(askers) > 1 {
		who += " and " + text.Count(len(askers)-1, "other")
	}
	return who
}

func firstMessage(a *fleet.Ask) string { return append(a.Standing(), a.Askers[0])[0].Message }

// askTooltip has the question, or the answer once there is one.
func askTooltip(a *fleet.Ask) string {
	if a.IsOpen() {
		return fmt.Sprintf("%s: “%s”", askersText(a), firstMessage(a))
	}
	return stepText(a.Steps[len(a.Steps)-1])
}

func stepText(step fleet.AskStep) string {
	line := step.What
	if step.By != "" {
		line += " (" + step.By + ")"
	}
	if step.Said != "" {
		line += ": “" + step.Said + "”"
	}
	return line
}

func askTimeline(asks []*fleet.Ask) (lines []timelineLine) {
	for _, ask := range asks {
		for i, step := range ask.Steps {
			if i > 0 && step.Status == fleet.AskLeased && ask.Steps[i-1].Status == fleet.AskLeased {
				continue // the lease has its own line for a new end
			}
			lines = append(lines, timelineLine{Time: step.Time, Tone: askTone(step.Status), Text: stepText(step), Ask: step.Status})
		}
	}
	return lines
}

func closedAsks(lines []AskLine) (ids []string) {
	for _, line := range lines {
		if !line.Closed.IsZero() {
			ids = append(ids, line.ID)
		}
	}
	return ids
}

// releases reports a delete that answers an ask.
func (c Confirm) releases() bool { return c.Verb == fleet.Delete && c.Entry.Ask.IsOpen() }
