package handlers

import (
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// withholds reports whether the caller may not see a resource's secrets. They are for admins, and
// for its owner only if this very incarnation is theirs.
func (s *Server) withholds(c echo.Context, e *fleet.Entry) (bool, error) {
	who := callerOf(c)
	if who.CheckAccess(e) != nil {
		return true, nil
	}
	if who.CheckRole(access.Admin, e.Name.Project) == nil {
		return false, nil
	}
	proven, err := s.Store.ProvenOwner(c.Request().Context(), e.Resource)
	return err != nil || proven != who.Name, err
}

// withholdsSpecOf is withholds for an action's spec. That of a requeue belongs to the original's owner, not to whoever requeued it.
func (s *Server) withholdsSpecOf(c echo.Context, action *fleet.Action) (bool, error) {
	if action.Verb != fleet.Requeue {
		return callerOf(c).CheckOwner(action.Target.Project, action.Actor) != nil, nil
	}
	original, err := s.Store.Incarnation(c.Request().Context(), action.Target, action.CreateTime)
	if err != nil {
		return callerOf(c).CheckRole(access.Admin, action.Target.Project) != nil, store.IgnoreNotFound(err)
	}
	return s.withholds(c, original)
}
