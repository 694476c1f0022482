package handlers

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/store"
	"tpuboard/views"
)

// displayPage is where a display link leads. Its secret is in the fragment, which a browser sends to no server and puts in no referrer.
func (s *Server) displayPage(c echo.Context) error {
	ended, err := s.whyDisplayEnded(c.Request())
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.DisplaySignIn(c.QueryString(), ended, nil))
}

// whyDisplayEnded is empty unless this browser holds a display link that no longer counts.
func (s *Server) whyDisplayEnded(r *http.Request) (string, error) {
	secret := s.cookieValue(r, displayCookie)
	if secret == "" {
		return "", nil
	}
	token, err := s.Store.Token(r.Context(), secret)
	if err != nil {
		return "It has been revoked.", store.IgnoreNotFound(err)
	}
	return s.whyEnded(token), nil
}

// hasEndedDisplay reports a screen that asks for the wall with a display link that did not let it in.
func (s *Server) hasEndedDisplay(c echo.Context, who caller) bool {
	return len(who.Projects) == 0 && c.Path() == wallPath && s.cookieValue(c.Request(), displayCookie) != ""
}

func (s *Server) signInDisplay(c echo.Context) error {
	pasted := strings.TrimSpace(c.FormValue("token"))
	secret := pasted[strings.LastIndexByte(pasted, '#')+1:]
	filter := c.FormValue("filter")
	if link, err := url.Parse(pasted); err == nil && link.RawQuery != "" {
		filter = link.RawQuery
	}
	screen, err := s.identifyDisplay(c.Request(), secret)
	if err != nil {
		return err
	}
	if screen.Name == "" {
		status, failure := s.explain(c, s.refuseDisplay(c.Request(), secret))
		return s.render(c, status, views.DisplaySignIn(filter, "", failure))
	}
	if err := s.setCookie(c, displayCookie, secret, displayLifetime); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, localPath(strings.TrimSuffix(wallPath+"?"+filter, "?"), wallPath))
}

func (s *Server) refuseDisplay(r *http.Request, secret string) error {
	refusal := fleet.Errorf(fleet.Unauthenticated, "That display link has been revoked, has ended or is incomplete. Ask an admin for a new one.")
	switch err := s.refuseEnded(r, secret); {
	case err == nil:
		return s.failedSignIn(r, "a screen", refusal)
	case fleet.IsFault(err):
		return err
	}
	return refusal
}
