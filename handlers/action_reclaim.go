package handlers

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// reclaim lists the ended requests that can be deleted, all ticked.
func (s *Server) reclaim(c echo.Context) error {
	choice, err := s.reclaimChoice(c)
	if err != nil {
		return err
	}
	choice.Back = localPath(c.QueryParam("back"), "/capacity")
	return s.renderDialog(c, http.StatusOK, views.ReclaimForm(choice))
}

// reclaimChoice leaves out, saying why, any that is stale, is about to be requeued, still has a node, or is not the caller's to delete.
func (s *Server) reclaimChoice(c echo.Context) (views.ReclaimChoice, error) {
	choice := views.ReclaimChoice{Batch: uuid.NewString()}
	ledger, err := s.ledger(c, askedProjects(c)...)
	if err != nil {
		return choice, err
	}
	var candidates []*fleet.Entry
	for _, line := range ledger.Lines {
		for _, ended := range endedIn(c, line) {
			if reason := line.Keeps(ended); reason != "" {
				choice.Skip(ended.Name, reason)
			} else {
				candidates = append(candidates, ended)
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b *fleet.Entry) int {
		return cmp.Or(a.StateSince.Compare(b.StateSince), a.CreateTime.Compare(b.CreateTime))
	})
	for i, ended := range candidates {
		if len(choice.Ended) == fleet.MaxBulk {
			choice.Later = len(candidates) - i
			break
		}
		_, _, err := s.Actions.Preview(c.Request().Context(), fleet.Intent{
			Verb: fleet.Delete, Target: ended.Name, CreateTime: ended.CreateTime, Promise: fleet.Unwanted, Actor: callerOf(c).Name,
		})
		switch refusal, refused := fleet.AsRefusal(err); {
		case refused:
			choice.Skip(ended.Name, refusal.Message)
		case err != nil:
			return choice, err
		default:
			choice.Ended = append(choice.Ended, ended)
		}
	}
	return choice, nil
}

// runReclaim is a bulk delete of what was ticked. A form that needs correcting comes back with its ticks.
func (s *Server) runReclaim(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	reason, fault := shortText(values.Get("reason"))
	if len(values["idle"]) == 0 {
		fault = "Tick at least one request."
	}
	if fault == "" {
		values.Set("verb", string(fleet.Delete))
		values.Set("reclaim", "on")
		return s.runBulk(c)
	}
	choice, err := s.reclaimChoice(c)
	if err != nil {
		return err
	}
	choice.Back, choice.Reason, choice.Fault, choice.Ticked = localPath(values.Get("back"), "/capacity"), reason, fault, values["idle"]
	return s.renderDialog(c, http.StatusUnprocessableEntity, views.ReclaimForm(choice))
}

// endedIn lists a line's ended requests, if the query covers it. With the reserved parameter it adds reserved requests that count
// against the line's quota, unless the query covers the reserved pool too, whose own line already has them.
func endedIn(c echo.Context, line capacity.Line) []*fleet.Entry {
	// A reservation serves all sizes of its generation.
	family := queryAllows(c, "family", line.Family) || line.Pool == fleet.ReservedPool && queryAllows(c, "family", capacity.Generation(line.Family).Name)
	if !family || !queryAllows(c, "zone", line.Zone) || !queryAllows(c, "pool", string(line.Pool)) {
		return nil
	}
	if c.QueryParam("reserved") != "" && !queryAllows(c, "pool", string(fleet.ReservedPool)) {
		return line.Reclaimable().Entries
	}
	return line.Dead.Entries
}
