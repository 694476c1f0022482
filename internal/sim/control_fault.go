package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/sim/compute"
)

// errorCommand gives an error by name, or by code and message.
type errorCommand struct {
	Error   json.RawMessage // a name, or a status as put takes it
	Code    int
	Message string

	Type, Quota, Consumer, Permission string // what a named error mentions
}

// given reports whether the command asks for an error at all.
func (c errorCommand) given() bool { return c.Error != nil || c.Code != 0 || c.Message != "" }

func (c errorCommand) status(project, zoneName string) (*Status, error) {
	status := &Status{Code: c.Code, Message: c.Message}
	if c.Error != nil {
		if c.Code != 0 || c.Message != "" {
			return nil, errors.New("give either an error, or a code and a message")
		}
		var name string
		if json.Unmarshal(c.Error, &name) == nil {
			return c.named(name, project, zoneName)
		}
		if err := decodeCommand(c.Error, status); err != nil {
			return nil, fmt.Errorf("the error must be a name, or an object with a code and a message: %w", err)
		}
	}
	if status.Code < 1 || status.Code > lastCode || status.Message == "" {
		return nil, fmt.Errorf("an error needs a name, or a message and an rpc code from 1 to %d (not an HTTP status)", lastCode)
	}
	return status, nil
}

func (c errorCommand) named(name, project, zoneName string) (*Status, error) {
	z := zone{name: zoneName}
	if z.name == "" || z.name == wildcard {
		z.name = "us-east5-a"
	}
	known := map[string]*Status{
		"aborted":                Aborted(),
		"api-disabled":           APIDisabledFor(cmp.Or(c.Consumer, ProjectNumber(project))),
		"compute-quota":          ComputeQuota(cmp.Or(c.Quota, "IN_USE_ADDRESSES")),
		"internal":               Internal(),
		"no-queue":               NoQueue(cmp.Or(c.Type, "v6e-8"), z.name),
		"not-ready":              NotReady("projects/" + project),
		"outside-perimeter":      OutsidePerimeter(),
		"permission-denied":      PermissionDenied(cmp.Or(c.Permission, "tpu.nodes.list")),
		"rate-limited":           RateLimited(),
		"scope-insufficient":     ScopeInsufficient(),
		"service-agent-denied":   ServiceAgentDenied(),
		"stockout":               Stockout(z.name),
		"unauthenticated":        Unauthenticated(),
		"unavailable":            Unavailable(),
		"update-while-preempted": UpdateWhilePreempted(),
		"zero-quota":             ZeroQuota(z.region()),
		"zone-denied":            ZoneDenied(z.name),
	}
	status, ok := known[name]
	if !ok {
		return nil, fmt.Errorf("the error %q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	return status, nil
}

func (s *Sim) controlFault(body []byte) error {
	var c struct {
		errorCommand
		Method, Project, Zone, Omit                                 string
		API                                                         API
		Times                                                       int
		LaterPages, After, InOperation, Drop, Truncate, RepeatToken bool
		Delay                                                       span
	}
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	f := Fault{
		Method: c.Method, API: c.API, Project: c.Project, Zone: c.Zone, LaterPages: c.LaterPages, Times: c.Times,
		After: c.After, InOperation: c.InOperation, Drop: c.Drop, Truncate: c.Truncate, RepeatToken: c.RepeatToken,
		Delay: time.Duration(c.Delay), Omit: c.Omit,
	}
	if c.given() {
		status, err := c.status(c.Project, c.Zone)
		if err != nil {
			return err
		}
		f.Error = status
	}
	switch methods := s.methods(); {
	case f.Method != "" && !slices.Contains(methods, f.Method):
		return fmt.Errorf("the method %q is not one of %s", f.Method, strings.Join(methods, ", "))
	case f.API != "" && !f.API.known():
		return errors.New("the api must be tpu, compute, monitoring or logging")
	case f.Times < 0:
		return errors.New("times must not be negative")
	case !f.hasEffect():
		return errors.New("a fault needs one of error, inOperation, drop, truncate, repeatToken, delay and omit")
	}
	s.Inject(f)
	return nil
}

func (f Fault) hasEffect() bool {
	return f.breaksReply() || f.InOperation || f.Delay > 0 || f.Omit != ""
}

func (s *Sim) methods() []string {
	methods := []string{methodQuotaMetrics, MethodSeries, MethodDescriptors, MethodEntries}
	for _, r := range s.routes {
		methods = append(methods, r.method)
	}
	return append(methods, compute.Methods()...)
}

func (s *Sim) controlClearFaults(body []byte) error {
	if len(bytes.TrimSpace(body)) > 0 {
		if err := decodeCommand(body, &empty{}); err != nil {
			return err
		}
	}
	s.ClearFaults()
	return nil
}

func (s *Sim) controlFail(body []byte) error {
	var c struct {
		errorCommand
		Name      string
		KeepNodes bool
	}
	if err := decodeCommand(body, &c); err != nil {
		return err
	}
	rn, err := parseName(c.Name)
	if err != nil {
		return err
	}
	status, err := c.status(rn.project, rn.zone)
	if err != nil {
		return err
	}
	return s.Fail(c.Name, status.Code, status.Message, c.KeepNodes)
}
