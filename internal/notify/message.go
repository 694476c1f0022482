package notify

import (
	"context"
	"encoding/json"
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

	RanSeconds    int    `json:"ranSeconds,omitempty"`
	WaitedSeconds int    `json:"waitedSeconds,omitempty"`
	Next          string `json:"next,omitempty"`

	people []string // whom a chat message mentions
	stint  fleet.Stint
	slices int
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

// describe has an event for each announcement, by its key.
func (n *Notifier) describe(ctx context.Context, all []fleet.Announcement, snapshot *query.Snapshot) (map[int64]eventJSON, error) {
	outlook, err := n.outlook(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	events := make(map[int64]eventJSON, len(all))
	for _, a := range all {
		event := eventJSON{ID: strconv.FormatInt(a.Key, 10), Event: a.Topic, Time: a.Time, Project: a.Project, Name: a.Name, Owner: a.Owner}
		event.AcceleratorType, event.people, event.Addresses = a.AcceleratorType, a.People(), addressesOf(snapshot, a)
		if event.stint, err = n.stint(ctx, a); err != nil {
			return nil, err
		}
		if event.Next, err = outlook.next(ctx, a, event.stint); err != nil {
			return nil, err
		}
		event.RanSeconds, event.WaitedSeconds = int(event.stint.Ran.Seconds()), int(event.stint.Waited.Seconds())
		event.Text = fullText(a.Text, event.stint, event.Next)
		event.slices = a.Slices
		if a.Chips > 0 {
			event.Chips = &a.Chips
		}
		if a.Name.ID != "" {
			event.URL = n.Link(a.Name)
		}
		events[a.Key] = event
	}
	return events, nil
}

func (n *Notifier) body(hook fleet.Webhook, id string, all []fleet.Announcement, events map[int64]eventJSON) ([]byte, error) {
	message := messageJSON{ID: id, Simulated: n.Store.Feeds().Simulated()}
	for _, a := range all {
		message.Events = append(message.Events, events[a.Key])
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
		parts = append(parts, text.Shorten(strings.TrimSpace(a.Name.ID+" "+a.Text), longestInSummary))
	}
	if more := len(all) - len(parts); more > 0 {
		parts = append(parts, "and "+text.Number(more)+" more")
	}
	return strings.Join(parts, "; ")
}
