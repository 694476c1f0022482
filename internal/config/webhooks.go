package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type webhookEntry struct {
	Name, URL, Format, Secret string
	Projects, Owners, Events  words
}

func (s *Serve) webhook(entry webhookEntry) (fleet.Webhook, error) {
	format := text.Keyword(entry.Format)
	hook := fleet.Webhook{
		Name: strings.TrimSpace(entry.Name), URL: strings.TrimSpace(entry.URL), Secret: strings.TrimSpace(entry.Secret),
		Slack: format == "slack", Projects: entry.Projects, Owners: entry.Owners,
	}
	switch {
	case hook.Name == "":
		return hook, errors.New("give it a `name`, which is shown in place of its address")
	case checkSecureURL("url", hook.URL) != nil: // that error would quote the address, which is a secret
		return hook, errors.New("the `url` must be https, or http on loopback")
	case format != "slack" && format != "json":
		return hook, fmt.Errorf("the format is slack or json, not %q", entry.Format)
	case format == "json" && hook.Secret == "":
		return hook, errors.New("give a `secret`, to sign its messages with")
	}
	for _, event := range entry.Events {
		topic := fleet.Topic(text.Keyword(event))
		if !slices.Contains(fleet.Topics(), topic) {
			return hook, fmt.Errorf("an event is one of %v, not %q", fleet.Topics(), event)
		}
		hook.Topics = append(hook.Topics, topic)
	}
	return hook, s.checkWatched("projects", hook.Projects)
}

func checkWebhookNames(hooks []fleet.Webhook) error {
	for i, hook := range hooks {
		if slices.ContainsFunc(hooks[:i], func(other fleet.Webhook) bool { return other.Name == hook.Name }) {
			return fmt.Errorf("webhooks: two are named %q", hook.Name)
		}
	}
	return nil
}

var chatIDPattern = regexp.MustCompile(`^(?:<@|@)?([A-Za-z0-9._-]+)>?$`)

func chatIDs(written map[string]string) (map[string]string, error) {
	ids := map[string]string{}
	for person, text := range written {
		id := chatIDPattern.FindStringSubmatch(strings.TrimSpace(text))
		if id == nil {
			return nil, fmt.Errorf("chat-ids: %q is not a member id, such as U024BE7LH", text)
		}
		ids[access.FoldAddress(person)] = id[1]
	}
	return ids, nil
}
