package handlers

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/views"
)

const settingsPath = "/settings"

// settingsPage checks the role itself, as its stream must too.
func (s *Server) settingsPage(c echo.Context) (templ.Component, error) {
	who := callerOf(c)
	if !who.Is(access.Admin) {
		return nil, fleet.Errorf(fleet.Permission, "That takes the admin role, which %s does not have. Ask %s.", who.Name, s.Store.Policy().WhomToAsk())
	}
	projects := who.Where(access.Admin)
	page := views.Settings{Config: s.configStatus(who.Person), Sources: s.sourceGrid(projects), Sections: projectSections(s.Store.Policy(), projects, who.Unlimited)}
	if who.Unlimited {
		page.Sections = append(page.Sections, serverSections(s.Store.Policy())...)
		page.DatabaseBytes = s.Store.Size()
	}
	return views.SettingsPage(page), nil
}

// configStatus is as much of it as the person may know. A fault can name any project or person.
func (s *Server) configStatus(person access.Person) config.Status {
	switch {
	case s.Config == nil:
		return config.Status{}
	case person.Unlimited:
		return s.Config.Status()
	case person.Is(access.Admin):
		return s.Config.Status().Within(person.Where(access.Admin))
	}
	return config.Status{}
}
