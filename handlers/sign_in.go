package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tpuboard/views"
)

// signInPage also takes the token of the printed link, and trades it for a cookie at once so that it leaves the address bar.
func (s *Server) signInPage(c echo.Context) error {
	if c.QueryParams().Has("token") {
		return s.signIn(c)
	}
	back := localPath(c.QueryParam("back"), "/")
	if who, err := s.identify(c.Request()); err == nil && who.name != "" {
		return c.Redirect(http.StatusSeeOther, back)
	}
	return s.render(c, http.StatusOK, views.SignInPage(back, ""))
}

func (s *Server) signIn(c echo.Context) error {
	back := localPath(c.FormValue("back"), "/")
	if !s.isAdminToken(c.FormValue("token")) {
		return s.render(c, http.StatusUnauthorized, views.SignInPage(back, "That is not this server's admin token."))
	}
	secret, err := s.Store.StartSession(c.Request().Context(), s.adminSubject(), sessionLifetime)
	if err != nil {
		return err
	}
	if err := s.setSessionCookie(c, secret); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, back)
}

func (s *Server) signOut(c echo.Context) error {
	if secret := s.sessionSecret(c.Request()); secret != "" {
		if err := s.Store.EndSession(c.Request().Context(), secret); err != nil {
			return err
		}
	}
	if err := s.setSessionCookie(c, ""); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/login")
}
