package sim

import (
	"errors"
	"time"
)

// telemetryRoutes returns the control routes that decide what Monitoring and Logging say.
func (s *Sim) telemetryRoutes() map[string]func(body []byte) error {
	return map[string]func([]byte) error{
		"use":            decoded(func(c useCommand) error { return s.SetUse(c.Name, c.use()) }),
		"stray":          decoded(func(c useCommand) error { return s.AddStray(c.Project, c.Zone, c.use()) }),
		"script":         decoded(s.controlScript),
		"partial":        decoded(s.controlPartial),
		"project-quirks": decoded(s.controlProjectQuirks),
		"caller":         decoded(s.controlCaller),
		"remove":         decoded(func(c actCommand) error { return s.RemoveBy(c.Name, c.who()) }),
		"reset":          decoded(func(c actCommand) error { return s.ResetBy(c.Name, c.who()) }),
		"repair":         decoded(func(c struct{ Name string }) error { return s.Repair(c.Name) }),
	}
}

func decoded[T any](run func(T) error) func(body []byte) error {
	return func(body []byte) error {
		var c T
		if err := decodeCommand(body, &c); err != nil {
			return err
		}
		return run(c)
	}
}

type useCommand struct {
	Use
	Name, Project, Zone string
	Ago, For            span
}

func (c useCommand) use() Use {
	c.Use.Ago, c.Use.For = time.Duration(c.Ago), time.Duration(c.For)
	return c.Use
}

type actCommand struct{ Name, Who string }

func (c actCommand) who() string {
	if c.Who == "" {
		return Outsider
	}
	return c.Who
}

func (s *Sim) controlScript(c struct {
	Script
	Name  string
	Takes span
}) error {
	c.Script.Takes = time.Duration(c.Takes)
	return s.SetScript(c.Name, c.Script)
}

func (s *Sim) controlPartial(c struct {
	Partial
	Project string
}) error {
	if !projectPattern.MatchString(c.Project) {
		return errors.New("a project id is required")
	}
	s.SetPartial(c.Project, c.Partial)
	return nil
}

func (s *Sim) controlProjectQuirks(c struct {
	ProjectQuirks
	Project string
}) error {
	if !projectPattern.MatchString(c.Project) {
		return errors.New("a project id is required")
	}
	s.SetProjectQuirks(c.Project, c.ProjectQuirks)
	return nil
}

func (s *Sim) controlCaller(c struct {
	Caller
	MakesCalls bool
}) error {
	if c.Email == "" {
		return errors.New("an email is required")
	}
	s.DescribeCaller(c.Caller)
	if c.MakesCalls {
		s.SetCaller(c.Email)
	}
	return nil
}
