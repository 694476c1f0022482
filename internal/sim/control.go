package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// command holds the fields of every control route. Its Seed gives it name, type and the rest of put.
type command struct {
	Seed
	Age, RunFor, ValidFor, By, In      span
	Project, Zone, Family              string
	Node, Details, Health, Description string
	Chips, Worker                      int
	Down                               *bool // default true
}

// span is a duration in Go's notation, such as "90s" or "5h".
type span time.Duration

func (d *span) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err == nil && parsed < 0 {
		return fmt.Errorf("%s is negative", text)
	}
	*d = span(parsed)
	return err
}

// control lets a test in another process do what one in this process does through the Go API.
func (s *Sim) control(action string, body []byte) reply {
	var c command
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&c)
	if err == nil {
		err = s.obey(action, &c)
	}
	if err != nil {
		return (&Status{Code: codeInvalid, Message: action + ": " + err.Error()}).reply()
	}
	return reply{http.StatusOK, encode(struct {
		Now   timestamp `json:"now"`
		Calls int       `json:"calls"`
	}{timestamp{s.Now()}, s.CallCount("")})}
}

func (s *Sim) obey(action string, c *command) error {
	switch action {
	case "advance":
		s.Advance(time.Duration(c.By))
	case "capacity":
		if c.Zone == "" || !slices.ContainsFunc(families(), func(f family) bool { return f.name == c.Family }) {
			return errors.New("a zone and a family (v2, v3, v4, v5e, v5p or v6e) are required")
		}
		s.SetCapacity(c.Zone, c.Family, c.Chips)
	case "unreachable":
		if c.Project == "" || c.Zone == "" {
			return errors.New("a project and a zone are required")
		}
		s.SetUnreachable(c.Project, c.Zone, c.Down == nil || *c.Down)
	case "put":
		c.Seed.Age, c.Seed.RunFor, c.Seed.ValidFor = time.Duration(c.Age), time.Duration(c.RunFor), time.Duration(c.ValidFor)
		return s.Put(c.Seed)
	case "remove":
		return s.Remove(c.Name)
	case "preempt":
		return s.Preempt(c.Name)
	case "symptom":
		return s.AddSymptom(c.Node, c.Worker, c.Type, c.Details)
	case "health":
		return s.SetHealth(c.Node, c.Health, c.Description)
	case "maintenance":
		return s.ScheduleMaintenance(c.Node, time.Duration(c.In))
	default:
		return errors.New("no such control route")
	}
	return nil
}
