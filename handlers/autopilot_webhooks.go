package handlers

import (
	"context"
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

const messagesShown = 20

// webhooks lists the configured webhooks, and then any removed from the config that still have undelivered messages.
func (s *Server) webhooks(ctx context.Context) ([]views.Webhook, error) {
	var shown []views.Webhook
	for _, hook := range s.Store.Policy().Webhooks {
		shown = append(shown, views.Webhook{Name: hook.Name, Topics: hook.Topics})
	}
	names, err := s.Store.UndeliveredTo(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(shown, func(hook views.Webhook) bool { return hook.Name == name }) {
			shown = append(shown, views.Webhook{Name: name, Removed: true})
		}
	}
	for i := range shown {
		if shown[i].Outbox, err = s.Store.Outbox(ctx, shown[i].Name, messagesShown); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

func (s *Server) testWebhooks(c echo.Context) error {
	who := callerOf(c).Name
	if err := s.Store.Announce(c.Request().Context(), "", &fleet.Announcement{Topic: fleet.TopicTest, Owner: who, Text: "A test from tpuboard, sent by " + who}); err != nil {
		return err
	}
	return closeDialog(c, autopilotPath)
}
