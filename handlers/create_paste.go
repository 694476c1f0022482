package handlers

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/gcloud"
	"tpuboard/internal/tpuspec"
	"tpuboard/views"
)

func (s *Server) readPaste(c echo.Context, text string) gcloud.Result {
	opts := gcloud.Options{Now: s.Store.Now()}
	if projects := callerOf(c).Where(access.Researcher); len(projects) == 1 {
		opts.Project = projects[0]
	}
	return gcloud.Read(text, opts)
}

func (s *Server) paste(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	text := strings.ReplaceAll(values.Get("text"), "\r\n", "\n")
	if len(text) > gcloud.MaxPaste {
		return &http.MaxBytesError{Limit: gcloud.MaxPaste}
	}
	result, saved := s.readPaste(c, text), newDraft(c)
	saved.Pasted, saved.Fields = text, form.Draft{}
	if !values.Has("draft") {
		saved.Parent = postedDraft(c, values).Parent // the list that this paste corrects, if any
	}
	chosen, err := strconv.Atoi(values.Get("draft"))
	mustChoose := err != nil && len(result.Requests) != 1
	outOfRange := chosen < 0 || chosen >= len(result.Requests)
	if mustChoose || outOfRange {
		return s.listPasted(c, result, views.Saving{Draft: saved, Stored: text != "" && s.keepDraft(c, saved)})
	}
	request := result.Requests[chosen]
	draft, lost := form.Fill(request.Target, request.Spec, tpuspec.V2Alpha1)
	notes := slices.Concat(result.Problems, request.Problems, lost)
	// The part that was not understood may have set the tier, and defaulting to on demand would cost the most.
	if notes.Of("")+notes.Of(fleet.FieldTier) != "" && draft[fleet.FieldTier] == string(fleet.OnDemand) {
		delete(draft, fleet.FieldTier)
		notes.Addf(fleet.FieldTier, "Part of the paste was not understood, so choose the tier yourself.")
	}
	saved.Fields, saved.Notes = draft, messages(notes)
	return s.offerDraft(c, draft, notes, views.Saving{Draft: saved})
}

func (s *Server) listPasted(c echo.Context, result gcloud.Result, saving views.Saving) error {
	requests := make([]views.PastedRequest, len(result.Requests))
	for i, request := range result.Requests {
		requests[i] = views.PastedRequest(request)
	}
	return s.render(c, http.StatusOK, views.PastePage(saving, requests, result.Problems))
}

type importJSON struct {
	Requests []importedJSON `json:"requests"`
	Problems []problemJSON  `json:"problems"`
}

type importedJSON struct {
	Target string        `json:"target"`
	Spec   *tpuspec.Spec `json:"spec"`
}

type problemJSON struct {
	Message string      `json:"message"`
	Field   fleet.Field `json:"field,omitempty"`
	Request *int        `json:"request,omitempty"`
}

func (s *Server) apiImport(c echo.Context) error {
	if c.Request().ContentLength > gcloud.MaxPaste {
		return &http.MaxBytesError{Limit: gcloud.MaxPaste}
	}
	text, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, gcloud.MaxPaste))
	if err != nil {
		return err
	}
	result, reply := s.readPaste(c, string(text)), importJSON{Requests: []importedJSON{}, Problems: []problemJSON{}}
	for _, problem := range result.Problems {
		reply.Problems = append(reply.Problems, problemJSON{Message: problem.Message})
	}
	for i, request := range result.Requests {
		reply.Requests = append(reply.Requests, importedJSON{request.Target.String(), request.Spec})
		for _, problem := range request.Problems {
			reply.Problems = append(reply.Problems, problemJSON{problem.Message, problem.Field, &i})
		}
	}
	return c.JSON(http.StatusOK, reply)
}
