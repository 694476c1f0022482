package sim

import "strings"

// API is one of the simulated services.
type API string

const (
	TPUAPI        API = "tpu"
	ComputeAPI    API = "compute"
	MonitoringAPI API = "monitoring"
	LoggingAPI    API = "logging"
)

func (a API) known() bool {
	return a == TPUAPI || a == ComputeAPI || a == MonitoringAPI || a == LoggingAPI
}

// Access is whether a caller can use an API in a project.
type Access string

const (
	On        Access = "on"
	Off       Access = "off"       // the project has not enabled the API
	Forbidden Access = "forbidden" // the caller has no permission
	ReadOnly  Access = "read-only" // the caller may read, and change nothing
)

// SetAccess changes how one API answers in a project. Unlike a fault, it outlasts ClearFaults.
func (s *Sim) SetAccess(project string, api API, access Access) {
	s.lock()
	defer s.mu.Unlock()
	s.ensureProject(project).access[api] = access
}

func apiOf(method string) API {
	if prefix, _, _ := strings.Cut(method, "."); API(prefix).known() {
		return API(prefix)
	}
	return TPUAPI
}

func (c *call) checkAccess() *Status {
	if c.project == nil {
		return nil
	}
	switch access := c.project.access[apiOf(c.method)]; {
	case access == Off:
		return APIDisabled(c.project.id)
	case access == Forbidden, access == ReadOnly && c.changes():
		return PermissionDenied("tpu." + strings.NewReplacer("queuedResources", "nodes", "getGuestAttributes", "get").Replace(c.method))
	}
	return nil
}
