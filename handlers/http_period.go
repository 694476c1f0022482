package handlers

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

var dateAlone = regexp.MustCompile(`^\d{4}[-/.]\d\d?[-/.]\d\d?$`)

// askedPeriod reads since and until, and leaves what is not given zero. A date as until includes that day.
func (s *Server) askedPeriod(c echo.Context) (since, until time.Time, err error) {
	since, errSince := s.pastMoment(c.QueryParam("since"))
	until, errUntil := s.pastMoment(c.QueryParam("until"))
	if dateAlone.MatchString(strings.TrimSpace(c.QueryParam("until"))) {
		until = until.Add(text.Day)
	}
	return since, until, cmp.Or(errSince, errUntil)
}

// pastMoment reads how long ago, a date, or a time. Without a zone it is UTC, so that a link means the same to everyone.
func (s *Server) pastMoment(typed string) (time.Time, error) {
	typed = strings.TrimSpace(typed)
	switch {
	case typed == "":
		return time.Time{}, nil
	case dateAlone.MatchString(typed):
		typed += " 00:00"
	case !strings.ContainsAny(typed, "-/:"):
		ago, err := text.ParseDuration(typed)
		return s.Store.Now().Add(-ago), err
	}
	moment, err := text.ParseTime(typed, time.UTC)
	if err == nil && (moment.Year() < 1971 || moment.Year() > 2200) {
		err = fleet.Errorf(fleet.Invalid, "The year %d is out of range.", moment.Year())
	}
	return moment, err
}
