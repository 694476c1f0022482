package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
)

func postedForm(c echo.Context) (url.Values, error) {
	err := c.Request().ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		err = fleet.Errorf(fleet.Invalid, "The form could not be read: %v.", err)
	}
	return c.Request().PostForm, err
}

// shortText collapses a note, a reason or a name to one line. fault is set if it is too long.
func shortText(typed string) (text, fault string) {
	text = strings.Join(strings.Fields(typed), " ")
	if length := utf8.RuneCountInString(text); length > fleet.MaxNote {
		fault = fmt.Sprintf("That has %d characters, and there is room for %d.", length, fleet.MaxNote)
	}
	return text, fault
}
