package handlers

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

// followReclaim keeps the dialog open on the deletes that it has just filed.
func (s *Server) followReclaim(c echo.Context, bulk views.Bulk) error {
	results, err := s.reclaimResults(c, bulk.Batch)
	if err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.ReclaimDialog(results, bulk.Back))
}

// reclaimProgress updates that dialog.
func (s *Server) reclaimProgress(c echo.Context) error {
	results, err := s.reclaimResults(c, c.QueryParam("batch"))
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.ReclaimProgress(results))
}

func (s *Server) reclaimResults(c echo.Context, batch string) (results views.Reclaim, err error) {
	ctx := c.Request().Context()
	results.Batch = batch
	if results.Actions, err = s.Store.Batch(ctx, batch, callerOf(c).Projects); err != nil || results.Unfinished() > 0 {
		return results, err
	}
	// What was not deleted comes first, where it is seen among hundreds.
	slices.SortStableFunc(results.Actions, func(a, b *fleet.Action) int {
		return fleet.CountTrue(a.Status == fleet.StatusSucceeded) - fleet.CountTrue(b.Status == fleet.StatusSucceeded)
	})
	for _, action := range results.Actions {
		if action.Status != fleet.StatusSucceeded {
			continue
		}
		deleted, err := s.Store.Incarnation(ctx, action.Target, action.CreateTime)
		if store.IgnoreNotFound(err) != nil {
			return results, err
		}
		if err == nil {
			results.Deleted = append(results.Deleted, deleted)
		}
	}
	return results, nil
}

// refusedReclaims are the last day's deletes by a reclaim that ended badly, and whose request is still there.
func (s *Server) refusedReclaims(c echo.Context) ([]*fleet.Action, error) {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return nil, err
	}
	failed, err := s.Store.FailedActions(c.Request().Context(), s.Store.Now().Add(-text.Day), askedProjects(c))
	return slices.DeleteFunc(failed, func(a *fleet.Action) bool {
		target := snapshot.Find(a.Target)
		return a.Promise != fleet.Unwanted || target == nil || !target.CreateTime.Equal(a.CreateTime)
	}), err
}
