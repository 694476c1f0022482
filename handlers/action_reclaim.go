package handlers

import (
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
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
			switch {
			case line.Stale:
				bulk.Skip(dead.Name, "Its zone is stale, so what it is doing now is not known.")
			case dead.KeptAlive:
				bulk.Skip(dead.Name, "It is kept alive, so it is about to be requeued.")
			case dead.HoldsHardware():
				bulk.Skip(dead.Name, fleet.StillHasNodes(len(dead.WorkingNodes())).Message)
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
