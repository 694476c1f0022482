package handlers

import (
	"context"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

func (s *Server) webhooks(ctx context.Context) ([]views.Webhook, error) {
	var shown []views.Webhook
	for _, hook := range s.Store.Policy().Webhooks {
		last, err := s.Store.LastTried(ctx, hook.Name)
		if err != nil {
			return nil, err
		}
		shown = append(shown, views.Webhook{Name: hook.Name, Topics: hook.Topics, Last: last})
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
