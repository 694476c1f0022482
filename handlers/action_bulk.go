package handlers

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/views"
)

func postedBulk(c echo.Context) (views.Bulk, url.Values, error) {
	values, err := postedForm(c)
	bulk := views.Bulk{
		Verb: fleet.Verb(values.Get("verb")), Batch: values.Get("batch"), Back: localPath(values.Get("back"), "/"),
		Force: values.Get("force") != "", Typed: values.Get("confirm"), Reclaim: values.Get("reclaim") != "",
	}
	if err == nil && !slices.Contains(fleet.BulkVerbs(), bulk.Verb) && !slices.Contains(views.Changes(), views.Change(bulk.Verb)) {
		err = fleet.Errorf(fleet.Invalid, "A bulk action is one of %v or %v.", fleet.BulkVerbs(), views.Changes())
	}
	return bulk, values, err
}

func (s *Server) previewBulk(c echo.Context) error {
	bulk, values, err := postedBulk(c)
	if err != nil {
		return err
	}
	picks := values["pick"]
	if values.Get("all") != "" {
		list, _ := url.Parse(bulk.Back) // localPath has parsed it once
		_, matching, err := s.table(c, query.Fleet, list.Query())
		if err != nil {
			return err
		}
		ticked := map[string]bool{} // some may lie outside the filter
		for _, pick := range picks {
			ticked[pick] = true
		}
		for _, entry := range matching {
			if pick := views.Pick(entry); !ticked[pick] && !entry.IsRaceRow() {
				picks = append(picks, pick)
			}
		}
	}
	if changer := s.changerFor(c, values.Get("verb")); changer != nil {
		return s.previewChange(c, changer, values, picks)
	}
	bulk.Batch = uuid.NewString()
	return s.renderBulk(c, http.StatusOK, bulk, picks)
}

func (s *Server) renderBulk(c echo.Context, status int, bulk views.Bulk, picks []string) error {
	if len(picks) > fleet.MaxBulk {
		return fleet.TooManyForBulk(len(picks))
	}
	for _, pick := range picks {
		name, seen, err := parsePick(pick)
		if err != nil {
			return err
		}
		entry, gaps, err := s.Actions.Preview(c.Request().Context(), fleet.Intent{
			Verb: bulk.Verb, Target: name, CreateTime: seen, Force: bulk.Verb == fleet.Delete && !bulk.Reclaim, Promise: promiseOf(bulk), Actor: callerOf(c).Name,
		})
		for _, gap := range gaps {
			bulk.NoteGap(name, gap)
		}
		switch refusal, refused := fleet.AsRefusal(err); {
		case refused:
			bulk.Skip(name, refusal.Message)
		case err != nil:
			return err
		case entry.HoldsHardware():
			bulk.Running = append(bulk.Running, entry)
		default:
			bulk.Idle = append(bulk.Idle, entry)
		}
	}
	if err := s.recordDeadEnd(c, bulk); err != nil {
		return err
	}
	bulk.Phrase = bulkPhrase(bulk.Verb, len(bulk.Running))
	return s.renderDialog(c, status, views.BulkForm(bulk))
}

func promiseOf(bulk views.Bulk) fleet.Promise {
	if bulk.Reclaim {
		return fleet.Unwanted
	}
	return ""
}

// runBulk acts on the incarnations that the preview listed, and forces only those that it showed as running.
func (s *Server) runBulk(c echo.Context) error {
	bulk, values, err := postedBulk(c)
	if err != nil {
		return err
	}
	if uuid.Validate(bulk.Batch) != nil {
		return fleet.Errorf(fleet.Invalid, "A bulk action starts from its preview. Select the requests again.")
	}
	if changer := s.changerFor(c, values.Get("verb")); changer != nil {
		return s.runChange(c, changer, values)
	}
	idle, running, skipped := values["idle"], values["running"], values["skipped"]
	typed := text.Keyword(bulk.Typed) == text.Keyword(bulkPhrase(bulk.Verb, len(running)))
	switch unforced := bulk.Verb == fleet.Delete && !bulk.Force; {
	case len(running) == 0:
	case unforced && (len(idle) == 0 || bulk.Typed != ""):
		bulk.Fault = "Those that are running are deleted only with force. Tick it, or leave them out."
	case unforced:
		running, skipped = nil, slices.Concat(skipped, running)
	case !typed:
		bulk.Fault = "Type the words above, as this ends running work."
	}
	var tooLong string
	bulk.Reason, tooLong = shortText(values.Get("reason"))
	if tooLong != "" {
		bulk.Fault = tooLong
	}
	if bulk.Fault != "" {
		if err := s.skipAgain(c, &bulk, values["skipped"]); err != nil {
			return err
		}
		return s.renderBulk(c, http.StatusUnprocessableEntity, bulk, slices.Concat(idle, values["running"]))
	}
	var intents []fleet.Intent
	for i, pick := range slices.Concat(idle, running) {
		intent := fleet.Intent{Verb: bulk.Verb, Force: bulk.Verb == fleet.Delete && i >= len(idle), Promise: promiseOf(bulk), Actor: callerOf(c).Name, Reason: bulk.Reason}
		if intent.Target, intent.CreateTime, err = parsePick(pick); err != nil {
			return err
		}
		intents = append(intents, intent)
	}
	if err := s.recordSkipped(c, bulk, skipped); err != nil {
		return err
	}
	if err := s.Actions.SubmitBatch(c.Request().Context(), bulk.Batch, intents); err != nil {
		return err
	}
	if bulk.Reclaim && inDialog(c) {
		return s.followReclaim(c, bulk)
	}
	return goTo(c, views.BatchURL(bulk.Batch))
}

func (s *Server) batchPage(c echo.Context, batch string) (templ.Component, error) {
	found, err := s.Store.Batch(c.Request().Context(), batch, callerOf(c).Projects)
	page := views.Activity{Batch: true}
	for _, action := range found {
		page.Lines = append(page.Lines, fleet.Activity{Action: action})
	}
	return views.ActivityPage(page), err
}

// parsePick reads what views.Pick wrote.
func parsePick(typed string) (fleet.Name, time.Time, error) {
	path, created, _ := strings.Cut(typed, " ")
	name, err := fleet.ParseName(path)
	return name, text.ReadTime(created), err
}

// bulkPhrase is typed once in place of every id. It includes the count, so that people notice how many are running.
func bulkPhrase(verb fleet.Verb, running int) string {
	return fmt.Sprintf("%s %d running", verb, running)
}
