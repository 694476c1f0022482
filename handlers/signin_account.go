package handlers

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// mayRevoke allows a person's own tokens, and tokens limited to projects of which they are an admin.
func mayRevoke(who caller, token *access.Token) bool {
	if token.Owner == who.Name || who.Unlimited {
		return true
	}
	return token.Projects != nil && !slices.ContainsFunc(token.Projects, func(project string) bool { return who.Roles[project] < access.Admin })
}

func (s *Server) accountPage(c echo.Context) error {
	return s.renderAccount(c, http.StatusOK, views.Account{})
}

func (s *Server) renderAccount(c echo.Context, status int, page views.Account) error {
	tokens, err := s.Store.Tokens(c.Request().Context())
	if err != nil {
		return err
	}
	who := callerOf(c)
	page.Tokens = slices.DeleteFunc(tokens, func(token *access.Token) bool { return !mayRevoke(who, token) })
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

func (s *Server) issueToken(c echo.Context, token *access.Token) (err error) {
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
	if page.Secret, err = s.Store.AddToken(c.Request().Context(), token); err != nil {
		return err
	}
	if token.Display {
		page.Secret = s.origin(c) + "/login/display#" + page.Secret
	}
	return s.renderAccount(c, http.StatusCreated, page)
}

func (s *Server) revokeToken(c echo.Context) error {
	tokens, err := s.Store.Tokens(c.Request().Context())
	if err != nil {
		return err
	}
	who := callerOf(c)
	i := slices.IndexFunc(tokens, func(token *access.Token) bool {
		return strconv.FormatInt(token.Key, 10) == param(c, "key") && mayRevoke(who, token)
	})
	if i < 0 {
		return fleet.Errorf(fleet.NotFound, "You have no such token. It may already be revoked.")
	}
	if err := s.Store.RevokeToken(c.Request().Context(), tokens[i], who.Name); err != nil {
		return err
	}
	return goTo(c, "/account")
}
