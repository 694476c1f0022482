package handlers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
)

const (
	maxBody       = 2 << 20
	maxSignInBody = 16 << 10
	// maxHeldForms bounds the memory that callers who are not signed in can take.
	maxHeldForms = 8
)

// limitBody bounds the size of a body and the time that it takes. net/http lifts the deadline
// when the body ends, so it never cuts a stream or a download.
func (s *Server) limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, writer := c.Request(), c.Response().Writer
		if request.ContentLength == 0 {
			return next(c)
		}
		if err := http.NewResponseController(writer).SetReadDeadline(time.Now().Add(s.BodyTimeout)); err != nil {
			return err
		}
		limit, signIn := int64(maxBody), strings.HasPrefix(c.Path(), "/login") || c.Path() == "/logout"
		if signIn {
			limit = maxSignInBody
		}
		if request.ContentLength > limit {
			return &http.MaxBytesError{Limit: limit}
		}
		request.Body = http.MaxBytesReader(writer, request.Body, limit)
		if signIn {
			return withWholeBody(c, next)
		}
		return next(c)
	}
}

// withWholeBody runs next only once all of the body is here, since FormValue takes one that was cut short for an empty form.
func withWholeBody(c echo.Context, next echo.HandlerFunc) error {
	if err := bufferBody(c); err != nil {
		return err
	}
	return next(c)
}

func bufferBody(c echo.Context) error {
	r := c.Request()
	body, err := io.ReadAll(r.Body)
	if err != nil {
		// A failed read ends the request's context, under which the error page would not render.
		c.SetRequest(r.WithContext(context.WithoutCancel(r.Context())))
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return err
	case errors.Is(err, os.ErrDeadlineExceeded):
		return echo.NewHTTPError(http.StatusRequestTimeout, "The request took too long to arrive, so nothing was done")
	case err != nil:
		return fleet.Errorf(fleet.Invalid, "The request was cut short, so nothing was done.")
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

// heldForm reads the form of someone who is not signed in, to hand it back to them.
func (s *Server) heldForm(c echo.Context) (url.Values, error) {
	if size := c.Request().ContentLength; size < 0 || size > maxSignInBody {
		defer s.heldForms.Add(-1)
		if s.heldForms.Add(1) > maxHeldForms {
			c.Response().Header().Set(echo.HeaderConnection, "close") // or net/http waits for the body before it replies
			return nil, fleet.Errorf(fleet.RateLimit, "Your session has ended, and nothing was done. Sign in in a new tab, then go back and send the form again.")
		}
	}
	if err := bufferBody(c); err != nil {
		return nil, err
	}
	return postedForm(c)
}

func sizeText(size int64) string {
	if size < 1<<20 {
		return fmt.Sprintf("%d KiB", size>>10)
	}
	return fmt.Sprintf("%d MiB", size>>20)
}
