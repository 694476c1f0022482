package handlers

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

type newRaceJSON struct {
	Project, QueuedResourceID, Deadline string
	Zones                               []string
	Spec                                json.RawMessage
	Entrants                            []newEntrantJSON
	KeepAlive, Again                    bool
	// The terms of Again.
	Until, Grace    string
	PerHour, PerDay json.Number
}

type newEntrantJSON struct {
	Target, After, CreateTime string
	Spec                      json.RawMessage
	Reclaim                   []struct{ Target, CreateTime string }
}

func (s *Server) apiRace(c echo.Context) (*fleet.Rule, error) {
	body, err := decodeBody[newRaceJSON](c)
	if err != nil {
		return nil, err
	}
	var deadline time.Time
	if strings.TrimSpace(body.Deadline) != "" {
		if deadline, err = s.clockOf(nil).Future(body.Deadline); err != nil {
			return nil, err
		}
	}
	read := body.byZones
	if body.Entrants != nil {
		read = body.byEntrants
	}
	race, err := read(deadline, s.Store.Now())
	if err != nil {
		return nil, err
	}
	race.KeepWinner = body.KeepAlive
	if race.Again, err = s.readAgain(body); err != nil {
		return nil, err
	}
	return s.startRace(c, race, strings.TrimSpace(c.Request().Header.Get("Idempotency-Key")))
}

func (body newRaceJSON) byZones(deadline, now time.Time) (fleet.Race, error) {
	if len(body.Spec) == 0 {
		return fleet.Race{}, fleet.Errorf(fleet.Invalid, "A race needs entrants, or else a spec and zones.")
	}
	spec, err := tpuspec.Parse(body.Spec)
	if err != nil {
		return fleet.Race{}, err
	}
	return tpuspec.NewRace(strings.ToLower(strings.TrimSpace(body.Project)), strings.TrimSpace(body.QueuedResourceID), body.Zones, spec, deadline, now), nil
}

func (body newRaceJSON) byEntrants(deadline, now time.Time) (fleet.Race, error) {
	race := fleet.Race{RequestID: strings.TrimSpace(body.QueuedResourceID), Deadline: cmp.Or(deadline, now.Add(fleet.DefaultRaceDeadline).Truncate(time.Second))}
	switch count := len(body.Entrants); {
	case len(body.Zones) > 0, hasValue(body.Spec):
		return race, fleet.Errorf(fleet.Invalid, "Give entrants, each with its own spec, or else a spec and zones, and not both.")
	case count == 0, count > fleet.MaxRaceOptions:
		return race, fleet.Errorf(fleet.Invalid, "A race takes from 1 to %d entrants, and this has %d.", fleet.MaxRaceOptions, count)
	}
	for i, entrant := range body.Entrants {
		option, err := entrant.option()
		if err != nil {
			return race, fleet.Errorf(fleet.Invalid, "In entrants[%d]: %s", i, err)
		}
		race.Options, race.RequestID = append(race.Options, option), cmp.Or(race.RequestID, option.Target.ID)
	}
	return race, nil
}

func hasValue(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

func (entrant newEntrantJSON) option() (option fleet.RaceOption, err error) {
	read, err := intentJSON{Target: entrant.Target, CreateTime: entrant.CreateTime, Spec: entrant.Spec}.intent()
	if err != nil {
		return option, err
	}
	option = fleet.RaceOption{Target: read.Target, Spec: read.Spec, CreateTime: read.CreateTime, Adopted: read.Spec == nil}
	if strings.TrimSpace(entrant.After) != "" {
		if option.After, err = text.ParseDuration(entrant.After); err != nil {
			return option, err
		}
	}
	for _, ended := range entrant.Reclaim {
		seen, err := intentJSON{Target: ended.Target, CreateTime: ended.CreateTime}.intent()
		if err != nil {
			return option, err
		}
		if seen.CreateTime.IsZero() {
			return option, fleet.Errorf(fleet.Invalid, "To reclaim %s, give its createTime too.", seen.Target.ID)
		}
		option.Reclaim = append(option.Reclaim, fleet.Incarnation{Name: seen.Target, CreateTime: seen.CreateTime})
	}
	return option, nil
}

func (s *Server) readAgain(body newRaceJSON) (fleet.Again, error) {
	if !body.Again {
		if body.Until+body.Grace+body.PerHour.String()+body.PerDay.String() != "" {
			return fleet.Again{}, fleet.Errorf(fleet.Invalid, "until, grace, perHour and perDay are the terms of again, which is not set.")
		}
		return fleet.Again{}, nil
	}
	usual := autopilot.DefaultAgain(s.Store.Now())
	terms := fleet.KeepAlive{Until: usual.Until, PerHour: usual.PerHour, PerDay: usual.PerDay}
	problems := s.readTerms(form.Draft{
		autopilot.FieldGrace: body.Grace, autopilot.FieldUntil: body.Until, autopilot.FieldPerHour: body.PerHour.String(), autopilot.FieldPerDay: body.PerDay.String(),
	}, &terms)
	return fleet.Again{Until: terms.Until, Grace: terms.Grace, PerHour: terms.PerHour, PerDay: terms.PerDay}, problems.Err()
}

// startRace serves the forms and the JSON route.
func (s *Server) startRace(c echo.Context, race fleet.Race, key string) (*fleet.Rule, error) {
	who := callerOf(c)
	rule, err := s.Pilot.StartRace(c.Request().Context(), who.Name, race, key)
	if err == nil {
		return cmp.Or(rule.Within(who.Projects), rule), nil
	}
	// A refusal for rights is recorded in the first project where they are lacking.
	project := ""
	for _, candidate := range race.Projects() {
		if project == "" || who.CheckRole(access.Researcher, project) == nil && who.CheckRole(access.Researcher, candidate) != nil {
			project = candidate
		}
	}
	return nil, s.refusedByRule(c, s.watchedSubject(fleet.Name{Project: project}), "Start a race", err)
}
