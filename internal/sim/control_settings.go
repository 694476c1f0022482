package sim

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"
)

var projectPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.:-]*$`)

func checkSite(project, zone string) error {
	if !projectPattern.MatchString(project) || !idPattern.MatchString(zone) || zone == wildcard {
		return errors.New("a project id and one zone are required")
	}
	return nil
}

func (s *Sim) controlQuota(body []byte) error {
	var c struct {
		Project, Zone, Family, Pool string
		Cores                       *int
	}
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	if err := checkSite(c.Project, c.Zone); err != nil {
		return err
	}
	switch {
	case !knownFamily(c.Family) && c.Family != familyServing:
		return errors.New("the family must be v2, v3, v4, v5e, v5e-serving, v5p or v6e")
	case c.Pool != poolOnDemand && c.Pool != poolPreemptible:
		return errors.New("the pool must be on-demand or preemptible")
	case c.Cores == nil || *c.Cores < 0:
		return errors.New("cores is required, and must not be negative")
	}
	s.SetQuota(c.Project, c.Zone, c.Family, c.Pool, *c.Cores)
	return nil
}

func (s *Sim) controlReservation(body []byte) error {
	var c struct {
		Project, Zone, ID, Family string
		Chips                     *int
	}
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	if err := checkSite(c.Project, c.Zone); err != nil {
		return err
	}
	switch {
	case !idPattern.MatchString(c.ID) || c.ID == wildcard:
		return errors.New("an id is required, such as my-reservation")
	case !knownFamily(c.Family):
		return errors.New("the family must be v2, v3, v4, v5e, v5p or v6e")
	case c.Chips == nil || *c.Chips < 0:
		return errors.New("chips is required, and must not be negative")
	}
	s.AddReservation(c.Project, c.Zone, c.ID, c.Family, *c.Chips)
	return nil
}

// quirksCommand shadows the duration fields of Quirks with ones that accept text such as "90s".
type quirksCommand struct {
	Quirks
	HiddenAfterCreate, DefaultExpiry, NodesGoFirst, NodesLinger *span
	Monitoring                                                  struct {
		MonitoringQuirks
		Late *span
	}
	Logging struct {
		LoggingQuirks
		Late *span
	}
	Harsh, Reset bool
}

func (s *Sim) controlQuirks(body []byte) error {
	var c quirksCommand
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	s.lock()
	defer s.mu.Unlock()
	// The first decode showed which quirks to start from. The second applies those named in the body on top.
	switch {
	case c.Harsh:
		c.Quirks = Harsh()
	case c.Reset:
		c.Quirks = Quirks{}
	default:
		c.Quirks = s.quirks
	}
	c.Monitoring.MonitoringQuirks, c.Logging.LoggingQuirks = c.Quirks.Monitoring, c.Quirks.Logging
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	q := c.Quirks
	q.Monitoring, q.Logging = c.Monitoring.MonitoringQuirks, c.Logging.LoggingQuirks
	q.Monitoring.Late, q.Logging.Late = c.Monitoring.Late.or(q.Monitoring.Late), c.Logging.Late.or(q.Logging.Late)
	q.HiddenAfterCreate = c.HiddenAfterCreate.or(q.HiddenAfterCreate)
	q.DefaultExpiry = c.DefaultExpiry.or(q.DefaultExpiry)
	q.NodesGoFirst = c.NodesGoFirst.or(q.NodesGoFirst)
	q.NodesLinger = c.NodesLinger.or(q.NodesLinger)
	if err := q.check(); err != nil {
		return err
	}
	s.setQuirks(q)
	return nil
}

func (q Quirks) check() error {
	switch {
	case !slices.Contains([]string{"", statePreempted, stateTerminated}, q.LingerState):
		return errors.New("lingerState must be PREEMPTED or TERMINATED")
	case !slices.Contains([]string{"", "ids", "params", "bare"}, q.MultisliceEcho):
		return errors.New("multisliceEcho must be ids, params or bare")
	case min(q.OmitCreateTime, q.CreatesPerMinute, q.DeletesPerMinute) < 0:
		return errors.New("omitCreateTime, createsPerMinute and deletesPerMinute must not be negative")
	case min(q.ExpiryCode, q.ShortfallCode) < 0 || max(q.ExpiryCode, q.ShortfallCode) > lastCode:
		return fmt.Errorf("expiryCode and shortfallCode must be rpc codes, up to %d", lastCode)
	}
	return errors.Join(q.Compute.Check(), q.Monitoring.Check(), q.Logging.Check())
}

// controlTiming changes the steps that begin from now on.
func (s *Sim) controlTiming(body []byte) error {
	var c struct{ Admit, Provision, Suspend, Delete, Reset, Maintain, StopStart *span }
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	s.lock()
	defer s.mu.Unlock()
	t := s.timing
	s.timing = Timing{
		Admit: c.Admit.or(t.Admit), Provision: c.Provision.or(t.Provision), Suspend: c.Suspend.or(t.Suspend),
		Delete: c.Delete.or(t.Delete), Reset: c.Reset.or(t.Reset), Maintain: c.Maintain.or(t.Maintain),
		StopStart: c.StopStart.or(t.StopStart),
	}.withDefaults()
	return nil
}

// or returns the duration, or the fallback if none was given.
func (d *span) or(fallback time.Duration) time.Duration {
	if d == nil {
		return fallback
	}
	return time.Duration(*d)
}
