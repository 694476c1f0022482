package handlers

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// leaveFormAddress answers a GET of an address that only takes a form, with the section that the form belongs to.
// A page that a POST rendered keeps that address, and a reload, Back or a restored tab then asks for it by GET.
func (s *Server) leaveFormAddress(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := next(c)
		if !errors.Is(err, echo.ErrMethodNotAllowed) || c.Request().Method != http.MethodGet || isAPI(c) {
			return err
		}
		return s.goToSection(c)
	}
}

// leaveWithout does the same for a form whose address lost its subject when it was posted.
func (s *Server) leaveWithout(parameter string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if !c.QueryParams().Has(parameter) {
				return s.goToSection(c)
			}
			return next(c)
		}
	}
}

// goToSection leads to the page that the path's first part names, or else to the fleet.
func (s *Server) goToSection(c echo.Context) error {
	section, _, below := strings.Cut(strings.TrimPrefix(c.Request().URL.Path, "/"), "/")
	if !below || !slices.Contains(s.Routes(), "GET /"+section) {
		section = ""
	}
	return goTo(c, "/"+section)
}
