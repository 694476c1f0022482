package handlers

import (
	"cmp"
	"errors"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

const (
	timelineEvents  = 300
	timelineActions = 30
)

func nameInPath(c echo.Context) fleet.Name {
	section, _, _ := strings.Cut(strings.TrimPrefix(c.Path(), "/"), "/")
	return fleet.Name{Project: param(c, "project"), Zone: param(c, "zone"), Collection: cmp.Or(collectionOf(section), fleet.Requests), ID: param(c, "id")}
}

// collectionOf is empty for a section that does not exist.
func collectionOf(section string) fleet.Collection {
	for _, collection := range fleet.Collections() {
		if views.Section(collection) == section {
			return collection
		}
	}
	return ""
}

func notSeen(name fleet.Name) *fleet.Error {
	return fleet.Errorf(fleet.NotFound, "tpuboard has not seen %s named %s in %s, %s.", name.Collection.OneNoun(), name.ID, name.Project, name.Zone)
}

func (s *Server) findEntry(c echo.Context, name fleet.Name) (*fleet.Entry, error) {
	entry, err := s.Store.Find(c.Request().Context(), name)
	if s.hides(c, name) || errors.Is(err, store.ErrNotFound) {
		return nil, notSeen(name)
	}
	return entry, err
}

func (s *Server) detailPage(c echo.Context) (templ.Component, error) {
	detail, err := s.detail(c, nameInPath(c))
	if err == nil && detail.Entry == nil && len(detail.Actions) == 0 {
		err = notSeen(detail.Name)
	}
	detail.Worker = c.QueryParam("worker")
	return views.DetailPage(detail), err
}

func (s *Server) detail(c echo.Context, name fleet.Name) (d views.Detail, err error) {
	ctx := c.Request().Context()
	d.Name = name
	if !callerOf(c).Sees(name.Project) {
		return d, nil
	}
	if d.Actions, err = s.Store.ActionsShown(ctx, name, timelineActions); err != nil {
		return d, err
	}
	if d.Entry, err = s.Store.FindShown(ctx, name); errors.Is(err, store.ErrNotFound) {
		err = s.addLeases(c, &d)
		return d, err
	} else if err != nil {
		return d, err
	}
	if err := s.pickIncarnation(c, &d); err != nil {
		return d, err
	}
	if name.Collection.HasWaits() && d.Entry.Standalone() && !d.Entry.Deleted() && d.Entry.State.InQueue() {
		if d.Queueing, err = s.queueOutlook(c, d.Entry); err != nil {
			return d, err
		}
	}
	if d.Withheld, err = s.withholds(c, d.Entry); err != nil {
		return d, err
	}
	if err := s.addUse(c, &d); err != nil {
		return d, err
	}
	if err := s.addSpec(c, &d); err != nil {
		return d, err
	}
	if name.Collection != fleet.Nodes && d.Entry.Standalone() {
		if d.Rule, err = s.keepAliveOf(c, d.Entry); store.IgnoreNotFound(err) != nil {
			return d, err
		}
		if d.Race, err = s.raceOfEntry(c, d.Entry); store.IgnoreNotFound(err) != nil {
			return d, err
		}
	}
	d.Buttons = s.buttons(c, d)
	if err := s.addAsks(c, &d); err != nil {
		return d, err
	}
	if d.Timeline, err = s.Store.TimelineOf(ctx, d.Entry.Resource, timelineEvents); err != nil {
		return d, err
	}
	err = s.addLeases(c, &d)
	return d, err
}

// pickIncarnation turns from the latest of a name to the one that the URL's created parameter asks for.
func (s *Server) pickIncarnation(c echo.Context, d *views.Detail) (err error) {
	created := text.ReadTime(c.QueryParam("created"))
	if created.IsZero() || created.Equal(d.Entry.CreateTime) {
		return nil
	}
	if d.Entry, err = s.Store.IncarnationShown(c.Request().Context(), d.Name, created); err != nil {
		return cmp.Or(store.IgnoreNotFound(err), error(notSeen(d.Name)))
	}
	d.Superseded = true
	return nil
}

// paneName reads PROJECT/ZONE/ID as a name in the collection, or the same after the section of another.
func paneName(collection fleet.Collection, value string) (fleet.Name, bool) {
	part := strings.Split(value, "/")
	if len(part) == 4 {
		collection, part = collectionOf(part[0]), part[1:]
	}
	if len(part) != 3 || collection == "" {
		return fleet.Name{}, false
	}
	return fleet.Name{Project: part[0], Zone: part[1], Collection: collection, ID: part[2]}, true
}
