package handlers

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/store"
	"tpuboard/views"
)

const (
	cookieName      = "tpuboard"
	sessionLifetime = 30 * 24 * time.Hour
	adminName       = "admin"
	viewerKey       = "viewer"
)

// viewer is who is asking. The zero value is nobody.
type viewer struct {
	name    string
	session string // its secret, where a cookie was used
}

func viewerOf(c echo.Context) viewer {
	who, _ := c.Get(viewerKey).(viewer)
	return who
}

func (s *Server) openCookies(ctx context.Context) error {
	key, err := s.Store.Secret(ctx, "cookie-key")
	s.cookies = sessions.NewCookieStore([]byte(key))
	// gorilla's default is Secure and SameSite=None, which a browser on plain http drops.
	s.cookies.Options = &sessions.Options{Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	s.cookies.MaxAge(int(sessionLifetime.Seconds()))
	return err
}

func (s *Server) isAdminToken(token string) bool {
	return s.AdminToken != "" && subtle.ConstantTimeCompare([]byte(store.Hash(strings.TrimSpace(token))), []byte(store.Hash(s.AdminToken))) == 1
}

// adminSubject ties a session to the token that opened it, so that a new token ends the old one's sessions.
func (s *Server) adminSubject() string { return "admin-token:" + store.Hash(s.AdminToken) }

func (s *Server) identify(r *http.Request) (viewer, error) {
	if s.Demo {
		return viewer{name: "demo"}, nil
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if s.isAdminToken(token) {
			return viewer{name: adminName}, nil
		}
		return viewer{}, nil
	}
	secret := s.sessionSecret(r)
	if secret == "" {
		return viewer{}, nil
	}
	subject, err := s.Store.SessionSubject(r.Context(), secret)
	if err != nil || subject != s.adminSubject() {
		return viewer{}, err
	}
	return viewer{name: adminName, session: secret}, nil
}

func (s *Server) sessionSecret(r *http.Request) string {
	cookie, _ := s.cookies.New(r, cookieName) // one that does not verify is as good as none
	secret, _ := cookie.Values["session"].(string)
	return secret
}

func (s *Server) setSessionCookie(c echo.Context, secret string) error {
	cookie, _ := s.cookies.New(c.Request(), cookieName)
	cookie.Values["session"], cookie.Options.Secure = secret, c.Scheme() == "https"
	if secret == "" {
		cookie.Options.MaxAge = -1
	}
	return s.cookies.Save(c.Request(), c.Response(), cookie)
}

func (s *Server) requireViewer(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		who, err := s.identify(c.Request())
		if err != nil {
			return err
		}
		if who.name == "" {
			return s.turnAway(c)
		}
		c.Set(viewerKey, who)
		return next(c)
	}
}

// turnAway leads to the sign-in page wherever that loses nothing typed.
func (s *Server) turnAway(c echo.Context) error {
	request := c.Request()
	switch {
	case isAPI(c) || request.Header.Get("Authorization") != "":
		c.Response().Header().Set("WWW-Authenticate", "Bearer")
		return fleet.Errorf(fleet.Unauthenticated, "Send a valid token, as Authorization: Bearer TOKEN.")
	case c.Path() == "/events" || c.Path() == "/new/preview":
		return c.NoContent(http.StatusUnauthorized)
	case request.Method == http.MethodPost:
		values, err := postedForm(c)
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
	return views.Amend(&url.URL{Path: "/login"}, "back", back.RequestURI())
}

func postedForm(c echo.Context) (url.Values, error) {
	err := c.Request().ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		err = fleet.Errorf(fleet.Invalid, "The form could not be read: %v.", err)
	}
	return c.Request().PostForm, err
}
