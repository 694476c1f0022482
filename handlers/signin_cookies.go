package handlers

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/text"
)

const (
	sessionCookie = "tpuboard"
	displayCookie = "tpuboard-display"
	// displayLifetime is the longest that browsers keep a cookie.
	displayLifetime = 400 * text.Day
)

func (s *Server) openCookies(ctx context.Context) error {
	key, err := s.Store.Secret(ctx, "cookie-key")
	s.cookies = sessions.NewCookieStore([]byte(key))
	// gorilla's default is Secure and SameSite=None, which a browser on plain http drops.
	s.cookies.Options = &sessions.Options{Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	s.cookies.MaxAge(int(displayLifetime.Seconds()))
	return err
}

// cookieValue is empty for a cookie that is missing or does not verify.
func (s *Server) cookieValue(r *http.Request, name string) string {
	cookie, _ := s.cookies.New(r, name)
	value, _ := cookie.Values["value"].(string)
	return value
}

// setCookie removes the cookie when the value is empty.
func (s *Server) setCookie(c echo.Context, name, value string, lifetime time.Duration) error {
	cookie, _ := s.cookies.New(c.Request(), name)
	cookie.Values["value"], cookie.Options.MaxAge = value, int(lifetime.Seconds())
	cookie.Options.Secure = strings.HasPrefix(s.origin(c), "https:")
	if value == "" {
		cookie.Options.MaxAge = -1
	}
	return s.cookies.Save(c.Request(), c.Response(), cookie)
}

// origin is the address that people use for this server.
func (s *Server) origin(c echo.Context) string {
	if s.PublicURL != "" {
		return s.PublicURL
	}
	return c.Scheme() + "://" + c.Request().Host
}
