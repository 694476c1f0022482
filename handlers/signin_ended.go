package handlers

import (
	"cmp"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// whyEnded is empty for a token or a display link that still counts.
func (s *Server) whyEnded(token *access.Token) string {
	switch {
	case token.Revoked:
		return "It has been revoked."
	case token.Owner == access.TokenAdmin && token.MadeUnder != store.Hash(s.AdminToken):
		return "The admin token that it was made under has changed."
	case token.Display && len(s.displayedProjects(token)) == 0:
		return "Its maker is no longer an admin of what it shows."
	}
	return ""
}

// refuseEnded refuses a secret that is plainly no guess at the admin token, and returns nil for any other. Such
// calls stay out of the throttle: a forgotten script would otherwise lock out everyone behind the same proxy.
func (s *Server) refuseEnded(r *http.Request, secret string) error {
	if s.isAdminToken(secret) {
		return nil
	}
	former, err := s.Store.WasAdminToken(r.Context(), secret)
	if err != nil {
		return err
	}
	if former {
		return s.refuseToken(r, "a former admin token", "The admin token has changed.")
	}
	switch token, err := s.Store.Token(r.Context(), secret); {
	case err == nil:
		return s.refuseToken(r, token.String(), cmp.Or(s.whyEnded(token), "It is for another use."))
	case store.IgnoreNotFound(err) != nil:
		return err
	case strings.HasPrefix(secret, store.TokenPrefix) && !strings.HasPrefix(s.AdminToken, store.TokenPrefix):
		return s.refuseToken(r, "an unknown token", "It is incomplete, or has been revoked.")
	}
	return nil
}

// refuseToken names the token in the audit trail, and not to the caller, who may have stolen it.
func (s *Server) refuseToken(r *http.Request, name, why string) error {
	refusal := fleet.Errorf(fleet.Unauthenticated, "That token is not valid here. %s", why)
	if s.auditedLately.due(name+why, s.Store.Now()) {
		address, _, _ := net.SplitHostPort(r.RemoteAddr)
		s.recordAudit(r, fleet.AuditEntry{Actor: "someone at " + address, What: "Sign in with " + name, Refusal: refusal})
	}
	return refusal
}

// hourly lets each key through once an hour. Its keys name stored tokens and verified people, so callers cannot make it grow.
type hourly struct {
	mu   sync.Mutex
	last map[string]time.Time
}

func (h *hourly) due(key string, now time.Time) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if now.Sub(h.last[key]) < time.Hour {
		return false
	}
	if h.last == nil {
		h.last = map[string]time.Time{}
	}
	h.last[key] = now
	return true
}
