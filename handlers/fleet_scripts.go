package handlers

import (
	"context"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// ScriptReader is the one way in which a request waits for Google. A failed read is in its result, and is no error.
type ScriptReader interface {
	Outcomes(ctx context.Context, person string, e *fleet.Entry) (fleet.Scripts, error)
	Lines(ctx context.Context, person string, machine *fleet.Entry, worker int) (fleet.ScriptLines, error)
}

func (s *Server) addScripts(c echo.Context, part *views.Part) (err error) {
	if s.Scripts == nil {
		part.Scripts.Off = true
		return nil
	}
	part.Scripts, err = s.Scripts.Outcomes(c.Request().Context(), callerOf(c).Name, part.Entry)
	return err
}

// addWorkerScript reads the outcomes of all workers, which are kept for a while, so that going through them costs one read.
func (s *Server) addWorkerScript(c echo.Context, part *views.Part) error {
	if err := s.addScripts(c, part); err != nil || len(part.Scripts.Workers) == 0 {
		return err
	}
	key := c.QueryParam("worker")
	i := slices.IndexFunc(part.Scripts.Workers, func(w fleet.WorkerScript) bool { return views.WorkerKey(part.Entry, w.Machine, w.Worker) == key })
	if i < 0 {
		return fleet.Errorf(fleet.NotFound, "%s has no worker %q.", part.Name.ID, key)
	}
	part.Scripts.Workers = part.Scripts.Workers[i : i+1]
	return nil
}

// addScriptLines goes by the rights to the very machine whose lines they are.
func (s *Server) addScriptLines(c echo.Context, part *views.Part) (err error) {
	if part.Withheld {
		return fleet.Errorf(fleet.Permission, "%s", views.LinesWithheld)
	}
	if typed := c.QueryParam("worker"); typed != "" {
		if part.Worker, err = strconv.Atoi(typed); err != nil || part.Worker < 0 || part.Worker >= part.Entry.WorkerCount() {
			return fleet.Errorf(fleet.NotFound, "%s has no worker %q. They are numbered from 0 to %d.", part.Name.ID, typed, part.Entry.WorkerCount()-1)
		}
	}
	if s.Scripts == nil {
		part.Lines.Off = true
		return nil
	}
	part.Lines, err = s.Scripts.Lines(c.Request().Context(), callerOf(c).Name, part.Entry, part.Worker)
	return err
}
