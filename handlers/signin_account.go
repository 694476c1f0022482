package handlers

import (
	"cmp"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"net/http"
	"slices"
	"strconv"
	"time"

	"tpuboard/store"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// shownAgainFor is how long a form that is sent twice, as by a double click, gets its secret again.
const shownAgainFor = time.Minute

func (s *Server) mayRevoke(who caller, token *access.Token) bool {
	return who.MayRevoke(token, s.Store.Person(token.Owner))
}

func (s *Server) accountPage(c echo.Context) error {
	return s.renderAccount(c, http.StatusOK, views.Account{})
}

func (s *Server) renderAccount(c echo.Context, status int, page views.Account) error {
	tokens, err := s.Store.Tokens(c.Request().Context())
	if err != nil {
		return err
	}
	if err := s.addLimits(c, &page); err != nil {
		return err
	}
	who := callerOf(c)
	page.Tokens = slices.DeleteFunc(tokens, func(token *access.Token) bool { return !s.mayRevoke(who, token) })
	page.Ended, page.FormKey, page.WithheldDomain = map[int64]string{}, rand.Text(), s.withheldDomain(who.Name)
	for _, token := range page.Tokens {
		page.Ended[token.Key] = s.whyEnded(token)
	}
	page.CanSignOut, page.Open = who.via == bySession, s.Demo
	return s.render(c, status, views.AccountPage(page))
}

func (s *Server) makeToken(c echo.Context) error { return s.issueToken(c, &access.Token{}) }

func (s *Server) makeDisplayLink(c echo.Context) error {
	token := &access.Token{Display: true}
	if who := callerOf(c); !who.Unlimited {
		token.Projects = who.Where(access.Admin)
	}
	return s.issueToken(c, token)
}

func (s *Server) issueToken(c echo.Context, token *access.Token) error {
	who := callerOf(c)
	if who.via == byToken {
		// Otherwise a leaked token could outlive its revocation.
		return s.refuse(c, "", "Make a token", fleet.Errorf(fleet.Permission, "A token cannot make another. Sign in with a browser."))
	}
	page := views.Account{Made: token}
	token.Owner = who.Name
	token.Label, page.Problem = shortText(c.FormValue("label"))
	if token.Label == "" {
		page.Problem = "Give it a name, so that you know later which one to revoke."
	}
	if page.Problem != "" {
		return s.renderAccount(c, http.StatusUnprocessableEntity, page)
	}
	return s.addToken(c, token)
}

func (s *Server) addToken(c echo.Context, token *access.Token) error {
	if token.Owner == access.TokenAdmin {
		token.MadeUnder = store.Hash(s.AdminToken)
	}
	secret, err := s.tokenSecret(c, token)
	if err != nil {
		return err
	}
	stored, err := s.Store.AddToken(c.Request().Context(), token, secret)
	if err != nil {
		return err
	}
	if stored.Revoked || s.Store.Now().Sub(stored.Created) > shownAgainFor {
		return goTo(c, "/account")
	}
	page := views.Account{Made: stored, Secret: secret}
	if token.Display {
		page.Secret = s.origin(c) + "/login/display#" + page.Secret
	}
	return s.renderAccount(c, http.StatusCreated, page)
}

// tokenSecret derives the secret from the form's random key, which is never stored, so that a form sent twice makes one token.
func (s *Server) tokenSecret(c echo.Context, token *access.Token) (string, error) {
	serverKey, err := s.Store.Secret(c.Request().Context(), "token-key")
	if err != nil {
		return "", err
	}
	formKey := cmp.Or(c.FormValue("key"), rand.Text())
	secret, err := hkdf.Key(sha256.New, []byte(serverKey), []byte(formKey), token.String()+token.MadeUnder, 16)
	return store.TokenPrefix + base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(secret), err
}

func (s *Server) revokeToken(c echo.Context) error {
	tokens, err := s.Store.Tokens(c.Request().Context())
	if err != nil {
		return err
	}
	who := callerOf(c)
	i := slices.IndexFunc(tokens, func(token *access.Token) bool {
		return strconv.FormatInt(token.Key, 10) == param(c, "key") && s.mayRevoke(who, token)
	})
	if i < 0 {
		return fleet.Errorf(fleet.NotFound, "You have no such token. It may already be revoked.")
	}
	if err := s.Store.RevokeToken(c.Request().Context(), tokens[i], who.Name); err != nil {
		return err
	}
	return goTo(c, "/account")
}
