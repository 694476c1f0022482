package handlers

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/gcloud"
	"tpuboard/internal/tpuspec"
	"tpuboard/views"
)

// addressed finds the incarnation that a URL names.
func (s *Server) addressed(c echo.Context) (d views.Detail, err error) {
	d.Name = nameInPath(c)
	if d.Entry, err = s.findEntry(c, d.Name); err != nil {
		return d, err
	}
	err = s.pickIncarnation(c, &d)
	return d, err
}

func (s *Server) problemsPage(c echo.Context) (templ.Component, error) {
	d, err := s.addressed(c)
	return views.ProblemsPage(d), err
}

// partPage serves a heavy part of the details. A link leads to it, and static/parts.js puts it in place.
func (s *Server) partPage(c echo.Context) error {
	d, err := s.addressed(c)
	if err != nil {
		return err
	}
	if d.Withheld, err = s.withholds(c, d.Entry); err != nil {
		return err
	}
	part := views.Part{Detail: d, Kind: views.PartKind(param(c, "part"))}
	switch {
	case part.Kind == views.RawPart:
		part.Document, err = s.document(c, d)
	case part.Kind == views.MetadataPart:
		part.Spec, _, err = s.readSpec(c, d)
	case part.Kind == views.CommandPart && views.CanCopy(d.Entry):
		part.Command, err = s.command(c, d)
	case part.Kind == views.EarlierPart:
		err = s.addHistory(c, &part.Detail)
	case part.Kind == views.ScriptsPart:
		err = s.addScripts(c, &part)
	case part.Kind == views.WorkerScriptPart:
		err = s.addWorkerScript(c, &part)
	case part.Kind == views.ScriptLinesPart && d.Name.HasWorkers():
		err = s.addScriptLines(c, &part)
	case part.Kind == views.WorkersPart && d.Name.Collection != fleet.Requests:
	case part.Kind == views.AddressesPart, part.Kind == views.SSHConfigPart:
	default:
		err = echo.ErrNotFound
	}
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.PartPage(part))
}

func (s *Server) addHistory(c echo.Context, d *views.Detail) (err error) {
	if d.Actions, err = s.Store.ActionsShown(c.Request().Context(), d.Name, timelineActions); err != nil {
		return err
	}
	if err := s.addAsks(c, d); err != nil {
		return err
	}
	d.Timeline, err = s.Store.TimelineOf(c.Request().Context(), d.Entry.Resource, timelineEvents)
	return err
}

// document removes withheld metadata values here, so that no view can show them by mistake.
func (s *Server) document(c echo.Context, d views.Detail) ([]byte, error) {
	document, err := s.Store.Document(c.Request().Context(), d.Entry.Resource)
	switch {
	case d.Withheld && d.Entry.InCompute():
		document = computespec.WithholdDocument(document)
	case d.Withheld:
		document = tpuspec.WithholdDocument(document)
	}
	return document, err
}

// fullestSpec is the most complete spec seen of a request.
func (s *Server) fullestSpec(c echo.Context, request *fleet.Entry) (fleet.Copy, *tpuspec.Spec, error) {
	copied, err := s.Actions.Copy(c.Request().Context(), request.Resource)
	if err != nil {
		return copied, nil, err
	}
	spec, err := tpuspec.Read(copied.Spec)
	return copied, spec, err
}

// command is the gcloud command that would create a request again.
func (s *Server) command(c echo.Context, d views.Detail) (string, error) {
	if d.Name.Source() == fleet.ComputeSource {
		return s.computeCommands(c, d)
	}
	copied, spec, err := s.fullestSpec(c, d.Entry)
	if err != nil {
		return "", err
	}
	command, _ := gcloud.Command(d.Name, spec, d.Withheld)
	for _, gap := range copied.Gaps {
		command = "# " + gap + "\n" + command
	}
	if d.Entry.Tier == fleet.UnknownTier && !copied.Sent {
		command = "# The original's tier is not known. As written, this asks for on-demand hardware.\n" + command
	}
	return command, nil
}
