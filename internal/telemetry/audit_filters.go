package telemetry

import (
	"slices"
	"time"

	"tpuboard/client/logging"
	"tpuboard/internal/fleet"
)

// filterRoom is how much of a filter may go to names. The rest is for its fixed parts.
const filterRoom = logging.MaxFilter - 2000

func auditFilter(project string, p fleet.Period, ways ...string) string {
	logs := logging.InLogs(project, "cloudaudit.googleapis.com/activity", "cloudaudit.googleapis.com/system_event")
	return logging.And(logs, logging.Since(p.Start), logging.Until(p.End), logging.Or(ways...))
}

func anyMethod(lists ...[]method) string {
	var suffixes []string
	for _, m := range slices.Concat(lists...) {
		suffixes = append(suffixes, m.suffix)
	}
	return logging.Has("protoPayload.methodName", suffixes...)
}

func pathEnd(name fleet.Name) string { return "/" + string(name.Collection) + "/" + name.ID }

func about(paths ...string) string { return logging.Has("protoPayload.resourceName", paths...) }

// newsFilters cover a period. A project may have thousands of VMs without TPUs, so of Compute Engine they ask only for
// resets, which are rare, and for the names that are given.
func newsFilters(scope fleet.Scope, project string, p fleet.Period, inCompute []fleet.Name) (filters []string) {
	var ways []string
	if scope.Reads(fleet.TPUSource) {
		ways = append(ways, anyMethod(tpuMethods), logging.And(anyMethod(computeEndings), about("/instances/"+hostPrefix)))
	}
	if scope.Reads(fleet.ComputeSource) {
		ways = append(ways, anyMethod(computeResets))
	}
	for len(ways)+len(inCompute) > 0 {
		var paths []string
		for room := filterRoom; len(inCompute) > 0 && room > 0; inCompute = inCompute[1:] {
			paths = append(paths, pathEnd(inCompute[0]))
			room -= len(pathEnd(inCompute[0]) + `"" OR `)
		}
		if len(paths) > 0 {
			ways = append(ways, logging.And(anyMethod(computeCalls, computeEndings), about(paths...)))
		}
		filters, ways = append(filters, auditFilter(project, p, ways...)), nil
	}
	return filters
}

// aroundCreation holds the call that made a resource, and the refusal of any other that tried to.
func aroundCreation(r *fleet.Resource) fleet.Period {
	created := r.CreateTime.Truncate(time.Second)
	return fleet.Period{Start: created.Add(-createLead), End: created.Add(createLead)}
}

// creationSearch asks for the few minutes in which each of some resources was made.
type creationSearch struct {
	period  fleet.Period
	clauses []string
	length  int
}

// searchSpan bounds the time that Google has to go through for one call.
const searchSpan = 7 * 24 * time.Hour

// add returns false, and changes nothing, if the resource does not fit.
func (s *creationSearch) add(r *fleet.Resource) bool {
	p, whole := aroundCreation(r), aroundCreation(r)
	clause := logging.And(logging.Since(p.Start), logging.Until(p.End), about(pathEnd(r.Name)))
	if len(s.clauses) > 0 {
		whole.End = fleet.Later(p.End, s.period.End)
		if s.period.Start.Before(p.Start) {
			whole.Start = s.period.Start
		}
	}
	length := s.length + len(clause+" OR ")
	if whole.Length() > searchSpan || length > filterRoom {
		return false
	}
	s.period, s.clauses, s.length = whole, append(s.clauses, clause), length
	return true
}

func (s *creationSearch) filter(project string) string {
	return auditFilter(project, s.period, logging.And(anyMethod(tpuMethods, computeCalls), logging.Or(s.clauses...)))
}
