package handlers

import (
	"net/http"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

func (s *Server) question(c echo.Context) (views.Confirm, error) {
	name, verb := nameInPath(c), fleet.Verb(param(c, "verb"))
	if verb.FirstStep() == "" || verb == fleet.Create {
		return views.Confirm{}, echo.ErrNotFound
	}
	entry, err := s.Store.Find(c.Request().Context(), name)
	if err == nil && entry == nil {
		err = notSeen(name)
	}
	return views.Confirm{Verb: verb, Entry: entry, Back: localPath(c.FormValue("back"), views.Path(name))}, err
}

func (s *Server) confirmForm(c echo.Context) error {
	question, err := s.question(c)
	if err != nil {
		return err
	}
	question.Key, question.Refusal = uuid.NewString(), question.Entry.Refusal(question.Verb, true)
	if s.Actions.ReadOnly() {
		question.Refusal = fleet.ReadOnlyRefusal()
	}
	return s.renderDialog(c, http.StatusOK, views.ConfirmForm(question))
}

func (s *Server) confirm(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	question, err := s.question(c)
	if err != nil {
		return err
	}
	entry, seen := question.Entry, fleet.ReadTime(values.Get("create_time"))
	if !values.Has("create_time") {
		return fleet.Errorf(fleet.Invalid, "The form does not say which %s it was made for. Open it again.", entry.Name.ID)
	}
	question.Key, question.Typed, question.Force = values.Get("key"), values.Get("confirm"), values.Get("force") != ""
	if !seen.Equal(entry.CreateTime) {
		question.Refusal = fleet.Replaced(entry.Name)
		return s.renderDialog(c, http.StatusConflict, views.ConfirmForm(question))
	}
	// These go by the state now, as hardware may have been granted while the dialog stood open.
	if question.NeedsTypedID() && strings.TrimSpace(question.Typed) != entry.Name.ID {
		question.TypedFault = "Type its id exactly, as it holds hardware."
	}
	if question.Verb == fleet.Delete && entry.State == fleet.Active && !question.Force {
		question.ForceFault = "It is running, so Google deletes it only with force."
	}
	if question.TypedFault+question.ForceFault != "" {
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.ConfirmForm(question))
	}
	_, err = s.Actions.Submit(c.Request().Context(), fleet.Intent{
		Verb: question.Verb, Target: entry.Name, CreateTime: seen, Force: question.Force, Actor: viewerOf(c).name, IdempotencyKey: question.Key,
	})
	if refusal, refused := refusalOf(err); refused {
		question.Refusal = refusal
		return s.renderDialog(c, statusOf(refusal.Kind), views.ConfirmForm(question))
	} else if err != nil {
		return err
	}
	return closeDialog(c, question.Back)
}
