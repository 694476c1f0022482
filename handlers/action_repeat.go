package handlers

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// repeatsAction reports a second press of a one-click button: the caller's own action is under way on the same incarnation.
// Such a button has no idempotency key, as it is part of a live region, whose HTML must not change with each render.
func repeatsAction(c echo.Context, entry *fleet.Entry, verb fleet.Verb, posted url.Values) bool {
	action := entry.Action
	if action == nil || verb != fleet.Requeue || posted.Get("key") != "" {
		return false
	}
	return action.Verb == verb && action.Actor == callerOf(c).Name && action.CreateTime.Equal(text.ReadTime(posted.Get("create_time")))
}

// repeatsKeepAlive reports a second post of the form that set a request's keep-alive.
func (s *Server) repeatsKeepAlive(c echo.Context, entry *fleet.Entry, key string) bool {
	rule, err := s.Store.RuleInForce(c.Request().Context(), fleet.KeepAliveRule, entry.Name.String())
	return err == nil && key != "" && rule.KeepAlive.FormKey == key && rule.Author == callerOf(c).Name
}
