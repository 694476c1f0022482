package handlers

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
)

const editing = "Change the owner, note or protection"

// attempts says in words what each route that changes something is for.
var attempts = map[string]string{
	requestPath + "/edit":         editing,
	nodePath + "/edit":            editing,
	groupPath + "/edit":           editing,
	instancePath + "/edit":        editing,
	groupPath + "/keep-alive":     "Turn on auto-requeue",
	instancePath + "/keep-alive":  "Turn on auto-requeue",
	requestPath + "/keep-alive":   "Turn on auto-requeue",
	"/api/v1/keep-alives":         "Turn on auto-requeue",
	requestPath + "/lease":        settingLease,
	nodePath + "/lease":           settingLease,
	groupPath + "/lease":          settingLease,
	instancePath + "/lease":       settingLease,
	"/api/v1/leases":              settingLease,
	"/api/v1/leases/:id":          "Stop a rule",
	"/api/v1/races":               "Start a race",
	"/api/v1/keep-alives/:id":     "Stop a rule",
	"/api/v1/races/:id":           "Stop a rule",
	"/autopilot/rules/:id/stop":   "Stop a rule",
	racePath + "/cancel":          "Stop a rule",
	"/autopilot/rules/:id/arm":    "Let a janitor delete",
	"/autopilot/rules/:id/extend": extendingLease,
	"/reclaim":                    "Reclaim quota",
	"/autopilot/janitor":          "Set a janitor",
	"/autopilot/pause":            "Pause or resume the autopilot",
	"/autopilot/test":             "Test the webhooks",
	"/activity/:id/abandon":       "Abandon an action",
	"/api/v1/actions/:id/abandon": "Abandon an action",
	"/account/displays":           "Make a display link",
	requestPath + "/ask":          asking,
	nodePath + "/ask":             asking,
	groupPath + "/ask":            asking,
	instancePath + "/ask":         asking,
	"/api/v1/asks":                asking,
	"/asks/:id/keep":              answering,
	"/api/v1/asks/:id/answer":     answering,
	"/asks/:id/withdraw":          withdrawing,
	"/api/v1/asks/:id":            withdrawing,
	"/acknowledge":                "Acknowledge",
	"/get":                        "Get chips",
	"/new":                        "Create",
	"/new/drafts/:id/delete":      "Discard a draft",
	"/new/paste":                  "Paste a command",
	"/api/v1/import":              "Paste a command",
	"/templates":                  "Save a template",
	"/templates/new":              "Save a template",
	"/templates/:key/delete":      "Delete a template",
	"/bulk":                       "Start a bulk action",
	"/bulk/run":                   "Start a bulk action",
}

// automatic are the posts that a page sends by itself, again and again. They are nobody's attempt.
var automatic = []string{"/new/drafts", "/new/preview", "/get/preview", "/bulk/selection", "/recap/look"}

func isAttempt(c echo.Context) bool {
	return c.Request().Method != http.MethodGet && !slices.Contains(automatic, c.Path())
}

func attempted(c echo.Context) string {
	return cmp.Or(attempts[c.Path()], fleet.Verb(param(c, "verb")).Label(), "Send a form to "+c.Request().URL.Path)
}

// refuseAttempt is refuse for a request that never reached its handler, so that what it was about is not known yet.
func (s *Server) refuseAttempt(c echo.Context, refusal *fleet.Error) error {
	if !isAttempt(c) {
		return refusal
	}
	return s.refuse(c, s.attemptedOn(c), attempted(c), refusal)
}

// attemptedOn finds a request's subject in its path or its body. It is empty if there is none that this server watches.
func (s *Server) attemptedOn(c echo.Context) string {
	ctx, id := c.Request().Context(), param(c, "id")
	if name := nameInPath(c); name.Project != "" {
		return s.watchedSubject(name)
	}
	if id == "" {
		return s.watchedSubject(namedInBody(c))
	}
	if rule, err := s.Store.Rule(ctx, id); err == nil {
		return rule.Subject()
	}
	if ask, err := s.Store.Ask(ctx, id); err == nil {
		return ask.Target.String()
	}
	if action, err := s.Store.Action(ctx, id); err == nil {
		return action.Target.String()
	}
	return ""
}

// namedInBody returns as much of a name as the body gives.
func namedInBody(c echo.Context) fleet.Name {
	var body struct{ Target, Project, Zone, ID string }
	if isAPI(c) {
		_ = json.NewDecoder(c.Request().Body).Decode(&body) // a body that cannot be read names nothing
	} else if values, err := postedForm(c); err == nil {
		body.Target, body.Project, body.Zone, body.ID = values.Get("subject"), values.Get("project"), values.Get("zone"), values.Get("id")
	}
	if name, err := fleet.ParseName(body.Target); err == nil {
		return name
	}
	clean := func(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }
	return fleet.Name{Project: clean(body.Project), Zone: clean(body.Zone), Collection: fleet.Requests, ID: strings.TrimSpace(body.ID)}
}

// watchedSubject is the name, or else its project, or else empty. A line about anything else would be shown to nobody.
func (s *Server) watchedSubject(name fleet.Name) string {
	switch scope := s.Store.Scope(); {
	case fleet.ValidZone(name.Zone) && fleet.ValidID(name.ID) && scope.Covers(name.Project, name.Zone):
		return name.String()
	case slices.Contains(scope.Projects, name.Project):
		return fleet.Location(name.Project, fleet.AllZones)
	}
	return ""
}

// hides reports whether the caller cannot see the name's project, and if so records an attempt to change something there.
// They are told only that there is no such thing, and the line is shown only to those who see the project.
func (s *Server) hides(c echo.Context, name fleet.Name) bool {
	who := callerOf(c)
	if who.Sees(name.Project) {
		return false
	}
	if subject := s.watchedSubject(name); subject != "" {
		_ = s.refuse(c, subject, attempted(c), who.NoRoleIn(name.Project))
	}
	return true
}
