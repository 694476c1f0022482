package handlers

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/views"
)

func (s *Server) require(role access.Role) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			who, err := s.identify(c.Request())
			switch {
			case err != nil:
				return err
			case s.hasEndedDisplay(c, who):
				return goTo(c, strings.TrimSuffix("/login/display?"+c.QueryString(), "?"))
			case who.Name == "", who.via == byDisplayLink && !isWall(c):
				return s.askToSignIn(c)
			case len(who.Projects) == 0:
				return s.refuseNoRole(c, who.Name)
			}
			c.Set(callerKey, who)
			if !who.Is(role) {
				return s.refuseAttempt(c, fleet.Errorf(fleet.Permission,
					"That takes the %s role, which %s does not have. Ask %s.", role, who.Name, s.Store.Policy().WhomToAsk()))
			}
			if who.via == byDisplayLink && c.Path() == wallPath {
				// Browsers cap a cookie's life, so each load of the wall renews it.
				if err := s.setCookie(c, displayCookie, s.cookieValue(c.Request(), displayCookie), displayLifetime); err != nil {
					return err
				}
			}
			return withWholeBody(c, next)
		}
	}
}

func isWall(c echo.Context) bool {
	return c.Path() == wallPath || c.Path() == "/events" && followedURL(c).Path == wallPath
}

// refuse returns the refusal, after adding it to the audit trail unless the request was a GET.
func (s *Server) refuse(c echo.Context, subject, what string, refusal *fleet.Error) error {
	if c.Request().Method != http.MethodGet {
		s.recordAudit(c.Request(), fleet.AuditEntry{Actor: callerOf(c).Name, Subject: subject, What: what, Refusal: refusal})
	}
	return refusal
}

func (s *Server) recordAudit(r *http.Request, entry fleet.AuditEntry) {
	if err := s.Store.AddAuditEntry(r.Context(), entry); err != nil {
		s.Log.Error("cannot add to the audit trail", "error", err)
	}
}

// refuseNoRole answers someone who has signed in but has no role.
func (s *Server) refuseNoRole(c echo.Context, name string) error {
	ask := s.Store.Policy().WhomToAsk()
	refusal := fleet.Errorf(fleet.Permission, "%s has no role here. Ask %s.", name, ask)
	if isAttempt(c) && s.auditedLately.due("no role "+name, s.Store.Now()) {
		s.recordAudit(c.Request(), fleet.AuditEntry{Actor: name, What: attempted(c), Refusal: refusal})
	}
	if isAPI(c) || c.Path() == "/events" {
		return refusal
	}
	return s.renderDialog(c, http.StatusForbidden, views.NoRole(name, ask, s.withheldDomain(name), s.OIDC != nil))
}

// askToSignIn answers a caller who is not signed in. A posted form is sent back to them, so that nothing typed is lost.
func (s *Server) askToSignIn(c echo.Context) error {
	request := c.Request()
	switch {
	case isAPI(c):
		return fleet.Errorf(fleet.Unauthenticated, "Send a token, as Authorization: Bearer TOKEN.")
	case c.Path() == "/events" || c.Path() == "/new/preview":
		return c.NoContent(http.StatusUnauthorized)
	case request.Method == http.MethodPost:
		values, err := s.heldForm(c)
		if err != nil {
			return err
		}
		return s.renderDialog(c, http.StatusUnauthorized, views.HeldForm(request.URL.RequestURI(), values))
	case isHTMX(c):
		current, _ := url.Parse(request.Header.Get("HX-Current-URL"))
		c.Response().Header().Set("HX-Redirect", signInURL(cmp.Or(current, request.URL)))
		return c.NoContent(http.StatusUnauthorized)
	}
	return c.Redirect(http.StatusSeeOther, signInURL(request.URL))
}

func signInURL(back *url.URL) string {
	if back.RequestURI() == "/" {
		return "/login"
	}
	return views.WithParams(&url.URL{Path: "/login"}, "back", back.RequestURI())
}

// snapshot is the live fleet, limited to the caller's projects. Handlers must read the fleet only through it.
func (s *Server) snapshot(c echo.Context) (*query.Snapshot, error) {
	snapshot, err := s.Store.Snapshot(c.Request().Context())
	if err != nil {
		return nil, err
	}
	return snapshot.Within(callerOf(c).Projects), nil
}

func (s *Server) feeds(c echo.Context) fleet.Feeds {
	feeds := s.Store.Feeds()
	feeds.Projects = callerOf(c).Projects
	return feeds
}
