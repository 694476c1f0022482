package notify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

type eventJSON struct {
	ID      string      `json:"id"`
	Event   fleet.Topic `json:"event"`
	Time    time.Time   `json:"time"`
	Project string      `json:"project"`
	Name    fleet.Name  `json:"name,omitzero"`
	Owner   string      `json:"owner"`
	Text    string      `json:"text"`
	URL     string      `json:"url,omitempty"`

	AcceleratorType string `json:"acceleratorType"`
	Chips           *int   `json:"chips"` // null when unknown, or when the event is about no resource

	Addresses []fleet.Address `json:"addresses,omitzero"`

	people []string // whom a chat message mentions
}

type messageJSON struct {
	ID        string      `json:"id"`
	Simulated bool        `json:"simulated"`
	Events    []eventJSON `json:"events"`
}

type slackJSON struct {
	Text        string `json:"text"`
	UnfurlLinks bool   `json:"unfurl_links"`
}

func (n *Notifier) body(hook fleet.Webhook, id string, all []fleet.Announcement, snapshot *query.Snapshot) ([]byte, error) {
	message := messageJSON{ID: id, Simulated: n.Store.Feeds().Simulated()}
	for _, a := range all {
		event := eventJSON{ID: strconv.FormatInt(a.Key, 10), Event: a.Topic, Time: a.Time, Project: a.Project, Name: a.Name, Owner: a.Owner, Text: a.Text}
		event.AcceleratorType, event.people, event.Addresses = a.AcceleratorType, a.People(), addressesOf(snapshot, a)
		if a.Chips > 0 {
			event.Chips = &a.Chips
		}
		if a.Name.ID != "" {
			event.URL = n.Link(a.Name)
		}
		message.Events = append(message.Events, event)
	}
	if hook.Slack {
		return json.Marshal(slackJSON{Text: slackText(message, n.Store.Policy().ChatIDs)})
	}
	return json.Marshal(message)
}

const eventsInSummary, longestInSummary = 3, 160

// summarise describes a message in one line, for the list of undelivered messages.
func summarise(all []fleet.Announcement) string {
	var parts []string
	for _, a := range all[:min(len(all), eventsInSummary)] {
		parts = append(parts, shorten(strings.TrimSpace(a.Name.ID+" "+a.Text), longestInSummary))
	}
	if more := len(all) - len(parts); more > 0 {
		parts = append(parts, "and "+text.Number(more)+" more")
	}
	return strings.Join(parts, "; ")
}

// linesPerTopic keeps a message about many events readable. The rest are counted, and their owners are still mentioned.
const linesPerTopic = 5

func slackText(message messageJSON, chatIDs map[string]string) string {
	var lines []string
	if message.Simulated {
		lines = append(lines, "_Simulated fleet_")
	}
	for _, topic := range append(fleet.Topics(), fleet.TopicTest) {
		events := slices.DeleteFunc(slices.Clone(message.Events), func(e eventJSON) bool { return e.Event != topic })
		shown := min(len(events), linesPerTopic)
		for i, event := range events[:shown] {
			lines = append(lines, slackLine(event)+mentions(events[i:i+1], chatIDs))
		}
		if rest := events[shown:]; len(rest) > 0 {
			lines = append(lines, fmt.Sprintf("*… and %s more: %s*%s", text.Number(len(rest)), topic, mentions(rest, chatIDs)))
		}
	}
	return strings.Join(lines, "\n")
}

func slackLine(event eventJSON) string {
	if event.Name.ID == "" {
		return escapeChat(event.Text)
	}
	name := "*" + escapeChat(event.Name.ID) + "*"
	if event.URL != "" {
		name = "<" + event.URL + "|" + escapeChat(event.Name.ID) + ">"
	}
	return fmt.Sprintf("%s %s (%s, %s)", name, escapeChat(event.Text), escapeChat(event.Name.Project), escapeChat(event.Name.Zone))
}

func mentions(events []eventJSON, chatIDs map[string]string) (text string) {
	for _, event := range events {
		for _, person := range event.people {
			if id := chatIDs[person]; id != "" && !strings.Contains(text, "<@"+id+">") {
				text += " <@" + id + ">"
			}
		}
	}
	return text
}

// chatEscaper keeps text from becoming a mention or a link. Slack's own escapes cover its markup, and
// zero-width spaces cover what chat servers detect in plain text.
var chatEscaper = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ", "\r", " ",
	"@", "@\u200b", "://", ":\u200b//", "](", "]\u200b(", ". ", ". ", ".", ".\u200b",
)

func escapeChat(text string) string { return chatEscaper.Replace(text) }
