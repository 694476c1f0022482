package handlers

import (
	"cmp"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/views"
)

const timelineAsks = 10

// askLine takes the hardware's entry, or nil if that is gone.
func (s *Server) askLine(c echo.Context, ask *fleet.Ask, e *fleet.Entry) views.AskLine {
	line := views.AskLine{Ask: ask}
	if e == nil || e.Key != ask.Resource || e.Deleted() {
		return line
	}
	line.Entry, line.Answerable = e, ask.IsOpen() && callerOf(c).CheckAccess(e) == nil
	if line.Answerable {
		line.ReleaseRefusal = s.refusal(c, e, fleet.Delete)
	}
	return line
}

// askLists sorts the asks that the caller can see by what they mean to the caller.
func (s *Server) askLists(c echo.Context, snapshot *query.Snapshot) (lists views.AskLists) {
	who := callerOf(c).Name
	var forAdmins, forOwners, waiting []views.AskLine
	for _, ask := range snapshot.Asks(s.Store.Now()) {
		switch line := s.askLine(c, ask, snapshot.Find(ask.Target)); {
		case line.Answerable && line.Entry.OwnedBy == who:
			lists.ToAnswer = append(lists.ToAnswer, line)
		case line.Answerable && ask.Owner == "":
			forAdmins = append(forAdmins, line)
		case ask.Follows(who) && ask.IsOpen():
			waiting = append(waiting, line)
		case line.Answerable:
			forOwners = append(forOwners, line)
		case ask.Follows(who):
			lists.Own = append(lists.Own, line)
		default:
			lists.Others = append(lists.Others, line)
		}
	}
	slices.Reverse(lists.Own)
	slices.Reverse(lists.Others)
	lists.ToAnswer, lists.Own = slices.Concat(lists.ToAnswer, forAdmins, forOwners), append(lists.Own, waiting...)
	return lists
}

func (s *Server) asksPage(c echo.Context) (templ.Component, error) {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return nil, err
	}
	return views.AsksPage(s.askLists(c, snapshot)), nil
}

// addAsks gives the details their history of asks, the current one, and the button.
func (s *Server) addAsks(c echo.Context, d *views.Detail) (err error) {
	who, whole := callerOf(c), cmp.Or(d.Entry.Parent, d.Entry)
	if d.Asks, err = s.Store.AsksShown(c.Request().Context(), whole.Resource, timelineAsks); err != nil {
		return err
	}
	current := slices.IndexFunc(d.Asks, func(a *fleet.Ask) bool { return a.Resource == whole.Key })
	if current >= 0 && d.Asks[current].Shown(s.Store.Now()) && d.Asks[current].Status != fleet.AskWithdrawn {
		d.Ask = new(s.askLine(c, d.Asks[current], whole))
	}
	if !whole.CanBeAskedFor() || whole.OwnedBy == who.Name || who.CheckRole(access.Researcher, whole.Name.Project) != nil {
		return nil
	}
	d.Buttons.Ask = &views.AskButton{First: whole.Use.Idle(s.Store.Now())}
	d.Buttons.Ask.Refusal, err = s.askRefusal(c, whole)
	return err
}
