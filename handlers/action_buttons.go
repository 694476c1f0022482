package handlers

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// refusal says why the caller cannot apply a verb. The dialog asks for force, so the need for it refuses nothing here.
func (s *Server) refusal(c echo.Context, e *fleet.Entry, verb fleet.Verb) *fleet.Error {
	if s.Actions.ReadOnly() {
		return fleet.ReadOnlyRefusal()
	}
	return cmp.Or(e.ManagedRefusal(), callerOf(c).Forbids(verb, e), s.Actions.Refusal(e, verb, true))
}

// buttons lists the actions on a resource's page. Those that a researcher may not use are included, each with the reason.
func (s *Server) buttons(c echo.Context, d views.Detail) (b views.Buttons) {
	who, e := callerOf(c), d.Entry
	if who.CheckRole(access.Researcher, e.Name.Project) != nil {
		return b
	}
	b.Clone = views.CanCopy(e) && !s.Actions.ReadOnly()
	if e.Vanished() {
		b.Verbs = []views.Button{{Verb: fleet.Requeue, Refusal: s.refusal(c, e, fleet.Requeue)}}
	}
	if e.Deleted() {
		return b
	}
	b.Edit = who.CheckAccess(e) == nil
	ruled := d.Rule != nil && d.Rule.InForce() || e.Race != nil && e.Race.Rule.Controls(e.Name)
	b.KeepAlive = !s.Actions.ReadOnly() && s.Actions.NeverRequeued(e) == nil && who.CheckAccess(e) == nil && !ruled
	b.Lease = e.Lease == nil && s.Pilot.CanLease(who.Name, e) == nil
	b.Widen = b.Clone && e.State.Phase() == fleet.Waiting && e.Name.Collection != fleet.Nodes && !e.Pool && e.Race == nil && who.Forbids(fleet.Delete, e) == nil
	for _, verb := range verbsFor(e) {
		// A requeue needs no confirmation when nothing is running and the whole spec is known.
		// Compute Engine keeps the boot disks of what has ended, and a requeue loses them.
		quick := verb == fleet.Requeue && e.Name.IsRequest() && !e.LacksNodes() && len(d.Gaps) == 0
		b.Verbs = append(b.Verbs, views.Button{Verb: verb, Refusal: s.refusal(c, e, verb), Quick: quick})
	}
	return b
}

// verbsFor are the verbs that someone looking at the resource would expect.
func verbsFor(e *fleet.Entry) []fleet.Verb {
	verbs := []fleet.Verb{fleet.Reset}
	switch {
	case e.Name.Source() == fleet.ComputeSource:
		verbs = computeVerbs(e)
	case e.Name.HasWorkers() && e.State.Stage == fleet.Stopped:
		verbs[0] = fleet.Start
	case e.Name.HasWorkers():
		verbs[0] = fleet.Stop
	case e.Name.IsRequest() && (e.State.Phase() == fleet.Dead || e.LacksNodes()):
		verbs[0] = fleet.Requeue
	}
	if e.HasMaintenance() {
		verbs = append(verbs, fleet.Maintain)
	}
	return append(verbs, fleet.Delete)
}

// computeVerbs include stop and start, which people expect of a VM, to say why Google does not allow them.
func computeVerbs(e *fleet.Entry) []fleet.Verb {
	if e.State.Phase() == fleet.Dead || e.LacksNodes() {
		return []fleet.Verb{fleet.Requeue, fleet.Start}
	}
	return []fleet.Verb{fleet.Reset, fleet.Stop}
}
