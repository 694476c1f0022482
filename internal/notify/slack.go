package notify

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"sort"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	// linesPerTopic keeps a message about more than twice as many events readable. The rest are counted, and listed for each person who is mentioned.
	linesPerTopic = 5
	// slackLimit is in bytes. Slack cuts a message off at 40,000 characters.
	slackLimit = 39_000
	// namesPerLine gives Slack line ends at which to split a long message.
	namesPerLine = 10
)

// slackText lists as many of each person's resources as fit, so the longest lists are cut first.
func slackText(message messageJSON, chatIDs map[string]string) string {
	write := func(namesEach int) string { return strings.Join(slackLines(message, chatIDs, namesEach), "\n") }
	whole := write(sort.Search(len(message.Events), func(n int) bool { return len(write(n+1)) > slackLimit }))
	if len(whole) <= slackLimit {
		return whole
	}
	return whole[:max(strings.LastIndexByte(whole[:slackLimit], '\n'), 0)] + "\n_The rest is on tpuboard's activity page._"
}

func slackLines(message messageJSON, chatIDs map[string]string, namesEach int) (lines []string) {
	if message.Simulated {
		lines = append(lines, "_Simulated fleet_")
	}
	byTopic := map[fleet.Topic][]*eventJSON{}
	for i, event := range message.Events {
		byTopic[event.Event] = append(byTopic[event.Event], &message.Events[i])
	}
	for _, topic := range append(fleet.Topics(), fleet.TopicTest) {
		events := byTopic[topic]
		shown := len(events)
		if shown > 2*linesPerTopic {
			shown = linesPerTopic
		}
		for _, event := range events[:shown] {
			lines = append(lines, strings.Join(append([]string{slackLine(event)}, mentions(event, chatIDs)...), " "))
		}
		if rest := events[shown:]; len(rest) > 0 {
			lines = append(lines, fmt.Sprintf("*… and %s more: %s*%s%s", text.Number(len(rest)), topicWord(topic), chipsOf(rest), activityLink(rest[0])))
			lines = append(lines, personalLines(rest, chatIDs, namesEach)...)
		}
	}
	return lines
}

// activityLink leads to the events that a message only counts, where the activity has a filter for them.
func activityLink(event *eventJSON) string {
	kinds := map[fleet.Topic]string{
		fleet.TopicGranted: "started", fleet.TopicPreempted: "preempted,ended", fleet.TopicFailed: "failed",
		fleet.TopicUnhealthy: "health", fleet.TopicMaintenance: "maintenance", fleet.TopicDeleted: "deleted",
	}[event.Event]
	page, err := url.Parse(event.URL)
	if err != nil || event.URL == "" || kinds == "" {
		return ""
	}
	return " <" + page.ResolveReference(&url.URL{Path: "/activity", RawQuery: "kind=" + kinds}).String() + "|See all>"
}

func topicWord(topic fleet.Topic) string {
	if topic == fleet.TopicGranted {
		return "started"
	}
	return strings.ReplaceAll(string(topic), "-", " ")
}

func chipsOf(events []*eventJSON) string {
	chips := 0
	for _, event := range events {
		if event.Chips != nil {
			chips += *event.Chips
		}
	}
	if chips == 0 {
		return ""
	}
	return " (" + text.Count(chips, "chip") + ")"
}

// personalLines name each mentioned person's resources, grouped by what happens to them next.
func personalLines(events []*eventJSON, chatIDs map[string]string, namesEach int) (lines []string) {
	type group struct{ mention, next string }
	var order []group
	own := map[group][]*eventJSON{}
	for _, event := range events {
		for _, mention := range mentions(event, chatIDs) {
			g := group{mention, event.Next}
			if own[g] == nil {
				order = append(order, g)
			}
			own[g] = append(own[g], event)
		}
	}
	slices.SortStableFunc(order, func(a, b group) int { return cmp.Compare(a.mention, b.mention) })
	for _, g := range order {
		all := own[g]
		heading := fmt.Sprintf("%s %s %s%s", g.mention, text.Number(len(all)), topicWord(all[0].Event), chipsOf(all))
		if g.next != "" {
			heading += ". Each: " + g.next
		}
		var names []string
		for _, event := range all[:min(len(all), namesEach)] {
			names = append(names, briefName(event))
		}
		if more := len(all) - len(names); more > 0 && len(names) > 0 {
			names = append(names, "and "+text.Number(more)+" more")
		}
		lines = append(lines, heading)
		for some := range slices.Chunk(names, namesPerLine) {
			lines = append(lines, "• "+strings.Join(some, ", "))
		}
	}
	return lines
}

func briefName(event *eventJSON) string {
	if event.Name.ID == "" {
		return escapeChat(event.Text)
	}
	facts := []string{typeOf(event)}
	if ran := ranText(event.stint); ran != "" {
		facts = append(facts, "ran "+ran)
	}
	return linkedName(event) + inBrackets(facts...)
}

func slackLine(event *eventJSON) string {
	if event.Name.ID == "" {
		return escapeChat(event.Text)
	}
	chips := ""
	if event.Chips != nil {
		chips = text.Count(*event.Chips, "chip")
	}
	return linkedName(event) + inBrackets(typeOf(event), chips, event.Name.Project, event.Name.Zone) + " " + escapeChat(event.Text)
}

// typeOf reads "2 × v6e-256" for a multislice.
func typeOf(event *eventJSON) string {
	return fleet.Shape{Type: event.AcceleratorType, Slices: event.slices}.Label()
}

func linkedName(event *eventJSON) string {
	if event.URL == "" {
		return "*" + escapeChat(event.Name.ID) + "*"
	}
	return "<" + event.URL + "|" + escapeChat(event.Name.ID) + ">"
}

func inBrackets(facts ...string) string {
	if facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }); len(facts) == 0 {
		return ""
	}
	return " (" + escapeChat(strings.Join(facts, ", ")) + ")"
}

func mentions(event *eventJSON, chatIDs map[string]string) (all []string) {
	for _, person := range event.people {
		if id := chatIDs[person]; id != "" && !slices.Contains(all, "<@"+id+">") {
			all = append(all, "<@"+id+">")
		}
	}
	return all
}

// chatEscaper keeps text from becoming a mention or a link. Slack's own escapes cover its markup, and
// zero-width spaces cover what chat servers detect in plain text.
var chatEscaper = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ",
	"@", "@\u200b", "://", ":\u200b//", "](", "]\u200b(", ". ", ". ", ".", ".\u200b",
)

func escapeChat(text string) string { return chatEscaper.Replace(text) }
