package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// command is the body of the control routes that have no type of their own. The embedded Seed supplies name, type and the other fields of put.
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
	if action == "compute/left" {
		return s.controlLeft(body)
	}
	if err := s.dispatch(action, body); err != nil {
		return (&Status{Code: codeInvalid, Message: action + ": " + err.Error()}).reply()
	}
	return reply{http.StatusOK, encode(struct {
		Now          timestamp `json:"now"`
		Calls        int       `json:"calls"`
		ComputeCalls int       `json:"computeCalls,omitempty"`
		BilledSeries int       `json:"billedSeries,omitempty"`
		LogCalls     int       `json:"logCalls,omitempty"`
	}{timestamp{s.Now()}, s.CallCount(""), s.CallCount(AnyCompute), s.BilledSeries(), s.CallCount(AnyLogging)})}
}

func (s *Sim) dispatch(action string, body []byte) error {
	if action, ok := strings.CutPrefix(action, "compute/"); ok {
		return s.controlCompute(action, body)
	}
	if run, ok := s.telemetryRoutes()[action]; ok {
		return run(body)
	}
	switch action {
	case "access":
		return s.controlAccess(body)
	case "quota":
		return s.controlQuota(body)
	case "reservation":
		return s.controlReservation(body)
	case "quirks":
		return s.controlQuirks(body)
	case "timing":
		return s.controlTiming(body)
	case "fault":
		return s.controlFault(body)
	case "clear-faults":
		return s.controlClearFaults(body)
	case "fail":
		return s.controlFail(body)
	}
	var c command
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	return s.runCommand(action, &c)
}

// decodeCommand leaves alone the fields that the body does not name.
func decodeCommand[T any](body []byte, into *T) error {
	if len(bytes.TrimSpace(body)) == 0 {
		return errors.New("the body must be a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("the body must be one JSON object")
	}
	return nil
}

func knownFamily(name string) bool {
	return slices.ContainsFunc(families(), func(f family) bool { return f.name == name })
}

func (s *Sim) runCommand(action string, c *command) error {
	switch action {
	case "advance":
		s.Advance(time.Duration(c.By))
	case "capacity":
		if c.Zone == "" || !knownFamily(c.Family) {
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
	case "preempt":
		return s.Preempt(c.Name)
	case "preempt-nodes":
		return s.PreemptNodes(c.Name)
	case "lose-node":
		return s.LoseNode(cmp.Or(c.Node, c.Name))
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
