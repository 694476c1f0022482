package handlers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/store"
	"tpuboard/views"
)

type errorJSON struct {
	Kind    fleet.Kind `json:"kind"`
	Message string     `json:"message"`
}

func errorAsJSON(failure *fleet.Error) *errorJSON {
	if failure == nil {
		return nil
	}
	return &errorJSON{failure.Kind, failure.Text()}
}

// isAPI reports a caller that is a program, and so has no use for a sign-in page.
func isAPI(c echo.Context) bool {
	return strings.HasPrefix(c.Request().URL.Path, "/api/") || c.Path() == "/metrics"
}

func (s *Server) handleError(err error, c echo.Context) {
	if errors.Is(err, context.Canceled) || c.Response().Committed && c.Request().Context().Err() != nil {
		return // the client has left
	}
	status, failure := s.explain(c, err)
	if c.Response().Committed {
		return // the response has begun, as in a stream, so the error can only be logged
	}
	if status == http.StatusUnauthorized {
		c.Response().Header().Set("WWW-Authenticate", "Bearer")
	}
	switch {
	case isAPI(c):
		err = c.JSON(status, map[string]*errorJSON{"error": errorAsJSON(failure)})
	case inDialog(c):
		err = s.render(c, status, views.ErrorDialog(http.StatusText(status), failure.Message))
	default:
		err = s.render(c, status, views.ErrorPage(http.StatusText(status), failure.Message))
	}
	if err != nil {
		s.Log.Debug("cannot send an error", "error", err)
	}
}

// explain turns an error into a status and a safe message. An unexpected error is logged, and the message gives only the log entry's id.
func (s *Server) explain(c echo.Context, err error) (int, *fleet.Error) {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, fleet.Errorf(fleet.Invalid, "That is more than the limit of %s.", sizeText(tooLarge.Limit))
	}
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		if routing.Code == http.StatusNotFound && strings.HasPrefix(c.Request().URL.Path, "/api/v1/fleet/") {
			// A script must not take a misspelt name for something that has gone.
			return http.StatusBadRequest, fleet.Errorf(fleet.Invalid, "After /fleet/ comes a full name with plain slashes, such as projects/P/locations/Z/instances/ID.")
		}
		if routing.Code == http.StatusNotFound {
			return routing.Code, fleet.Errorf(fleet.NotFound, "There is nothing at this address.")
		}
		return routing.Code, fleet.Errorf(fleet.Invalid, "%s.", fmt.Sprint(routing.Message))
	}
	if failure, ok := fleet.AsRefusal(err); ok {
		return statusOf(failure.Kind), failure
	}
	id := rand.Text()[:8]
	s.Log.Error("request failed", "id", id, "route", c.Path(), "error", err)
	if fault, ok := errors.AsType[store.WriteError](err); ok {
		return http.StatusInternalServerError, fleet.Errorf(fleet.Other, "%s", fault)
	}
	return http.StatusInternalServerError, fleet.Errorf(fleet.Other, "Something went wrong on the server. Try again. Its log has the details, under %s.", id)
}

func statusOf(kind fleet.Kind) int {
	switch kind {
	case fleet.Invalid:
		return http.StatusBadRequest
	case fleet.Unauthenticated:
		return http.StatusUnauthorized
	case fleet.Permission, fleet.OverLimit:
		return http.StatusForbidden
	case fleet.NotFound:
		return http.StatusNotFound
	case fleet.Exists, fleet.WrongState, fleet.Changed:
		return http.StatusConflict
	case fleet.RateLimit:
		return http.StatusTooManyRequests
	default:
		return http.StatusServiceUnavailable
	}
}
