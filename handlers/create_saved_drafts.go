package handlers

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/store"
	"tpuboard/views"
)

func newDraft(c echo.Context) *fleet.SavedDraft {
	return &fleet.SavedDraft{DraftVersion: fleet.DraftVersion{ID: uuid.NewString()}, Author: callerOf(c).Name}
}

// postedDraft separates what was typed from the hidden fields that say where to save it.
func postedDraft(c echo.Context, values url.Values) *fleet.SavedDraft {
	version := func(name string) fleet.DraftVersion {
		revision, _ := strconv.ParseInt(values.Get(name+"_revision"), 10, 32) // none is the first revision
		if uuid.Validate(values.Get(name)) != nil {
			return fleet.DraftVersion{}
		}
		return fleet.DraftVersion{ID: values.Get(name), Revision: revision}
	}
	saved := newDraft(c)
	if own := version("draft_self"); own.ID != "" {
		saved.DraftVersion = own
	}
	saved.Parent, saved.Notes, saved.Fields = version("draft_parent"), values["draft_note"], form.Posted(values)
	for field := range saved.Fields {
		if strings.HasPrefix(string(field), "draft_") {
			delete(saved.Fields, field)
		}
	}
	return saved
}

// saveDraft is called by the page's script as the person types.
func (s *Server) saveDraft(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	if err := s.Store.SaveDraft(c.Request().Context(), postedDraft(c, values)); err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// keepDraft only logs a failure, as an error page would lose the very form that could not be saved.
func (s *Server) keepDraft(c echo.Context, saved *fleet.SavedDraft) (kept bool) {
	err := s.Store.SaveDraft(c.Request().Context(), saved)
	if err != nil {
		s.Log.Error("cannot save a draft", "error", err)
	}
	return err == nil
}

// finishDraft discards a draft whose request has been made. Saving it first ties it to the draft that it was opened from.
func (s *Server) finishDraft(c echo.Context, saved *fleet.SavedDraft, requested fleet.Name) {
	ctx := c.Request().Context()
	if err := errors.Join(s.Store.SaveDraft(ctx, saved), s.Store.FinishDraft(ctx, saved.Author, saved.ID, requested)); err != nil {
		s.Log.Error("cannot discard a draft", "error", err)
	}
}

func (s *Server) discardDraft(c echo.Context) error {
	if err := s.Store.DiscardDraft(c.Request().Context(), callerOf(c).Name, param(c, "id")); err != nil {
		return err
	}
	if isHTMX(c) {
		return c.HTML(http.StatusOK, "")
	}
	return goTo(c, "/new")
}

func (s *Server) reopenDraft(c echo.Context, id string) error {
	stored, err := s.Store.Draft(c.Request().Context(), callerOf(c).Name, id)
	if store.IgnoreNotFound(err) != nil {
		return err
	}
	if err != nil {
		return s.offerInPlaceOf(c, id)
	}
	if stored.IsForGetChips() {
		return goTo(c, "/get?draft="+url.QueryEscape(stored.ID))
	}
	if stored.IsPaste() {
		return s.listPasted(c, s.readPaste(c, stored.Pasted), views.Saving{Draft: stored})
	}
	saved := newDraft(c)
	saved.Parent, saved.Notes, saved.Pasted = stored.DraftVersion, stored.Notes, stored.Pasted
	// A clone can hold someone else's secrets, which must not outlast the role that showed them.
	var notes fleet.Problems
	project := form.Draft(stored.Fields).Target().Project
	if slices.Contains(s.Store.Scope().Projects, project) && callerOf(c).CheckRole(access.Researcher, project) != nil {
		delete(stored.Fields, fleet.FieldMetadata)
		delete(stored.Fields, fleet.FieldStartup)
		notes.Addf(fleet.FieldMetadata, "You can no longer create in %s, so this draft's metadata and startup script are withheld.", project)
		saved.Notes = append(saved.Notes, messages(notes)...)
	}
	return s.offerDraft(c, stored.Fields, notes, views.Saving{Draft: saved})
}

// offerInPlaceOf shows a blank form for a draft that is gone, which is where Back leads after a create.
func (s *Server) offerInPlaceOf(c echo.Context, id string) error {
	requested, err := s.Store.RequestedByDraft(c.Request().Context(), callerOf(c).Name, id)
	if store.IgnoreNotFound(err) != nil {
		return err
	}
	saving := views.Saving{Draft: newDraft(c), Gone: true}
	saving.Requested, _ = fleet.ParseName(requested) // there is none unless it was sent
	return s.offerDraft(c, form.Blank(callerOf(c).Where(access.Researcher)[0]), nil, saving)
}

// otherDrafts leaves out the one that the page shows.
func (s *Server) otherDrafts(c echo.Context, shown *fleet.SavedDraft) ([]*fleet.SavedDraft, error) {
	drafts, err := s.Store.Drafts(c.Request().Context(), callerOf(c).Name)
	return slices.DeleteFunc(drafts, func(d *fleet.SavedDraft) bool { return d.ID == shown.ID || d.ID == shown.Parent.ID }), err
}

func messages(notes fleet.Problems) []string {
	all := make([]string, len(notes))
	for i, note := range notes {
		all[i] = note.Message
	}
	return all
}
