package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"tpuboard/views"
)

// signInPage also takes the token of the printed link, and trades it for a cookie at once so that it leaves the address bar.
func (s *Server) signInPage(c echo.Context) error {
	if c.QueryParams().Has("token") {
		return s.signInWithToken(c)
	}
	back := localPath(c.QueryParam("back"), "/")
	if who, err := s.identify(c.Request()); err == nil && len(who.Projects) > 0 && who.via != byDisplayLink {
		return c.Redirect(http.StatusSeeOther, back)
	}
	return s.renderSignIn(c, back, nil)
}

func (s *Server) renderSignIn(c echo.Context, back string, failure error) error {
	page, status := views.SignIn{Back: back, WithToken: s.AdminToken != "", WithProxy: s.IAP != nil}, http.StatusOK
	if s.OIDC != nil {
		page.Issuer = s.OIDC.Issuer
	}
	if failure != nil {
		status, page.Problem = s.explain(c, failure)
	}
	return s.render(c, status, views.SignInPage(page))
}

func (s *Server) signInWithToken(c echo.Context) error {
	back := localPath(c.FormValue("back"), "/")
	if err := s.tryAdminToken(c.Request(), c.FormValue("token")); err != nil {
		return s.renderSignIn(c, back, err)
	}
	return s.startSession(c, s.adminTokenSubject(), back)
}

func (s *Server) startSession(c echo.Context, subject, back string) error {
	secret, err := s.Store.StartSession(c.Request().Context(), subject, s.SessionLifetime)
	if err != nil {
		return err
	}
	if err := s.setCookie(c, sessionCookie, secret, s.SessionLifetime); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, back)
}

func (s *Server) signOut(c echo.Context) error {
	if secret := s.cookieValue(c.Request(), sessionCookie); secret != "" {
		if err := s.Store.EndSession(c.Request().Context(), secret); err != nil {
			return err
		}
	}
	if err := s.setCookie(c, sessionCookie, "", 0); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/login")
}
