package handlers

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"tpuboard/internal/fleet"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func securityHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		// Not no-referrer: that blanks Origin too, which is all that the CSRF check has on plain http.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		return next(c)
	}
}

// markReply lets static/connection.js tell tpuboard's replies from those that a proxy gives in its place.
func markReply(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("X-Tpuboard", "1")
		return next(c)
	}
}

func refuseCrossOrigin(protection *http.CrossOriginProtection) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if protection.Check(c.Request()) != nil {
				return fleet.Errorf(fleet.Permission, "That request came from another site, so it was refused. Behind a proxy, set --public-url.")
			}
			return next(c)
		}
	}
}

// compress skips the stream, where a compressor for each viewer would use too much memory.
func compress() echo.MiddlewareFunc {
	return middleware.GzipWithConfig(middleware.GzipConfig{Level: 4, MinLength: 1024, Skipper: func(c echo.Context) bool { return c.Path() == "/events" }})
}

func (s *Server) recoverPanics() echo.MiddlewareFunc {
	return middleware.RecoverWithConfig(middleware.RecoverConfig{DisableStackAll: true, LogErrorFunc: func(c echo.Context, err error, stack []byte) error {
		s.Log.Error("panic", "route", c.Path(), "error", err, "stack", string(stack))
		return err
	}})
}

// keepEscapes makes Echo route on the escaped path always, and not only sometimes, so that param can unescape exactly once.
func keepEscapes(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		address := c.Request().URL
		address.RawPath = address.EscapedPath()
		return next(c)
	}
}

func param(c echo.Context, name string) string {
	value, _ := url.PathUnescape(c.Param(name)) // net/http has already refused a bad escape
	return value
}
