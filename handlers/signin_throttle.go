package handlers

import (
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"tpuboard/internal/fleet"
)

const (
	failuresAtOnce = 10
	failureEvery   = 6 * time.Second
	// maxThrottled bounds the memory that failures from many addresses can take.
	maxThrottled = 10_000
)

// throttle counts failed attempts by network address. It trusts no header, so behind a proxy all callers share one count.
type throttle struct {
	mu       sync.Mutex
	failures map[string]*rate.Limiter
}

// attempt runs check unless the address has failed too often, and counts a failure.
// Checks run one at a time, so that a burst of parallel guesses gets no more tries.
func (t *throttle) attempt(address string, now time.Time, check func() bool) (passed, throttled bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	limiter := t.failures[address]
	if limiter != nil && limiter.TokensAt(now) < 1 {
		return false, true
	}
	if check() {
		return true, false
	}
	if limiter == nil {
		if t.failures == nil || len(t.failures) >= maxThrottled {
			t.failures = map[string]*rate.Limiter{}
		}
		limiter = rate.NewLimiter(rate.Every(failureEvery), failuresAtOnce)
		t.failures[address] = limiter
	}
	limiter.AllowN(now, 1)
	return false, false
}

// attempt returns nil when check passes. A failure goes on the audit trail, which the throttle keeps from flooding.
func (s *Server) attempt(r *http.Request, who string, refusal *fleet.Error, check func() bool) error {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	switch passed, throttled := s.throttle.attempt(address, s.Store.Now(), check); {
	case passed:
		return nil
	case throttled:
		return fleet.Errorf(fleet.RateLimit, "Too many failed attempts from this address. Wait a minute.")
	}
	s.recordAudit(r, fleet.AuditEntry{Actor: who + " at " + address, What: "Sign in", Refusal: refusal})
	return refusal
}

func (s *Server) failedSignIn(r *http.Request, who string, refusal *fleet.Error) error {
	return s.attempt(r, who, refusal, func() bool { return false })
}

func (s *Server) tryAdminToken(r *http.Request, token string) error {
	if err := s.refuseEnded(r, strings.TrimSpace(token)); err != nil {
		return err
	}
	return s.attempt(r, "someone", fleet.Errorf(fleet.Unauthenticated, "That token is not valid here. It may have been revoked."),
		func() bool { return s.isAdminToken(token) })
}
