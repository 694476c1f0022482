package handlers

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/store"
	"tpuboard/views"
)

const maxTemplateName = 60

func (s *Server) findTemplate(c echo.Context, key string) (*fleet.Template, error) {
	number, _ := strconv.ParseInt(key, 10, 64) // no template has the key 0
	template, err := s.Store.Template(c.Request().Context(), number)
	if errors.Is(err, store.ErrNotFound) || err == nil && !maySee(callerOf(c), template) {
		return nil, fleet.Errorf(fleet.NotFound, "There is no such template. It may have been deleted.")
	}
	return template, err
}

func maySee(who caller, template *fleet.Template) bool {
	return who.Sees(template.Fields[fleet.FieldProject]) || who.Manages(template)
}

func (s *Server) templates(c echo.Context) ([]*fleet.Template, error) {
	all, err := s.Store.Templates(c.Request().Context())
	return slices.DeleteFunc(all, func(template *fleet.Template) bool { return !maySee(callerOf(c), template) }), err
}

func (s *Server) templatesPage(c echo.Context) error {
	templates, err := s.templates(c)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.TemplatesPage(templates))
}

// postedTemplate separates the fields to save from the template's name and the form's hidden fields.
func (s *Server) postedTemplate(c echo.Context) (draft form.Draft, name string, err error) {
	values, err := postedForm(c)
	name = strings.Join(strings.Fields(values.Get("template_name")), " ")
	draft = form.Draft(postedDraft(c, values).Fields).WithoutUnsent()
	draft.PinTimes(s.clockOf(draft).Zone)
	for _, field := range []fleet.Field{"template_name", "key", "timezone"} {
		delete(draft, field)
	}
	return draft, name, err
}

func (s *Server) nameTemplate(c echo.Context) error {
	draft, _, err := s.postedTemplate(c)
	if err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.TemplateForm(draft, "", ""))
}

func (s *Server) saveTemplate(c echo.Context) error {
	draft, name, err := s.postedTemplate(c)
	if err != nil {
		return err
	}
	template := &fleet.Template{Name: name, Author: callerOf(c).Name, Fields: draft}
	if length := utf8.RuneCountInString(name); length == 0 || length > maxTemplateName {
		err = fleet.Errorf(fleet.Invalid, "Give it a name of up to %d characters.", maxTemplateName)
	} else {
		err = s.Store.AddTemplate(c.Request().Context(), template)
	}
	if err != nil {
		_, failure := s.explain(c, err)
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.TemplateForm(draft, name, failure.Message))
	}
	return goTo(c, views.TemplateURL(template))
}

func (s *Server) deleteTemplate(c echo.Context) error {
	template, err := s.findTemplate(c, param(c, "key"))
	if err != nil {
		return err
	}
	if !callerOf(c).Manages(template) {
		return s.refuse(c, "", "Delete the template "+template.Name, fleet.Errorf(fleet.Permission, "Only %s or an admin can delete it.", template.Author))
	}
	if err := s.Store.DeleteTemplate(c.Request().Context(), template.Key); err != nil {
		return err
	}
	return goTo(c, "/templates")
}
