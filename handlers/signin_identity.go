package handlers

import (
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/signin"
	"tpuboard/store"
)

// AuthConfig holds the ways to sign in. At least one must be set, except in the demo.
type AuthConfig struct {
	AdminToken      string
	OIDC            *signin.OIDC
	IAP             *signin.IAP
	PublicURL       string
	SessionLifetime time.Duration // default 30 days
}

// authMethod is how a caller proved who they are.
type authMethod int

const (
	byNothing authMethod = iota
	bySession
	byProxy
	byToken
	byDisplayLink
)

// caller is the person behind a request. Someone signed in without a role has a name and no projects.
type caller struct {
	access.Person
	via authMethod
}

const callerKey = "caller"

func callerOf(c echo.Context) caller {
	who, _ := c.Get(callerKey).(caller)
	return who
}

func (s *Server) isAdminToken(token string) bool {
	return s.AdminToken != "" && subtle.ConstantTimeCompare([]byte(store.Hash(strings.TrimSpace(token))), []byte(store.Hash(s.AdminToken))) == 1
}

// adminTokenSubject ties a session to the admin token that opened it, so that a new token ends the old one's sessions.
func (s *Server) adminTokenSubject() string { return "admin-token:" + store.Hash(s.AdminToken) }

// identify looks up rights afresh every time, so nothing outlives a sign-out, a revocation or a change of role.
func (s *Server) identify(r *http.Request) (caller, error) {
	if s.Demo {
		return caller{s.Store.Person(access.TokenAdmin), byProxy}, nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") && !s.isProxyToken(r, token) {
		return s.identifyBearer(r, strings.TrimSpace(token))
	}
	who, err := s.identifyPerson(r)
	if err != nil || len(who.Projects) > 0 {
		return who, err
	}
	if display, err := s.identifyDisplay(r, s.cookieValue(r, displayCookie)); err != nil || display.Name != "" {
		return display, err
	}
	return who, nil
}

// isProxyToken recognises the Google token that a script sent to get through Identity-Aware Proxy. It is not a tpuboard token.
func (s *Server) isProxyToken(r *http.Request, token string) bool {
	return s.IAP != nil && r.Header.Get(signin.IAPHeader) != "" && strings.Count(token, ".") == 2 && !s.isAdminToken(token)
}

func (s *Server) identifyBearer(r *http.Request, secret string) (caller, error) {
	token, err := s.Store.Token(r.Context(), secret)
	switch {
	case store.IgnoreNotFound(err) != nil:
		return caller{}, err
	case err == nil && !token.Display && s.whyEnded(token) == "":
		s.Store.NoteTokenUse(r.Context(), token)
		return caller{s.Store.Person(token.Owner), byToken}, nil
	}
	// Only guesses at the admin token are throttled. Personal tokens are too long to guess, and were accepted above.
	if err := s.tryAdminToken(r, secret); err != nil {
		return caller{}, err
	}
	return caller{s.Store.Person(access.TokenAdmin), byToken}, nil
}

func (s *Server) identifyPerson(r *http.Request) (caller, error) {
	if secret := s.cookieValue(r, sessionCookie); secret != "" {
		switch subject, err := s.Store.SessionSubject(r.Context(), secret); {
		case err != nil:
			return caller{}, err
		case s.AdminToken != "" && subject == s.adminTokenSubject():
			return caller{s.Store.Person(access.TokenAdmin), bySession}, nil
		case s.OIDC != nil && strings.Contains(subject, "@") && !s.mustProveDomain(subject):
			return caller{s.Store.Person(subject), bySession}, nil
		}
	}
	if assertion := r.Header.Get(signin.IAPHeader); s.IAP != nil && assertion != "" {
		identity, err := s.IAP.Identity(r.Context(), assertion)
		if err != nil {
			return caller{}, err
		}
		return caller{s.admit(r, identity), byProxy}, nil
	}
	return caller{}, nil
}

func (s *Server) identifyDisplay(r *http.Request, secret string) (caller, error) {
	if secret == "" {
		return caller{}, nil
	}
	token, err := s.Store.Token(r.Context(), secret)
	if err != nil || !token.Display || s.whyEnded(token) != "" {
		return caller{}, store.IgnoreNotFound(err)
	}
	s.Store.NoteTokenUse(r.Context(), token)
	screen := access.Person{Name: "display " + token.Label, Roles: map[string]access.Role{}, Projects: s.displayedProjects(token)}
	for _, project := range screen.Projects {
		screen.Roles[project] = access.Viewer
	}
	return caller{screen, byDisplayLink}, nil
}

// displayedProjects are those of a display link in which its maker is still an admin.
func (s *Server) displayedProjects(link *access.Token) []string {
	return slices.DeleteFunc(s.Store.Person(link.Owner).Where(access.Admin), func(project string) bool {
		return link.Projects != nil && !slices.Contains(link.Projects, project)
	})
}
