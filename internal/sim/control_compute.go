package sim

import (
	"errors"
	"net/http"
	"slices"
	"time"
)

// computeCommand is the body of the routes under /control/compute. The embedded seed supplies name and the other fields of put.
type computeCommand struct {
	ComputeSeed
	Age, RunFor, In, StartsIn, EndsIn span
	Project, Region, Family, ID       string
	Chips, Count, Size                *int
	Wait                              bool
	Down                              *bool // default true
}

func (s *Sim) controlCompute(action string, body []byte) error {
	if action == "quota" { // Its pool is a word, where a seed's is a number.
		return s.controlComputeQuota(body)
	}
	var c computeCommand
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	e := s.Compute
	byName := map[string]func(string) error{"preempt": e.Preempt, "stop": e.Stop, "remove": e.Remove, "host-fault": e.HostFault, "grant": e.Grant}
	if act, ok := byName[action]; ok {
		return act(c.Name)
	}
	switch action {
	case "put":
		c.ComputeSeed.Age, c.ComputeSeed.RunFor = time.Duration(c.Age), time.Duration(c.RunFor)
		return e.Put(c.ComputeSeed)
	case "maintenance":
		return e.ScheduleMaintenance(c.Name, time.Duration(c.In))
	case "resize":
		return e.Resize(c.Name, required(c.Size), c.Wait)
	case "others":
		return e.PutOthers(c.Project, c.Zone, required(c.Count))
	case "capacity":
		return e.SetCapacity(c.Zone, c.Family, required(c.Chips))
	case "reservation":
		return e.AddReservation(ComputeReservation{
			Project: c.Project, Zone: c.Zone, ID: c.ID, Family: c.Family, Chips: required(c.Chips),
			MachineType: c.MachineType, StartsIn: time.Duration(c.StartsIn), EndsIn: time.Duration(c.EndsIn),
		})
	case "unreachable":
		if err := checkSite(c.Project, c.Zone); err != nil {
			return err
		}
		e.SetUnreachable(c.Project, c.Zone, c.Down == nil || *c.Down)
	case "forget-operations":
		e.ForgetOperations()
	default:
		return errors.New("no such control route")
	}
	return nil
}

// required turns a missing number into one that is refused.
func required(n *int) int {
	if n == nil {
		return -1
	}
	return *n
}

func (s *Sim) controlComputeQuota(body []byte) error {
	var c struct {
		Project, Region, Family, Pool string
		Chips                         *int
	}
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	return s.Compute.SetQuota(c.Project, c.Region, c.Family, c.Pool, required(c.Chips))
}

// controlLeft answers with every TPU VM, group, template and policy.
func (s *Sim) controlLeft(body []byte) reply {
	var c struct{ Project string }
	if err := decodeCommand(body, &c); err != nil {
		return (&Status{Code: codeInvalid, Message: "compute/left: " + err.Error()}).reply()
	}
	return reply{http.StatusOK, encode(map[string][]string{"left": append([]string{}, s.Compute.Left(c.Project)...)})}
}

func (s *Sim) controlAccess(body []byte) error {
	var c struct {
		Project string
		API     API
		Access  Access
	}
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	switch {
	case !projectPattern.MatchString(c.Project) || !c.API.known():
		return errors.New("a project id and an api (tpu, compute, monitoring or logging) are required")
	case !slices.Contains([]Access{On, Off, Forbidden, ReadOnly}, c.Access):
		return errors.New("the access must be on, off, forbidden or read-only")
	}
	s.SetAccess(c.Project, c.API, c.Access)
	return nil
}
