package handlers

import (
	"net/http"
	"slices"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// reclaim previews a bulk delete of dead requests. It leaves out, saying why, any that is stale, is kept alive or still has a node.
func (s *Server) reclaim(c echo.Context) error {
	ledger, err := s.ledger(c, askedProjects(c)...)
	if err != nil {
		return err
	}
	bulk := views.Bulk{Verb: fleet.Delete, Batch: uuid.NewString(), Back: localPath(c.QueryParam("back"), "/capacity"), Reclaim: true}
	var picks []string
	for _, line := range ledger.Lines {
		if !queryAllows(c, "zone", line.Zone) || !queryAllows(c, "family", line.Family) || !queryAllows(c, "pool", string(line.Pool)) {
			continue
		}
		for _, dead := range deadIn(c, line) {
			switch reason := line.Keeps(dead); {
			case reason != "":
				bulk.Skip(dead.Name, reason)
			case len(picks) == fleet.MaxBulk:
				bulk.Skip(dead.Name, "This round is full. Reclaim again afterwards.")
			default:
				picks = append(picks, views.Pick(dead))
			}
		}
	}
	return s.renderBulk(c, http.StatusOK, bulk, picks)
}

// deadIn lists a line's dead requests. With the reserved parameter it adds reserved requests that count against the line's quota,
// unless the query covers the reserved pool too, whose own line already has them.
func deadIn(c echo.Context, line capacity.Line) []*fleet.Entry {
	if c.QueryParam("reserved") != "" && !queryAllows(c, "pool", string(fleet.ReservedPool)) {
		return line.Reclaimable().Entries
	}
	return line.Dead.Entries
}

// followReclaim keeps the dialog open on the deletes that it has just filed.
func (s *Server) followReclaim(c echo.Context, bulk views.Bulk) error {
	filed, err := s.Store.Batch(c.Request().Context(), bulk.Batch, callerOf(c).Projects)
	if err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.ReclaimDialog(views.Reclaim{Batch: bulk.Batch, Back: bulk.Back, Actions: filed}))
}

// reclaimProgress updates that dialog, and closes it once every delete has succeeded.
func (s *Server) reclaimProgress(c echo.Context) (err error) {
	reclaim := views.Reclaim{Batch: c.QueryParam("batch")}
	if reclaim.Actions, err = s.Store.Batch(c.Request().Context(), reclaim.Batch, callerOf(c).Projects); err != nil {
		return err
	}
	if reclaim.Succeeded() {
		c.Response().Header().Set("HX-Trigger", "accepted")
	}
	return s.render(c, http.StatusOK, views.ReclaimProgress(reclaim))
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
