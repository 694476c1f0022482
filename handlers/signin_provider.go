package handlers

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/signin"
	"tpuboard/store"
)

const (
	callbackPath    = "/login/callback"
	attemptLifetime = 10 * time.Minute
)

type pendingSignIn struct {
	signin.Attempt
	Back    string
	Expires time.Time
}

// attemptCookie names a separate cookie for each OAuth state, so that several tabs can sign in at once.
func attemptCookie(state string) string { return "tpuboard-attempt-" + store.Hash(state)[:12] }

func (s *Server) redirectToProvider(c echo.Context) error {
	if s.OIDC == nil {
		return echo.ErrNotFound
	}
	back := localPath(c.QueryParam("back"), "/")
	attempt, provider, err := s.OIDC.Begin(c.Request().Context(), s.origin(c)+callbackPath, c.QueryParam("switch") != "")
	if err != nil {
		return s.renderSignIn(c, back, err)
	}
	pending, err := json.Marshal(pendingSignIn{attempt, back, s.Store.Now().Add(attemptLifetime)})
	if err != nil {
		return err
	}
	if err := s.setCookie(c, attemptCookie(attempt.State), string(pending), attemptLifetime); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, provider)
}

func (s *Server) providerCallback(c echo.Context) error {
	if s.OIDC == nil {
		return echo.ErrNotFound
	}
	request, state := c.Request(), c.QueryParam("state")
	var pending pendingSignIn
	if json.Unmarshal([]byte(s.cookieValue(request, attemptCookie(state))), &pending) != nil || pending.State != state || s.Store.Now().After(pending.Expires) {
		return s.renderSignIn(c, "/", fleet.Errorf(fleet.Unauthenticated, "That sign-in is too old, or began at another address than %s. Try again.", s.origin(c)))
	}
	if err := s.setCookie(c, attemptCookie(state), "", 0); err != nil {
		return err
	}
	if declined := c.QueryParam("error"); declined != "" {
		return s.renderSignIn(c, pending.Back, fleet.Errorf(fleet.Unauthenticated, "The provider did not sign you in: %.100s.", declined))
	}
	identity, err := s.OIDC.Finish(request.Context(), pending.Attempt, c.QueryParam("code"))
	if err != nil {
		return s.renderSignIn(c, pending.Back, s.failedSignIn(request, "someone", fleet.AsError(err)))
	}
	address := identity.Address
	if len(s.admit(request, identity).Projects) == 0 {
		_ = s.failedSignIn(request, address, fleet.Errorf(fleet.Permission, "They have no role.")) // the page below says more
		return s.refuseNoRole(c, address)
	}
	return s.startSession(c, address, pending.Back)
}
