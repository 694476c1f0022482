package handlers

import (
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	defaultHold = 30 * time.Second
	longestHold = 60 * time.Second
)

// askedHold reads wait and timeout. It is zero for a call that does not wait.
func askedHold(c echo.Context) (hold time.Duration, err error) {
	hold = defaultHold
	if typed := strings.TrimSpace(c.QueryParam("timeout")); typed != "" {
		if hold, err = text.ParseTimeout(typed); err != nil {
			return 0, fleet.Errorf(fleet.Invalid, "timeout: %s", err)
		}
	}
	switch wait := text.Keyword(c.QueryParam("wait")); {
	case hold > longestHold:
		return 0, fleet.Errorf(fleet.Invalid, "timeout is at most 60s. To wait longer, call again, or use tpuboard wait.")
	case wait == "":
		return 0, nil
	case wait != "running":
		return 0, fleet.Errorf(fleet.Invalid, "wait takes running, not %q.", c.QueryParam("wait"))
	}
	return hold, nil
}

// holdUntil calls look after each change, until it reports that it is done or the time is up.
func (s *Server) holdUntil(c echo.Context, hold time.Duration, look func() (done bool, err error)) error {
	timeUp, last := time.After(hold), hold == 0
	for {
		changed := s.Store.Changed()
		if done, err := look(); done || last || err != nil {
			return err
		}
		select {
		case <-changed:
			time.Sleep(updateGap)
		case <-time.After(heartbeatEvery): // time alone can settle a create
		case <-timeUp:
			last = true
		case <-c.Request().Context().Done():
			return c.Request().Context().Err()
		case <-s.stopping:
			return fleet.Errorf(fleet.Unavailable, "The server is stopping. Call again in a moment.")
		}
		if err := s.identifyAgain(c); err != nil {
			return err
		}
	}
}

// identifyAgain is for a caller whose token or role may have ended while their reply was held.
func (s *Server) identifyAgain(c echo.Context) error {
	who, err := s.identify(c.Request())
	switch {
	case err != nil:
		return err
	case who.Name == "", who.via != callerOf(c).via:
		return s.askToSignIn(c)
	case len(who.Projects) == 0:
		return s.refuseNoRole(c, who.Name)
	}
	c.Set(callerKey, who)
	return nil
}
